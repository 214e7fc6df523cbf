import { keepBox } from "./correcting.js";
import { brief, button, fill, make, plural } from "./dom.js";
import { Stored } from "./files.js";
/** @import { Study } from "./study.js" */
/** @import { Tiles } from "./tiles.js" */

/**
 * Makes the switch between the levels of groups.
 * @param {Study} study
 */
export function levelsPanel(study) {
  const { groups } = study;
  const [panel, stored] = [make("div", "panel levels"), new Stored("sessionStorage", `level ${study.data.key}`)];
  groups.level = Number(stored.read() ?? groups.own);
  const show = (/** @type {number} */ level) => {
    stored.write(String((groups.level = level)));
    study.changed();
  };
  study.watch(() => fill(panel,
    make("div", "controls", make("b", "", "Number of groups"), make("span", "switch", ...groups.levels.map(({ title, count }, k) =>
      button(`level-${k + 1}`, k === groups.own ? `${count} (this run)` : String(count), () => show(k), { title, ariaPressed: String(k === groups.level) })))),
    study.canMove && make("p", "aside", "A group that you name, or move a sample to, stays the same at every level."),
    keepBox(study, "keep-level", groups.flags())));
  return panel;
}

/**
 * Plots the scores in the order of the input. A bar stands for the highest of some rows, and opens it.
 * @param {Study} study
 * @param {number[]} rows
 * @param {Tiles} tiles
 */
export function timeline(study, rows, tiles) {
  const highest = Math.max(0, ...rows.map((row) => study.scores[row] || 0));
  const bars = rows.map((row) => {
    const title = `${study.name(row)}\n${tiles.facts(row)}`;
    const bar = make("button", { className: "tile", value: String(row), title, ariaLabel: title, tabIndex: -1 });
    bar.style.setProperty("--height", `${(100 * study.scores[row]) / highest || 0}%`);
    return bar;
  });
  return make("div", "panel",
    make("p", "legend", `Scores from 0 to ${brief(highest)}, in the order of the input. Click a peak to open it.`),
    tiles.navigable(make("div", "timeline", ...bars), study.rows),
    make("p", "legend ends", make("span", "", study.name(0)), make("span", "", study.name(study.data.count - 1))));
}

/**
 * Makes the summary's line on what the page shows now, if that is not what the run found.
 * @param {Study} study
 */
export function currentCounts(study) {
  const line = make("p", "now");
  study.watch(() => {
    const isChanged = study.corrections.count > 0 || Object.keys(study.settings()).length > 0;
    const counts = [study.data.groups && plural(study.groups.all.size, "group"), `${study.flagged().length} flagged`];
    fill(line, isChanged && `With your changes on this page: ${counts.filter(Boolean).join(", ")}. The run's own figures follow.`);
  });
  return line;
}
