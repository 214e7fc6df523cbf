import { correctionsPanel } from "./correcting.js";
import { isTaken, make } from "./dom.js";
import { Stored } from "./files.js";
import { List } from "./list.js";
import { currentCounts, levelsPanel, timeline } from "./overview.js";
import { Display } from "./pictures.js";
import { Study } from "./study.js";
import { thresholdPanel } from "./threshold.js";
import { toolbar } from "./toolbar.js";
import { Viewer } from "./viewer.js";

/** A section of up to this many samples needs no search. */
const FEW = 8;
/** The pixels across a sheet of A4, within its margins. */
const PAPER_WIDTH = 680;

/** @param {Element} root */
function showSamples(root) {
  const study = new Study(JSON.parse(root.querySelector("script")?.textContent ?? ""));
  const { threshold, limits, count, layers, levels, timeline: peaks } = study.data;
  const { tiles, dialog } = new Viewer(study, new Display(study));
  const panel = threshold && thresholdPanel(study, tiles);
  const list = new List(study, tiles);
  const hasTools = count > FEW || layers.length > 1 || study.canMark;
  root.append(make("div", "", panel, levels && levelsPanel(study), peaks && timeline(study, peaks, tiles),
    study.canMark && correctionsPanel(study), hasTools && toolbar(list), hasTools && list.status, limits && make("p", "aside", limits), list.body, dialog));
  if (study.canMark) document.querySelector("h1")?.after(currentCounts(study));
  study.changed();
}

/** @param {HTMLButtonElement} toggle */
function offerThemes(toggle) {
  const stored = new Stored("localStorage", "theme");
  const { dataset } = document.documentElement;
  dataset.theme = stored.read() ?? "";
  toggle.hidden = false;
  toggle.onclick = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    dataset.theme = dataset.theme ? "" : { dark: "light", light: "dark" }[system];
    stored.write(dataset.theme);
  };
}

/** @param {HTMLTableElement} table */
function fitToPaper(table) {
  table.style.width = "min-content";
  table.style.cssText = `--fit:${Math.min(1, PAPER_WIDTH / table.offsetWidth)}`;
}

export function start() {
  document.querySelectorAll("button").forEach(offerThemes);
  document.querySelectorAll(".samples").forEach(showSamples);
  addEventListener("beforeprint", () => document.querySelectorAll("table").forEach(fitToPaper));
  addEventListener("keydown", (event) => {
    const search = document.querySelector("[name=search]");
    if (event.key !== "/" || isTaken(event) || !(search instanceof HTMLInputElement)) return;
    event.preventDefault();
    search.focus();
    search.select();
  });
}
