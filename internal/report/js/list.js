import { bulkControls } from "./correcting.js";
import { brief, button, fill, input, make, plural } from "./dom.js";
import { Query } from "./query.js";
import { UNSURE } from "./study.js";
import { sampleTable } from "./table.js";
/** @import { Study } from "./study.js" */
/** @import { Tiles } from "./tiles.js" */

/** @typedef {{key: string, title: string, rows: number[], isGroup?: boolean}} Block */

/** From this size, a picture has its name under it. */
const CAPTIONED_SIZE = 80;
/** How many samples, and how many groups, are added to the page at a time. */
const PAGE = { samples: 200, blocks: 50 };
const MOST_PRINTED = 3000;
const TYPICAL = 3;

/** The samples that a query finds, as groups, pictures or a table. Only those that are shown are built. */
export class List {
  /** @type {number[]} */
  rows = [];
  /** @type {Map<string, number>} how many more have been asked for, by block */
  unfolded = new Map();
  /** @type {(() => void)[]} */
  controls = [];
  isPrinting = false;
  keepsTiles = false;
  status = make("div", "status");
  body = make("div", "list");

  /**
   * @param {Study} study
   * @param {Tiles} tiles
   */
  constructor(study, tiles) {
    this.study = study;
    this.tiles = tiles;
    this.display = tiles.display;
    this.query = new Query(study);
    const hasTiles = study.data.layers.length > 0 || study.data.size > 0;
    this.layouts = [study.data.groups ? "Groups" : "", hasTiles ? "Pictures" : "", "Table"].filter(Boolean);
    this.layout = this.layouts[0];
    study.watch(() => this.draw());
    for (const type of ["beforeprint", "afterprint"]) {
      addEventListener(type, () => {
        this.isPrinting = type === "beforeprint";
        this.draw();
      });
    }
  }

  /** @param {() => void} draw */
  watch(draw) {
    this.controls.push(draw);
    draw();
  }

  /** @param {() => void} alter the query or the layout */
  change(alter) {
    alter();
    this.unfolded.clear();
    this.draw();
  }

  draw() {
    const { study, query } = this;
    const rows = (this.rows = query.rows());
    for (const draw of this.controls) draw();
    fill(this.status,
      make("output", "found", query.isFiltered ? `${rows.length} of ${plural(study.data.count, "sample")}` : plural(rows.length, "sample")),
      this.display.mode === "beside" && this.layout !== "Table" && make("span", "", `Side by side: ${this.display.layers.map(({ name }) => name).join(", ")}`),
      query.isFiltered && button("clear-filters", "Show all", () => this.change(() => query.clear())),
      query.isFiltered && rows.length > 0 && study.canMark && bulkControls(study, rows));
    if (this.keepsTiles) return;
    this.body.style.setProperty("--size", `${this.display.size}px`);
    if (this.layout === "Table") {
      const flagged = this.isPrinting ? rows.findLastIndex((row) => study.isFlagged(row)) + 1 : 0;
      const [shown, more] = this.page("table", rows, Math.max(PAGE.samples, Math.min(MOST_PRINTED, flagged)), "sample");
      fill(this.body, sampleTable(this, shown), more);
      return;
    }
    const blocks = this.blocks().filter((block) => block.rows.length);
    const [shown, more] = this.page("blocks", blocks, PAGE.blocks, "group");
    const among = /** @type {number[]} */ ([]).concat(...blocks.map((block) => block.rows));
    fill(this.body, ...shown.map((block) => this.block(block, blocks.length, among)), more);
  }

  /**
   * Returns the first items, and a button that adds more.
   * @template Item
   * @param {string} key
   * @param {Item[]} items
   * @param {number} first
   * @param {string} noun
   * @returns {[Item[], HTMLElement | false]}
   */
  page(key, items, first, noun) {
    const added = this.unfolded.get(key) ?? 0;
    const left = items.length - first - added;
    const unfold = () => {
      this.unfolded.set(key, added + (noun === "group" ? PAGE.blocks : Math.max(PAGE.samples, added)));
      this.draw();
      // The button is gone once all are shown, and the keyboard must keep its place.
      const next = items[first + added];
      const tile = typeof next === "number" && this.body.querySelector(`[name="row ${next}"]`);
      if (tile instanceof HTMLElement) tile.focus({ preventScroll: true });
    };
    return [items.slice(0, first + added), left > 0 && button(`more ${key}`, plural(left, `more ${noun}`), unfold, { className: "more" })];
  }

  /** @returns {Block[]} */
  blocks() {
    const { study, query, rows } = this;
    const byGroup = this.layout === "Groups";
    if (query.search || (!byGroup && (query.sort || !study.data.threshold))) return [{ key: "all", title: "", rows }];
    const flagged = { key: "flagged", title: "Flagged", rows: /** @type {number[]} */ ([]) };
    const rest = { key: "rest", title: byGroup ? "In no group" : "Not flagged", rows: /** @type {number[]} */ ([]) };
    /** @type {Map<string, Block>} */
    const groups = new Map((byGroup ? study.groupKeys() : []).map((key) => [key, { key: `group ${key}`, title: key, rows: [], isGroup: true }]));
    for (const row of rows) (groups.get(study.group(row)) ?? (study.isFlagged(row) ? flagged : rest)).rows.push(row);
    const ordered = query.sort === study.data.groups ? [...new Set(rows.map((row) => study.group(row)))].flatMap((key) => groups.get(key) ?? []) : groups.values();
    return [flagged, rest, ...ordered];
  }

  /**
   * @param {Block} block
   * @param {number} blocks how many there are
   * @param {number[]} among
   */
  block(block, blocks, among) {
    const { study, display } = this;
    const { key, rows } = block;
    const printsAll = this.isPrinting && key === "flagged";
    const wide = display.mode === "beside" && display.layers.length > 1;
    const captioned = display.size >= CAPTIONED_SIZE || wide || printsAll || Boolean(this.query.search);
    const unsure = block.isGroup ? rows.filter((row) => study.confidences[row] < UNSURE).length : 0;
    const usual = blocks === 1 ? PAGE.samples : captioned || study.data.count > 10000 ? 24 : blocks < 4 ? 100 : 48;
    const first = printsAll ? MOST_PRINTED : rows.length < 1.25 * usual ? rows.length : Math.max(usual, Math.min(unsure, PAGE.samples));
    const [shown, more] = this.page(key, rows, first, "sample");
    return make("div", `block ${key.split(" ")[0]}`,
      block.title && (block.isGroup ? this.groupHeading(block.title, rows, unsure, among) : make("h3", "", block.title, make("span", "", plural(rows.length, "sample")))),
      this.tiles.grid(shown, among, captioned), more);
  }

  /**
   * @param {string} key
   * @param {number[]} rows
   * @param {number} unsure
   * @param {number[]} among
   */
  groupHeading(key, rows, unsure, among) {
    const { study } = this;
    const confidences = rows.map((row) => study.confidences[row]).filter((confidence) => confidence >= 0);
    const mean = confidences.length > 0 && `mean confidence ${brief(Number((confidences.reduce((a, b) => a + b) / confidences.length).toFixed(2)))}`;
    const name = input({
      name: `name ${key}`, value: study.groupName(key), ariaLabel: `The name of ${study.groupName(key)}`, title: "Type a name for this group",
      // New tiles would lose the click that has ended the typing.
      onchange: () => {
        this.keepsTiles = true;
        study.rename(key, name.value.trim());
        this.keepsTiles = false;
        name.value = study.groupName(key);
      },
    });
    const typical = mean && !this.query.sort && !this.query.isFiltered && !this.query.descending && this.display.layers.length > 0 && rows.length > 4 * TYPICAL;
    return make("div", "heading",
      make("h3", "", study.canMove ? name : study.groupName(key),
        make("span", "", [plural(rows.length, "sample"), mean, unsure > 0 && `${unsure} unsure`, study.remarks.get(key)].filter(Boolean).join(" · "))),
      typical && make("div", "typical", "surest", ...rows.slice(-TYPICAL).map((row) => {
        const tile = this.tiles.tile(row, false, "0");
        return Object.assign(tile, { name: "", onclick: () => this.tiles.open(row, among) });
      })));
  }
}
