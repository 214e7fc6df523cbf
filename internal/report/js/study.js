import { Corrections } from "./corrections.js";
import { brief } from "./dom.js";

/** @typedef {string | number | boolean | null} Cell */
/** @typedef {{name: string, numeric: boolean, cells: Cell[]}} Column */
/** @typedef {{name: string, kind: string, sprites: Record<number, number[] | undefined>}} Layer */

/**
 * @typedef {object} Data as samples.go writes it
 * @property {string} key
 * @property {number} count
 * @property {Column[]} columns
 * @property {string} groups
 * @property {Record<string, string>} remarks
 * @property {number[] | null} marked
 * @property {{at: number, always: number[] | null, known: number[] | null} | null} threshold
 * @property {number} size
 * @property {number[][]} sheets
 * @property {Layer[]} layers
 * @property {Record<number, number[] | undefined> | null} neighbours
 * @property {Record<number, string | undefined> | null} details
 * @property {string} limits
 * @property {string | null} folder
 * @property {Record<number, string | undefined>} files
 * @property {string} matrix
 * @property {string} directory
 * @property {{threshold?: string, good?: string, known?: string}} commands
 */

/** A sample with a confidence below this is unsure. */
export const UNSURE = 0.5;

/** The samples of one section, with the reader's threshold and corrections. Rows count from 0. */
export class Study {
  /** @type {(() => void)[]} */
  views = [];

  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    this.rows = Array.from({ length: data.count }, (_, row) => row);
    this.columns = new Map(data.columns.map((column) => [column.name, column.cells]));
    this.scores = this.numbers("score");
    this.confidences = this.numbers("confidence");
    this.flags = this.columns.get("outlier") ?? [];
    this.always = new Set(data.threshold?.always);
    this.marked = new Set(data.marked);
    this.remarks = new Map(Object.entries(data.remarks));
    this.threshold = data.threshold?.at ?? NaN;
    this.foundGroups = this.rows.map((row) => (this.columns.get(data.groups)?.[row] === 0 ? "" : this.text(data.groups, row)));
    this.areNumbered = data.columns.some(({ name, numeric }) => name === data.groups && numeric);
    this.foundKeys = this.leastSureFirst();
    this.canMark = Boolean(data.commands.good || data.commands.known);
    this.canMove = this.canMark && Boolean(data.groups);
    this.corrections = new Corrections(data.key, () => this.changed());
  }

  /**
   * Draws a view now, and after every change.
   * @param {() => void} draw
   */
  watch(draw) {
    this.views.push(draw);
    draw();
  }

  changed() {
    for (const draw of this.views) draw();
  }

  /** @param {string} column */
  numbers(column) {
    const cells = this.columns.get(column) ?? [];
    return this.rows.map((row) => (typeof cells[row] === "number" ? cells[row] : NaN));
  }

  /**
   * @param {string} column
   * @param {number} row
   */
  text(column, row) {
    return String(this.columns.get(column)?.[row] ?? "");
  }

  /**
   * Returns a cell as it is now, for reading.
   * @param {string} column
   * @param {number} row
   */
  shown(column, row) {
    const cell = this.columns.get(column)?.[row];
    if (column === this.data.groups) return this.groupName(this.assigned(row));
    if (column === "outlier" && cell !== null) return this.isFlagged(row) ? "flagged" : "kept";
    return typeof cell === "number" && !Number.isInteger(cell) ? brief(cell) : this.text(column, row);
  }

  /** @param {number} row */
  name(row) {
    return this.text("sample", row);
  }

  /**
   * Returns the full path of a picture, or "".
   * @param {number} row
   */
  file(row) {
    return this.data.folder === null ? "" : (this.data.files[row] ?? this.data.folder + this.name(row));
  }

  /** @param {number} row */
  isFlagged(row) {
    return this.data.threshold ? this.scores[row] > this.threshold || this.always.has(row) : this.flags[row] === true;
  }

  /**
   * Returns the key of a row's group, or "". A flagged row has none unless it was moved.
   * @param {number} row
   */
  group(row) {
    return this.corrections.edits.moves.get(row) ?? (this.isFlagged(row) ? "" : this.foundGroups[row]);
  }

  /**
   * Returns the key of a row's group, even if the row is flagged.
   * @param {number} row
   */
  assigned(row) {
    return this.corrections.edits.moves.get(row) ?? this.foundGroups[row];
  }

  /** @param {string} key */
  groupName(key) {
    return this.corrections.edits.names.get(key) ?? (key && this.areNumbered ? `Group ${key}` : key);
  }

  /** Lists the groups that the reader has made, and then those that the run found. */
  groupKeys() {
    const found = new Set(this.foundKeys);
    return [...new Set(this.corrections.edits.moves.values())].filter((key) => !found.has(key)).concat(this.foundKeys);
  }

  /** Lists the run's groups by their mean confidence, or else as they appear. */
  leastSureFirst() {
    /** @type {Map<string, {sum: number, size: number}>} */
    const groups = new Map();
    this.foundGroups.forEach((key, row) => {
      const { sum, size } = groups.get(key) ?? { sum: 0, size: 0 };
      if (key) groups.set(key, { sum: sum + (this.confidences[row] || 0), size: size + 1 });
    });
    return [...groups].sort(([, a], [, b]) => a.sum / a.size - b.sum / b.size).map(([key]) => key);
  }

  /** @param {number} row */
  isCorrected(row) {
    return this.corrections.edits.marks.has(row) || this.corrections.edits.moves.has(row);
  }

  /**
   * Returns "good" or "bad", as the reader or else the run has it; or "" for a row without a result.
   * @param {number} row
   */
  verdict(row) {
    const { marks, moves } = this.corrections.edits;
    const isKept = this.flags[row] === false || !Number.isNaN(this.scores[row] + this.threshold) || this.foundGroups[row];
    return marks.get(row) ?? (moves.has(row) ? "good" : this.isFlagged(row) ? "bad" : isKept ? "good" : "");
  }

  /**
   * Marks rows as good or bad, or takes that mark away if all have it.
   * @param {number[]} rows
   * @param {string} verdict
   */
  mark(rows, verdict) {
    this.corrections.edit(({ marks }) => {
      const isUndone = rows.every((row) => marks.get(row) === verdict);
      for (const row of rows) {
        if (isUndone) marks.delete(row);
        else marks.set(row, verdict);
      }
    });
  }

  /**
   * Moves rows to the group of a name, which may be new. Without a name they go back.
   * @param {number[]} rows
   * @param {string} name
   */
  move(rows, name) {
    const keys = this.groupKeys();
    const known = keys.find((key) => this.groupName(key).toLowerCase() === name.toLowerCase()) ?? keys.find((key) => key === name);
    this.corrections.edit(({ moves, names }) => {
      const key = known ?? `new ${Date.now()} ${name}`;
      if (name && !known) names.set(key, name);
      for (const row of rows) {
        if (name) moves.set(row, key);
        else moves.delete(row);
      }
    });
  }

  /**
   * @param {string} key
   * @param {string} name or "" for the one that the run gave
   */
  rename(key, name) {
    this.corrections.edit(({ names }) => (name ? names.set(key, name) : this.foundKeys.includes(key) && names.delete(key)));
  }
}
