import { button, make } from "./dom.js";
/** @import { List } from "./list.js" */

/**
 * Shows every column of some rows. A heading sorts by its column.
 * @param {List} list
 * @param {number[]} rows
 */
export function sampleTable(list, rows) {
  const { study, query, tiles } = list;
  const columns = study.data.columns.filter(({ name }) => name !== "group_name").map(({ name, numeric }) => ({ name, className: numeric && name !== study.data.groups ? "number" : "" }));
  const headings = columns.map(({ name, className }) => {
    const sort = () => list.change(() => {
      query.descending = query.sort === name ? !query.descending : name === "score" || name === "outlier";
      query.sort = name;
    });
    const ariaSort = query.sort !== name ? null : query.descending ? "descending" : "ascending";
    // Chromium repeats no button on the later pages of a print.
    return make("th", { className, ariaSort }, button(`sort ${name}`, name, sort), make("span", "printed", name));
  });
  const lines = rows.map((row) => make("tr", study.isFlagged(row) ? "flagged" : "",
    ...columns.map(({ name, className }) => make("td", className, name === "sample" ? tiles.tile(row, true, "0") : study.shown(name, row)))));
  return tiles.navigable(make("div", "scroll", make("table", "", make("thead", "", make("tr", "", ...headings)), make("tbody", "", ...lines))), list.rows);
}
