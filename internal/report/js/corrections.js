import { Stored } from "./files.js";

/**
 * @typedef {object} Edits
 * @property {Map<string, string>} names of groups, by their keys
 * @property {Map<number, string>} moves the key of each moved row's new group
 * @property {Map<number, string>} marks "good" or "bad"
 */

/**
 * @param {string | null} text
 * @returns {Edits}
 */
function parseEdits(text) {
  const [names, moves, marks] = JSON.parse(text ?? "[]");
  return { names: new Map(names), moves: new Map(moves), marks: new Map(marks) };
}

/** What the reader has corrected. It outlasts the page, and is shared by its tabs. */
export class Corrections {
  /** @type {string[]} */
  earlier = [];
  isKept = true;
  /** @type {object | undefined} */
  subject;

  /**
   * @param {string} key
   * @param {() => void} changed
   */
  constructor(key, changed) {
    this.stored = new Stored("localStorage", `corrections ${key}`);
    this.changed = changed;
    this.edits = parseEdits(this.stored.read());
    addEventListener("storage", (event) => {
      if (event.key !== this.stored.key) return;
      this.edits = parseEdits(event.newValue);
      this.earlier = [];
      changed();
    });
  }

  get count() {
    return this.edits.names.size + this.edits.moves.size + this.edits.marks.size;
  }

  toString() {
    return JSON.stringify([[...this.edits.names], [...this.edits.moves], [...this.edits.marks]]);
  }

  /**
   * @param {(edits: Edits) => void} change
   * @param {object} [subject] successive edits of one subject, as while typing, are undone together
   */
  edit(change, subject) {
    if (!subject || subject !== this.subject) this.earlier.push(this.toString());
    this.subject = subject;
    change(this.edits);
    this.save();
  }

  undo() {
    this.edits = parseEdits(this.earlier.pop() ?? this.toString());
    this.save();
  }

  clear() {
    this.edit((edits) => Object.assign(edits, parseEdits(null)));
  }

  save() {
    this.isKept = this.stored.write(this.toString());
    this.changed();
  }
}
