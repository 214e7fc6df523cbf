/** @import { Cell, Study } from "./study.js" */

/** @typedef {{title: string, keys: string[], count: number}} Level */

/**
 * @typedef {object} Group
 * @property {string} name
 * @property {boolean} isNamed by the reader
 * @property {string[]} keys of the run's groups that have this name
 * @property {number[]} rows without the flagged
 * @property {string} remark
 */

/** Above this many groups, the largest come first and those of one sample are listed together. */
export const MANY_GROUPS = 50;

/** The groups at the level that is shown, as corrected. Groups with the same name are one. */
export class Groups {
  /** @type {string[]} the name of each row's group, even if the row is flagged */
  assigned = [];
  /** @type {Map<string, Group>} by name, in the order in which they are listed */
  all = new Map();
  /** @type {Map<string, Group>} those too whose members are all flagged */
  known = new Map();
  /** @type {Set<number>} */
  outlined = new Set();

  /** @param {Study} study */
  constructor(study) {
    const { groups, levels, columns, remarks } = study.data;
    const found = study.columns.get(groups) ?? [];
    const own = (levels ?? []).findIndex((cells) => found.every((cell, row) => !cell || cell === cells[row]));
    const level = (/** @type {Cell[]} */ cells, /** @type {string} */ title, isOwn = true) => ({
      title, keys: cells.map((cell) => (!cell ? "" : isOwn ? String(cell) : `${cell} of ${title}`)), count: new Set(cells.filter(Boolean)).size,
    });
    this.study = study;
    /** @type {Level[]} */
    this.levels = (levels ?? []).map((cells, k) => level(k === own ? found : cells, `level ${k + 1}`, k === own));
    this.level = this.own = own >= 0 ? own : this.levels.push(level(found, "the run")) - 1;
    this.areNumbered = columns.some(({ name, numeric }) => name === groups && numeric);
    this.remarks = new Map(Object.entries(remarks));
    /** The names that the run took from earlier corrections. */
    this.given = new Map(study.rows.filter((row) => study.text("group_name", row)).map((row) => [String(found[row]), study.text("group_name", row)]));
  }

  /** @param {string} key */
  givenName(key) {
    return this.study.corrections.edits.names.get(key) ?? this.given.get(key);
  }

  /** @param {string} key */
  name(key) {
    if (this.givenName(key) || !key || !this.areNumbered) return this.givenName(key) ?? key;
    const [number, title = this.levels[this.own].title] = key.split(" of ");
    return title === this.levels[this.level].title ? `Group ${number}` : `Group ${number} of ${title}`;
  }

  /** Returns the flags by which a recipe may ask for the level that is shown. */
  flags() {
    return this.study.data.levels?.[this.level] && { level: this.level + 1, k: this.levels[this.level].count };
  }

  /** Returns the key of each row's group. A group that was named or added to is the same at every level. */
  keys() {
    const { study, levels } = this;
    const { names, moves } = study.corrections.edits;
    const fixed = new Set([...names.keys(), ...moves.values(), ...this.given.keys()]);
    const fixing = levels.filter(({ keys }) => fixed.size > 0 && keys.some((key) => fixed.has(key)));
    return study.rows.map((row) => moves.get(row) ?? ((study.wasChecked(row) && levels[this.own].keys[row])
      || (fixing.findLast(({ keys }) => fixed.has(keys[row])) ?? levels[this.level]).keys[row] || ""));
  }

  refresh() {
    const { study } = this;
    /** @type {Map<string, Group>[]} */
    const [byKey, byName] = [new Map(), new Map()];
    this.assigned = this.keys().map((key, row) => {
      if (!key) return "";
      let group = byKey.get(key);
      if (!group) {
        const name = this.name(key);
        group = byName.get(name) ?? { name, isNamed: false, keys: [], rows: [], remark: this.remarks.get(key) ?? "" };
        group.keys.push(key);
        group.isNamed ||= Boolean(this.givenName(key));
        byKey.set(key, group);
        byName.set(name, group);
      }
      if (!study.isFlagged(row)) group.rows.push(row);
      return group.name;
    });
    this.known = byName;
    const groups = [...byName.values()].filter(({ rows }) => rows.length);
    const rank = (/** @type {Group} */ { rows }) => (groups.length > MANY_GROUPS ? -rows.length : study.meanConfidence(rows) || 0);
    this.all = new Map(groups.map((group) => ({ group, rank: rank(group) })).sort((a, b) => a.rank - b.rank).map(({ group }) => [group.name, group]));
    this.outlined = new Set(study.columns.has("label") && study.data.groups ? groups.flatMap((group) => this.compareWithLabels(group)) : study.data.marked);
  }

  /**
   * Remarks on a group's most common label, and returns the members with another.
   * @param {Group} group
   */
  compareWithLabels(group) {
    const labelled = Map.groupBy(group.rows, (row) => this.study.text("label", row));
    labelled.delete("");
    const [[usual] = [], ...rest] = [...labelled].sort(([, a], [, b]) => b.length - a.length);
    const others = rest.flatMap(([, rows]) => rows);
    if (usual) group.remark = `label ${usual}${others.length ? `, and ${others.length} with another` : ""}`;
    return others;
  }

  /** Lists the keys and names for a menu, which has room only for the largest and the named groups. */
  choices() {
    const { compare } = new Intl.Collator("en", { numeric: true });
    return [...this.all.values()].filter(({ isNamed }, k) => k < 4 * MANY_GROUPS || isNamed || !this.areNumbered)
      .map(({ keys, name }) => [keys[0], name]).sort(([, a], [, b]) => compare(a, b));
  }

  /**
   * Moves rows to the group of a name, which may be new, and so makes them good. Without a name they go back.
   * @param {number[]} rows
   * @param {string} name
   */
  move(rows, name) {
    const group = this.known.get(name) ?? [...this.known.values()].find((other) => other.name.toLowerCase() === name.toLowerCase());
    const [key] = group?.keys ?? [`new ${Date.now()} ${name}`];
    this.study.corrections.edit(({ moves, names, marks }) => {
      if (name && !group) names.set(key, name);
      for (const row of rows) {
        if (name) marks.delete(row);
        if (name) moves.set(row, key);
        else moves.delete(row);
      }
    });
  }

  /**
   * @param {Group} group
   * @param {string} name or "" for the one that the run gave
   */
  rename(group, name) {
    this.study.corrections.edit(({ names }) => group.keys.forEach((key) => (name ? names.set(key, name) : key.startsWith("new ") || names.delete(key))), group);
  }
}
