import { button, fill, input, make, menu } from "./dom.js";
import { noteKind } from "./query.js";
/** @import { List } from "./list.js" */

const MOST_NOTES = 40;

/**
 * Makes the two fields that bound a column.
 * @param {List} list
 * @param {string} column
 */
function rangeFields(list, column) {
  const range = list.query.ranges[column];
  const fields = ["from", "to"].map((end, k) => {
    const field = input({
      name: `${column}-${end}`, type: "number", step: "any", placeholder: end, ariaLabel: `${column} ${end}`,
      value: Number.isNaN(range[k]) ? "" : String(range[k]), oninput: () => list.change(() => (range[k] = field.valueAsNumber)),
    });
    list.watch(() => Number.isNaN(range[k]) && field.value && (field.value = ""));
    return field;
  });
  return list.study.columns.has(column) && make("span", "range", column[0].toUpperCase() + column.slice(1), ...fields);
}

/**
 * Makes the search, the filters, and the choice of order and layout.
 * @param {List} list
 */
export function toolbar(list) {
  const { study, query, display } = list;
  const search = input({
    name: "search", type: "search", placeholder: "Search by name, label or note", ariaLabel: "Search",
    oninput: () => list.change(() => (query.search = search.value)),
    onkeydown(event) {
      if (event.key !== "Enter" || !list.rows.length) return;
      event.preventDefault();
      list.tiles.open(list.rows[0], list.rows);
    },
  });
  const size = input({
    name: "size", type: "range", min: "32", max: String(Math.max(320, display.size)), step: "8", value: String(display.size),
    oninput: () => list.change(() => (display.size = size.valueAsNumber)),
  });
  const notes = [...new Set(study.columns.get("note")?.map((note) => noteKind(String(note ?? ""))))].filter(Boolean).slice(0, MOST_NOTES);
  const sorts = [["", query.usual], ...study.data.columns.map(({ name }) => [name, name === "cluster" ? "group" : name])];
  const pairs = (/** @type {string[]} */ texts) => texts.map((text) => [text, text]);
  /** @param {"show" | "group" | "note" | "sort"} field */
  const setter = (field) => (/** @type {string} */ value) => list.change(() => {
    query[field] = value;
    if (field === "sort") query.descending = value === "score" || value === "outlier";
  });
  const [filters, order, layers] = [make("span", "part"), make("span", "part"), make("span", "part")];

  list.watch(() => {
    const groups = study.groups.choices();
    if (search.value !== query.search) search.value = query.search;
    fill(filters,
      query.tests.size > 0 && menu("show", "Show", [["", "all"], ...pairs([...query.tests.keys()])], query.show, setter("show")),
      groups.length > 1 && menu("group", "Group", [["", "any"], ...groups], query.group, setter("group")),
      notes.length > 0 && menu("note", "Note", [["", "any"], ...pairs(notes)], query.note, setter("note")));
    fill(order,
      list.layouts.length > 1 && make("span", "switch", ...list.layouts.map((layout) =>
        button(`layout-${layout}`, layout, () => list.change(() => (list.layout = layout)), { ariaPressed: String(list.layout === layout) }))),
      menu("sort", "Sort", sorts, query.sort, setter("sort")),
      button("reverse", query.descending ? "↓" : "↑", () => list.change(() => (query.descending = !query.descending)), { ariaLabel: "Reverse the order", title: "Reverse the order" }));
    fill(layers, display.layers.length > 1 && menu("layers", "Layers", display.modes(), display.mode, (mode) => {
      display.mode = mode;
      study.changed();
    }));
  });
  const bar = make("div", "toolbar",
    make("div", "controls", search, filters, rangeFields(list, "score"), rangeFields(list, "confidence")),
    make("div", "controls", order, layers, display.layers.length > 0 && make("label", "", "Size", size)));
  new ResizeObserver(() => list.body.style.setProperty("--toolbar", `${bar.offsetHeight}px`)).observe(bar);
  return bar;
}
