import { isTaken, make } from "./dom.js";
import { frame } from "./pictures.js";
/** @import { Display } from "./pictures.js" */
/** @import { Study } from "./study.js" */

/** The keys that mark a sample. */
export const VERDICT_KEYS = new Map([["g", "good"], ["b", "bad"]]);

/**
 * Finds the tile that an arrow key, Home or End leads to.
 * @param {HTMLElement[]} tiles
 * @param {HTMLElement} from
 * @param {string} key
 */
function tileAfterKey(tiles, from, key) {
  const at = tiles.indexOf(from);
  const box = (/** @type {HTMLElement} */ tile) => tile.getBoundingClientRect();
  /** @param {HTMLElement[]} others */
  function inNextLine(others) {
    const first = others.find((tile) => box(tile).top !== box(from).top);
    const distance = (/** @type {HTMLElement} */ tile) => Math.abs(box(tile).left - box(from).left);
    return others.filter((tile) => first && box(tile).top === box(first).top).sort((a, b) => distance(a) - distance(b))[0];
  }
  if (key === "ArrowDown") return inNextLine(tiles.slice(at + 1));
  if (key === "ArrowUp") return inNextLine(tiles.slice(0, at).reverse());
  return tiles[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: tiles.length - 1 }[key] ?? -1];
}

/**
 * Lets a path break after each slash.
 * @param {string} name
 */
const breakable = (name) => name.split(/(?<=\/)/).flatMap((part, k) => (k ? [make("wbr"), part] : part));

/** Makes the buttons that show samples and open them. */
export class Tiles {
  /**
   * @param {Study} study
   * @param {Display} display
   * @param {(row: number, among: number[]) => void} open
   */
  constructor(study, display, open) {
    this.study = study;
    this.display = display;
    this.open = open;
  }

  /** @param {number} row */
  facts(row) {
    const { study } = this;
    const numbers = ["confidence", "score", "auc"].filter((column) => study.shown(column, row))
      .map((column) => `${column}\u00a0${column === "confidence" ? study.confidences[row].toFixed(2) : study.shown(column, row)}`);
    return [study.group(row), ...numbers, study.text("note", row)].filter(Boolean).join("\u00a0· ");
  }

  /**
   * @param {number} row
   * @param {boolean} captioned
   * @param {string} mode
   */
  tile(row, captioned, mode) {
    const { study } = this;
    const frames = this.display.stacks(mode).flatMap((layers) => frame(study, layers, row) ?? []);
    const isMoved = study.corrections.edits.moves.has(row) && !study.corrections.edits.marks.has(row);
    const badge = isMoved ? "moved" : study.markOf(row) || (study.isFlagged(row) ? "flagged" : study.isUnsure(row) && study.group(row) ? "unsure" : "");
    const title = [study.name(row), this.facts(row), badge].filter(Boolean).join("\n");
    const className = ["tile", study.groups.outlined.has(row) && "marked", !frames.length && "plain", badge && "badged"].filter(Boolean).join(" ");
    return make("button", { className, name: `row ${row}`, value: String(row), title, ariaLabel: title, tabIndex: -1 },
      frames.length > 0 && make("span", "frames", ...frames),
      (captioned || !frames.length) && make("span", "caption", make("b", "", ...breakable(study.name(row))), captioned && make("span", "", this.facts(row))),
      badge && make("span", `badge ${badge}`));
  }

  /**
   * Returns a function that gives the focus back to a list after a correction: to a row's tile or,
   * if that is not shown or has left its block, to the nearest that has stayed.
   * @param {Element | null} list
   */
  bookmark(list) {
    const shown = () => new Map([...list?.querySelectorAll("button") ?? []].filter(({ name }) => name.startsWith("row ")).map((tile) => [Number(tile.value), tile]));
    const block = (/** @type {Element | undefined} */ tile) => tile?.closest(".block")?.getAttribute("data-key");
    const before = shown();
    return (/** @type {number} */ row, /** @type {number[]} */ among) => {
      const [now, at] = [shown(), among.indexOf(row)];
      const stayed = among.map((other, k) => ({ other, distance: Math.abs(k - at - 0.1) }))
        .filter(({ other }) => now.has(other) && block(now.get(other)) === block(before.get(other)));
      const [nearest] = stayed.sort((a, b) => a.distance - b.distance);
      const tile = now.get(nearest?.other ?? row) ?? now.values().next().value ?? list?.closest(".samples")?.querySelector("select");
      tile?.focus();
      tile?.scrollIntoView({ block: "nearest" });
    };
  }

  /**
   * Makes the tiles in an element one stop of the Tab key, within which the arrow keys move.
   * @param {HTMLElement} box
   * @param {number[]} among the rows to step through once one is open
   */
  navigable(box, among) {
    const tiles = [...box.querySelectorAll("button")].filter((tile) => tile.matches(".tile"));
    const hit = (/** @type {Event} */ { target }) => tiles.find((tile) => target instanceof Node && tile.contains(target));
    if (tiles.length) tiles[0].tabIndex = 0;
    box.onclick = (event) => {
      const tile = hit(event);
      if (tile) this.open(Number(tile.value), among);
    };
    box.onkeydown = (event) => {
      const [tile, verdict] = [hit(event), VERDICT_KEYS.get(event.key)];
      if (!tile || isTaken(event)) return;
      const next = tileAfterKey(tiles, tile, event.key);
      if (verdict && this.study.canMark && !box.closest("dialog")) {
        const refocus = this.bookmark(box.closest(".list, .edge"));
        this.study.mark([Number(tile.value)], verdict);
        refocus(Number(tile.value), among);
      }
      if (event.key.startsWith("Arrow")) event.stopPropagation();
      if (!next) return;
      event.preventDefault();
      next.focus();
      next.scrollIntoView({ block: "nearest" });
    };
    box.addEventListener("focusin", (event) => hit(event) && tiles.forEach((tile) => (tile.tabIndex = tile === event.target ? 0 : -1)));
    return box;
  }

  /**
   * @param {number[]} rows
   * @param {number[]} among
   * @param {boolean} captioned
   */
  grid(rows, among, captioned, mode = this.display.mode) {
    return this.navigable(make("div", `tiles${captioned ? " captioned" : ""}`, ...rows.map((row) => this.tile(row, captioned, mode))), among);
  }

  /**
   * Shows a few rows under a heading, with their names and, if that suits them, all their layers.
   * @param {string} title
   * @param {number[]} rows
   * @param {number[]} among
   */
  cards(title, rows, among) {
    const { layers, mode } = this.display;
    const isBeside = layers[1]?.kind === "picture" || mode === "beside";
    const heading = make("h3", "", title, isBeside && make("span", "", layers.map(({ name }) => name).join(", ")));
    return [heading, this.grid(rows, among, true, isBeside ? "beside" : mode)];
  }
}
