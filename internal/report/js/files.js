import { make } from "./dom.js";

/**
 * Quotes a field as results.csv does: text that a spreadsheet would take for a formula gets an apostrophe.
 * @param {string} text
 */
function csvField(text) {
  const bare = text.replace(/^[' ]*/, "");
  if (/^[=+\-@\t\r]/.test(bare) && !/^[+-](\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(bare)) text = `'${text}`;
  return /^\s|[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/**
 * Saves rows as a CSV file. Without a byte-order mark, Excel would misread letters beyond ASCII.
 * @param {string} name
 * @param {string[][]} rows
 */
export function saveCSV(name, rows) {
  const text = rows.map((row) => `${row.map(csvField).join(",")}\n`).join("");
  const file = new Blob([/\P{ASCII}/u.test(text) ? "\ufeff" : "", text], { type: "text/csv" });
  make("a", { href: URL.createObjectURL(file), download: name }).click();
}

/** Text that the browser keeps for the page. A notebook or a private window may refuse to. */
export class Stored {
  /**
   * @param {"localStorage" | "sessionStorage"} place
   * @param {string} name
   */
  constructor(place, name) {
    this.place = place;
    this.key = `lrrlab ${name}`;
  }

  read() {
    try {
      return window[this.place].getItem(this.key);
    } catch {
      return null;
    }
  }

  /**
   * Tells whether the text was kept.
   * @param {string} text
   */
  write(text) {
    try {
      window[this.place].setItem(this.key, text);
      return true;
    } catch {
      return false;
    }
  }
}
