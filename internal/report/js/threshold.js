import { keepBox } from "./correcting.js";
import { button, fill, input, make, plural } from "./dom.js";
import { saveCSV, Stored } from "./files.js";
import { roundWithin, Scale } from "./scale.js";
/** @import { Study } from "./study.js" */
/** @import { Tiles } from "./tiles.js" */

const SLIDER_STEPS = 200;
const AT_EDGE = 3;

/**
 * Draws the scores. Heights go as the square root, so that a few outliers show beside many ordinary samples.
 * @param {Study} study
 * @param {number[]} rows
 * @param {Scale} scale
 */
function histogram(study, rows, scale) {
  const bins = Math.max(20, Math.min(100, Math.round(3 * Math.sqrt(rows.length))));
  const binOf = rows.map((row) => Math.min(bins - 1, Math.floor(scale.place(study.scores[row]) * bins)));
  /** @param {(row: number) => boolean} counted */
  function tally(counted) {
    const counts = new Uint32Array(bins);
    rows.forEach((row, k) => counted(row) && counts[binOf[k]]++);
    return [...counts];
  }
  const counts = tally(() => true);
  const bars = counts.map((count) => {
    const bar = make("div", { className: "bar", title: `${count} in this bar` });
    if (count) bar.style.height = `max(3px, ${100 * Math.sqrt(count / Math.max(...counts))}%)`;
    return bar;
  });
  const ticks = scale.ticks().map((tick) => {
    const label = make("span", "tick", tick && Math.abs(Math.log10(Math.abs(tick))) > 4 ? tick.toExponential() : String(tick));
    label.style.left = `${100 * scale.place(tick)}%`;
    return label;
  });
  const cut = make("div", "cut");
  study.watch(() => {
    cut.style.left = `${100 * scale.place(study.threshold)}%`;
    tally((row) => study.isFlagged(row)).forEach((count, i) => bars[i].style.setProperty("--kept", `${100 - (100 * count) / (counts[i] || 1)}%`));
  });
  return make("div", { className: "histogram", role: "img", ariaLabel: "Histogram of the scores" }, ...bars, cut, ...ticks);
}

/** @param {Study} study */
function describeFlagged(study) {
  const known = study.data.threshold?.known;
  const found = known?.filter((row) => study.isFlagged(row)).length ?? 0;
  const [count, total] = [study.flagged().length, study.rows.filter((row) => study.verdict(row)).length];
  const always = [...study.always].filter((row) => !study.markOf(row) && study.isFlagged(row)).length;
  return [
    make("b", "", `${count} of ${total} flagged`),
    ` (${((100 * count) / total).toFixed(1)}%)`,
    always > 0 && ` · ${always} at any threshold`,
    known && ` · ${found} of ${known.length} known outliers found, and ${plural(count - found, "other")}`,
  ];
}

/**
 * Makes the histogram, the slider, and the samples on each side of the threshold.
 * The value that is shown is always the one that is used.
 * @param {Study} study
 * @param {Tiles} tiles
 */
export function thresholdPanel(study, tiles) {
  const scored = study.rows.filter((row) => !Number.isNaN(study.scores[row]) && !study.always.has(row));
  scored.sort((a, b) => study.scores[b] - study.scores[a]);
  // The rows that the threshold decides, and their scores.
  let [ranked, scores] = [scored, scored.map((row) => study.scores[row])];
  const scale = new Scale(scores.length ? scores.toReversed() : [study.threshold], study.threshold);
  const above = () => scores.findLastIndex((score) => score > study.threshold) + 1;
  const isShort = Number(study.threshold.toPrecision(8)) === study.threshold;
  const initial = isShort ? study.threshold : roundWithin(scores[above()] ?? -Infinity, scores[above() - 1] ?? Infinity, study.threshold, 4);
  const stored = new Stored("sessionStorage", `threshold ${study.data.key} ${initial}`);
  study.runThreshold = initial;
  study.threshold = Number(stored.read() ?? initial);

  /** @param {number} threshold */
  function move(threshold) {
    if (!Number.isFinite(threshold)) return;
    study.threshold = threshold;
    stored.write(String(threshold));
    study.changed();
  }
  /** @param {number} step of the slider */
  const slide = (step) => move(roundWithin(scale.at((step - 0.4) / SLIDER_STEPS), scale.at((step + 0.4) / SLIDER_STEPS)));
  /** @param {boolean} more whether to flag the next score, or to keep the last */
  function passOne(more) {
    const passed = scores[more ? above() : above() - 1];
    if (passed === undefined) return;
    if (more) move(roundWithin(scores.find((score) => score < passed) ?? Math.min(scale.at(0), passed - Math.abs(passed) / 10), passed));
    else move(roundWithin(passed, scores.findLast((score) => score > passed) ?? scale.at(1)));
  }

  const slider = input({
    name: "slider", type: "range", max: String(SLIDER_STEPS), ariaLabel: "Threshold",
    oninput: () => slide(slider.valueAsNumber),
  });
  /** @type {HTMLInputElement} */
  const box = input({
    name: "threshold", type: "number", step: "any",
    oninput: () => move(box.valueAsNumber),
    onblur: () => (box.value = String(study.threshold)),
    onkeydown(event) {
      if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
      event.preventDefault();
      passOne(event.key === "ArrowDown");
    },
  });
  const bars = histogram(study, scored, scale);
  bars.onpointerdown = bars.onpointermove = (event) => {
    const { left, width } = bars.getBoundingClientRect();
    if (event.buttons === 1) slide(Math.round((SLIDER_STEPS * (event.clientX - left)) / width));
  };
  const flagged = () => [...new Set([...study.always, ...scored, ...study.rows])].filter((row) => study.isFlagged(row));
  const exported = ["sample", "label", "score"];
  const save = () => saveCSV("flagged.csv", [exported, ...flagged().map((row) => exported.map((column) => study.text(column, row)))]);
  const reset = button("reset", "Reset", () => move(initial));
  const [count, command, edge] = [make("output", "flagged"), make("div"), make("div", "edge")];

  study.watch(() => {
    const { threshold } = study;
    ranked = scored.filter((row) => !study.markOf(row));
    scores = ranked.map((row) => study.scores[row]);
    const at = above();
    slider.value = String(Math.round(SLIDER_STEPS * scale.place(threshold)));
    slider.ariaValueText = String(threshold);
    if (box.valueAsNumber !== threshold) box.value = String(threshold);
    reset.ariaDisabled = String(threshold === initial);
    fill(count, ...describeFlagged(study));
    fill(command, study.data.commands.threshold && keepBox(study, "keep", { threshold }));
    const near = ranked.slice(Math.max(0, at - 50), at + 50);
    fill(edge,
      make("div", "last", ...tiles.cards("The last flagged", ranked.slice(Math.max(0, at - AT_EDGE), at), near)),
      make("div", "next", ...tiles.cards("The first kept", ranked.slice(at, at + AT_EDGE), near)));
  });
  return make("div", "threshold",
    make("div", "panel",
      make("p", "legend", `Samples by score${scale.isLog ? ", on a logarithmic scale" : ""}; heights go as the square root of the count`),
      bars, slider,
      make("div", "controls",
        make("label", "", "Threshold", box), button("more", "Flag one more", () => passOne(true)), button("fewer", "One fewer", () => passOne(false)),
        reset, button("export-flagged", "Export the flagged list", save, { className: "export" })),
      count, command),
    edge);
}
