import { bulkControls } from "./correcting.js";
import { brief, button, fill, input, make, plural } from "./dom.js";
import { Stored } from "./files.js";
import { MANY_GROUPS } from "./groups.js";
import { Query } from "./query.js";
import { sampleTable } from "./table.js";
/** @import { Group } from "./groups.js" */
/** @import { Study } from "./study.js" */
/** @import { Tiles } from "./tiles.js" */

/** @typedef {{key: string, title: string, rows: number[], group?: Group}} Block */

/** From this size, a picture has its name under it. */
const CAPTIONED_SIZE = 80;
/** How many samples, and how many groups, are added to the page at a time. */
const PAGE = { samples: 200, blocks: MANY_GROUPS };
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
    this.stored = new Stored("sessionStorage", `list ${study.data.key}`);
    const { layout = this.layout, ...settings } = JSON.parse(this.stored.read() ?? "{}", (_, value) => value ?? NaN);
    this.layout = layout;
    Object.assign(this.query, settings);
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
  }

  /** @param {() => void} alter the query or the layout */
  change(alter) {
    alter();
    const { search, show, group, note, sort, descending, ranges } = this.query;
    this.stored.write(JSON.stringify({ layout: this.layout, search, show, group, note, sort, descending, ranges }));
    this.unfolded.clear();
    this.draw();
  }

  draw() {
    const { study, query } = this;
    if (!study.groups.all.has(study.groups.name(query.group))) query.group = "";
    const rows = (this.rows = query.rows());
    for (const draw of this.controls) draw();
    fill(this.status,
      make("output", "found", query.isFiltered ? `${rows.length} of ${plural(study.data.count, "sample")}` : plural(rows.length, "sample")),
      study.groups.all.size > MANY_GROUPS && make("span", "", `${study.groups.all.size} groups${query.sort || this.layout !== "Groups" ? "" : ", largest first"}`),
      this.display.mode === "beside" && this.layout !== "Table" && make("span", "", `Side by side: ${this.display.layers.map(({ name }) => name).join(", ")}`),
      query.isFiltered && button("clear-filters", "Show all", () => this.change(() => query.clear())),
      query.isFiltered && rows.length > 0 && study.canMark && bulkControls(study, rows));
    if (this.keepsTiles) return;
    this.body.style.setProperty("--size", `${this.display.size}px`);
    if (this.layout === "Table") {
      const [shown, more] = this.page("table", rows, this.printed(rows, PAGE.samples), "sample");
      fill(this.body, sampleTable(this, shown), more);
      return;
    }
    const blocks = this.blocks().filter((block) => block.rows.length);
    const among = blocks.flatMap((block) => block.rows);
    const alone = blocks.at(-1)?.key === "alone" && blocks.pop();
    const [shown, more] = this.page("blocks", blocks, PAGE.blocks + blocks.filter(({ group }) => !group).length, "group");
    fill(this.body, ...shown.map((block) => this.block(block, blocks.length, among)), more, alone && this.block(alone, blocks.length + 1, among));
  }

  /**
   * Returns how many of some rows to show: in print, enough for every flagged one.
   * @param {number[]} rows
   * @param {number} usual
   */
  printed(rows, usual) {
    return Math.max(usual, this.isPrinting ? Math.min(MOST_PRINTED, rows.findLastIndex((row) => this.study.isFlagged(row)) + 1) : 0);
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
    /** @type {Block[]} */
    const [flagged, rest, alone] = [["flagged", "Flagged"], ["rest", byGroup ? "In no group" : "Not flagged"], ["alone", "Groups of one"]]
      .map(([key, title]) => ({ key, title, rows: [] }));
    const { all } = study.groups;
    const members = Map.groupBy(rows, (row) => (byGroup ? study.group(row) : ""));
    for (const row of members.get("") ?? []) (study.isFlagged(row) ? flagged : rest).rows.push(row);
    const groups = [...(query.sort ? members : all).keys()].flatMap((name) => {
      const [group, found] = [all.get(name), members.get(name)];
      if (!group || !found) return [];
      if (all.size <= MANY_GROUPS || group.rows.length > 1 || group.isNamed) return { key: `group ${group.keys[0]}`, title: name, rows: found, group };
      alone.rows.push(...found);
      return [];
    });
    return [flagged, rest, ...groups, alone];
  }

  /**
   * @param {Block} block
   * @param {number} blocks how many there are
   * @param {number[]} among
   */
  block({ key, title, rows, group }, blocks, among) {
    const { study, display } = this;
    const wide = display.mode === "beside" && display.layers.length > 1;
    const captioned = display.size >= CAPTIONED_SIZE || wide || Boolean(this.query.search) || (key === "alone" && !study.groups.areNumbered);
    const unsure = group ? rows.filter((row) => study.isUnsure(row)).length : 0;
    const usual = blocks === 1 ? PAGE.samples : captioned || study.data.count > 10000 ? 24 : blocks < 4 ? 100 : 48;
    const first = rows.length < 1.25 * usual ? rows.length : Math.max(usual, blocks > PAGE.blocks ? 0 : Math.min(unsure, PAGE.samples));
    const [shown, more] = this.page(key, rows, this.printed(rows, first), "sample");
    const grid = () => this.tiles.grid(shown, among, captioned || (this.isPrinting && !group));
    const tiles = make("div", "", grid());
    const heading = group ? this.groupHeading(group, rows, unsure, among, () => fill(tiles, grid())) : title && make("h3", "", title, make("span", "", plural(rows.length, "sample")));
    const element = make("div", `block ${key.split(" ")[0]}`, heading, tiles, more);
    element.dataset.key = key;
    return element;
  }

  /**
   * @param {Group} group
   * @param {number[]} rows
   * @param {number} unsure
   * @param {number[]} among
   * @param {() => void} redraw the group's tiles
   */
  groupHeading(group, rows, unsure, among, redraw) {
    const { study } = this;
    const [[key], confidence] = [group.keys, study.meanConfidence(rows)];
    const mean = confidence >= 0 && `mean confidence ${brief(Number(confidence.toFixed(2)))}`;
    const name = input({
      name: `name ${key}`, value: group.name, ariaLabel: `The name of ${group.name}`, title: "Type a name for this group",
      // Each letter is kept at once. A new list would lose the caret, or the click that ends the typing.
      oninput: () => {
        this.keepsTiles = true;
        study.groups.rename(group, name.value.trim());
        this.keepsTiles = false;
        redraw();
      },
      onchange: () => {
        name.value = study.groups.name(key);
        const isMerged = study.groups.all.get(name.value)?.keys.length !== group.keys.length;
        if (isMerged) setTimeout(() => this.draw());
      },
    });
    const typical = mean && !this.query.sort && !this.query.isFiltered && !this.query.descending && this.display.layers.length > 0 && rows.length > 4 * TYPICAL;
    return make("div", "heading",
      make("h3", "", study.canMove ? name : group.name,
        make("span", "", [plural(rows.length, "sample"), mean, unsure > 0 && `${unsure} unsure`, group.remark].filter(Boolean).join(" · "))),
      typical && make("div", "typical", "surest", ...rows.slice(-TYPICAL).map((row) => {
        const tile = this.tiles.tile(row, false, "0");
        return Object.assign(tile, { name: "", onclick: () => this.tiles.open(row, among) });
      })));
  }
}
