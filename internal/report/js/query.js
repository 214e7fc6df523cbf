/** @import { Study } from "./study.js" */

/** @param {string} text */
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/**
 * Orders numbers, with missing ones last.
 * @param {number} a
 * @param {number} b
 */
const ascending = (a, b) => Number(Number.isNaN(a)) - Number(Number.isNaN(b)) || a - b || 0;

/**
 * Returns a note without the name, place or cause in it, as "duplicate".
 * @param {string} note
 */
export const noteKind = (note) => note.split(/ (?:of|as|at|in) |:| \(/)[0];

/** Which samples are listed, and in what order. */
export class Query {
  search = "";
  show = "";
  group = "";
  note = "";
  /** A column, or "" for the flagged and then the usual order. */
  sort = "";
  descending = false;
  /** @type {Record<string, number[]>} the least and the most of a column, or NaN */
  ranges = { score: [NaN, NaN], confidence: [NaN, NaN] };
  /** @type {Map<string, number[]>} */
  orders = new Map();
  /** @type {string[] | undefined} */
  searched;

  /** @param {Study} study */
  constructor(study) {
    this.study = study;
    const { scores, confidences, rows } = study;
    this.byScore = rows.toSorted((a, b) => Number(study.always.has(b)) - Number(study.always.has(a)) || ascending(-scores[a], -scores[b]));
    const { threshold, groups, limits, layers } = study.data;
    const lacksPicture = (/** @type {number} */ row) => Number(Boolean(limits) && !layers[0]?.sprites[row]);
    this.usual = study.columns.has("confidence") ? "least sure first" : study.columns.has("score") && (threshold || groups) ? "highest score first" : "as given";
    this.byDoubt = this.usual === "as given"
      ? rows.toSorted((a, b) => (groups ? 0 : lacksPicture(a) - lacksPicture(b)))
      : this.byScore.toSorted((a, b) => ascending(confidences[a], confidences[b]));
    const hasFlags = Boolean(threshold) || study.columns.has("outlier") || study.canMark;
    /** @type {[string, boolean, (row: number) => boolean][]} */
    const tests = [
      ["flagged", hasFlags, (row) => study.isFlagged(row)],
      ["kept", hasFlags, (row) => study.verdict(row) === "good"],
      ["unsure", study.columns.has("confidence"), (row) => study.isUnsure(row)],
      ["outlined", Boolean(study.data.marked?.length || (groups && study.columns.has("label"))), (row) => study.groups.outlined.has(row)],
      ["with a note", study.columns.has("note"), (row) => Boolean(study.text("note", row))],
      ["corrected", study.canMark, (row) => Boolean(study.markOf(row))],
    ];
    this.tests = new Map(tests.filter(([, applies]) => applies).map(([name, , test]) => [name, test]));
  }

  get isFiltered() {
    return Boolean(this.search || this.show || this.group || this.note) || Object.values(this.ranges).flat().some(Number.isFinite);
  }

  clear() {
    this.search = this.show = this.group = this.note = "";
    for (const range of Object.values(this.ranges)) range.fill(NaN);
  }

  ordered() {
    const { study, sort, descending } = this;
    if (!sort || sort === "outlier") {
      const rows = this.byScore.filter((row) => study.isFlagged(row)).concat(this.byDoubt.filter((row) => !study.isFlagged(row)));
      return descending === !sort ? rows.reverse() : rows;
    }
    const key = `${descending} ${sort}`;
    const rows = this.orders.get(key) ?? this.sorted(descending ? -1 : 1);
    // A row's group changes with the threshold and the corrections.
    if (sort !== study.data.groups) this.orders.set(key, rows);
    return rows;
  }

  /** @param {number} sign */
  sorted(sign) {
    const { study, sort } = this;
    let values = study.numbers(sort);
    if (sort === study.data.groups || !study.data.columns.some(({ name, numeric }) => name === sort && numeric)) {
      const texts = study.rows.map((row) => (sort === study.data.groups ? study.group(row) : study.text(sort, row)));
      const distinct = [...new Set(texts)].filter(Boolean).sort(new Intl.Collator("en", { numeric: true }).compare);
      const ranks = new Map(distinct.map((text, rank) => [text, rank]));
      values = texts.map((text) => ranks.get(text) ?? NaN);
    }
    return this.byDoubt.toSorted((a, b) => ascending(sign * values[a], sign * values[b]));
  }

  /** Lists the rows that pass every filter. One whose name is the search comes first. */
  rows() {
    const { study } = this;
    let rows = this.ordered().filter(this.tests.get(this.show) ?? (() => true));
    if (this.group) rows = rows.filter((row) => study.group(row) === study.groups.name(this.group));
    if (this.note) rows = rows.filter((row) => noteKind(study.text("note", row)) === this.note);
    for (const [column, [least, most]] of Object.entries(this.ranges)) {
      const values = column === "score" ? study.scores : study.confidences;
      if (!Number.isNaN(least)) rows = rows.filter((row) => values[row] >= least);
      if (!Number.isNaN(most)) rows = rows.filter((row) => values[row] <= most);
    }
    const wanted = folded(this.search.trim());
    if (!wanted) return rows;
    const texts = (this.searched ??= study.rows.map((row) => folded(["sample", "label", "note"].map((column) => study.text(column, row)).join("\n"))));
    const words = wanted.split(/\s+/);
    // A part of "Group 12" would match too much.
    const named = new Set([...study.groups.all.keys()].filter((name) => (/^Group \d/.test(name) ? folded(name) === wanted : folded(name).includes(wanted))));
    rows = rows.filter((row) => words.every((word) => texts[row].includes(word)) || named.has(study.group(row)));
    const isExact = (/** @type {number} */ row) => texts[row].startsWith(`${wanted}\n`) || texts[row].includes(`/${wanted}\n`);
    return rows.filter(isExact).concat(rows.filter((row) => !isExact(row)));
  }
}
