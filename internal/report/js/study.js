import { Corrections } from "./corrections.js";
import { brief } from "./dom.js";
import { Groups } from "./groups.js";

/** @typedef {string | number | boolean | null} Cell */
/** @typedef {{name: string, numeric: boolean, cells: Cell[]}} Column */
/** @typedef {{name: string, kind: string, white: number, sprites: Record<number, number[] | undefined>}} Layer */

/**
 * @typedef {object} Data as samples.go writes it
 * @property {string} key
 * @property {number} count
 * @property {Column[]} columns
 * @property {string} groups
 * @property {number[][] | null} levels
 * @property {number[] | null} timeline
 * @property {Record<string, string>} remarks
 * @property {number[] | null} marked
 * @property {{at: number, always: number[] | null, known: number[] | null} | null} threshold
 * @property {number} size
 * @property {number[][]} sheets
 * @property {Layer[]} layers
 * @property {Layer} scenes
 * @property {Record<number, number[] | undefined> | null} boxes
 * @property {Record<number, number[] | undefined> | null} neighbours
 * @property {Record<number, string | undefined> | null} details
 * @property {string} limits
 * @property {string | null} folder
 * @property {Record<number, string | undefined>} files
 * @property {string} matrix
 * @property {string} directory
 * @property {Record<string, string[] | undefined>} commands each as its start, and then its flags with their values
 */

/** A sample with a confidence below this is unsure. */
const UNSURE = 0.5;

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
    this.threshold = this.runThreshold = data.threshold?.at ?? NaN;
    this.canMark = Boolean(data.commands.corrections || data.commands.good || data.commands.known);
    this.canMove = this.canMark && Boolean(data.groups);
    this.corrections = new Corrections(data.key, () => this.changed());
    this.groups = new Groups(this);
  }

  /**
   * Draws a view after every change.
   * @param {() => void} draw
   */
  watch(draw) {
    this.views.push(draw);
  }

  changed() {
    this.groups.refresh();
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
    if (column === this.data.groups) return this.groups.assigned[row];
    if (column === "confidence" && Number.isNaN(this.confidence(row))) return "";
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

  /**
   * Tells whether the run was given the row's verdict.
   * @param {number} row
   */
  wasChecked(row) {
    return this.columns.get("checked")?.[row] === true;
  }

  /**
   * Returns "good" or "bad" for a row that the reader has marked or moved, here or before the run; else "".
   * @param {number} row
   */
  markOf(row) {
    const { marks, moves } = this.corrections.edits;
    return marks.get(row) ?? (moves.has(row) ? "good" : !this.wasChecked(row) ? "" : this.flags[row] ? "bad" : "good");
  }

  /** @param {number} row */
  isFlagged(row) {
    const mark = this.markOf(row);
    if (mark) return mark === "bad";
    return this.data.threshold && !this.always.has(row) ? this.scores[row] > this.threshold : this.flags[row] === true;
  }

  flagged() {
    return this.rows.filter((row) => this.isFlagged(row));
  }

  /**
   * Returns "good" or "bad", or "" for a row without a result.
   * @param {number} row
   */
  verdict(row) {
    const isKept = this.markOf(row) || this.flags[row] === false || !Number.isNaN(this.scores[row] + this.threshold) || this.group(row);
    return this.isFlagged(row) ? "bad" : isKept ? "good" : "";
  }

  /**
   * Returns the name of a row's group, or "". A flagged row has none.
   * @param {number} row
   */
  group(row) {
    return this.isFlagged(row) ? "" : this.groups.assigned[row];
  }

  /**
   * Returns the run's confidence, which holds only for its own groups, or NaN.
   * @param {number} row
   */
  confidence(row) {
    return this.groups.level === this.groups.own && !this.corrections.edits.moves.has(row) ? this.confidences[row] : NaN;
  }

  /** @param {number[]} rows */
  meanConfidence(rows) {
    const known = rows.map((row) => this.confidence(row)).filter((confidence) => confidence >= 0);
    return known.reduce((a, b) => a + b, 0) / known.length;
  }

  /** @param {number} row */
  isUnsure(row) {
    return this.confidence(row) < UNSURE && !this.markOf(row);
  }

  /** Returns the flags that ask for the threshold and the level shown, where those are not the run's. */
  settings() {
    return {
      ...(this.data.threshold && this.threshold !== this.runThreshold && { threshold: this.threshold }),
      ...(this.groups.level !== this.groups.own && this.groups.flags()),
    };
  }

  /**
   * Returns the command line that sets some flags, of those that the recipe has. It is "" if it has none.
   * @param {Record<string, string | number | undefined>} values
   */
  command(values) {
    const flags = Object.entries(values).filter(([flag]) => this.data.commands[flag]);
    const lines = flags.map(([flag]) => this.data.commands[flag] ?? []);
    const shared = lines[0]?.filter((part) => lines.every((line) => line.includes(part))) ?? [];
    return [...shared, ...flags.map(([flag, value]) => `--${flag}${Number(value) < 0 ? "=" : " "}${value}`)].join(" ");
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
}
