import { correctionsPanel } from "./correcting.js";
import { isTaken, make } from "./dom.js";
import { Stored } from "./files.js";
import { List } from "./list.js";
import { Display } from "./pictures.js";
import { Study } from "./study.js";
import { thresholdPanel } from "./threshold.js";
import { toolbar } from "./toolbar.js";
import { Viewer } from "./viewer.js";

/** A section of up to this many samples needs no search. */
const FEW = 8;

/** @param {Element} root */
function showSamples(root) {
  const study = new Study(JSON.parse(root.querySelector("script")?.textContent ?? ""));
  const { threshold, limits, count, layers } = study.data;
  const { tiles, dialog } = new Viewer(study, new Display(study));
  const panel = threshold && thresholdPanel(study, tiles);
  const list = new List(study, tiles);
  const hasTools = count > FEW || layers.length > 1 || study.canMark;
  root.append(make("div", "", panel, study.canMark && correctionsPanel(study), hasTools && toolbar(list), hasTools && list.status,
    limits && make("p", "aside", limits), list.body, dialog));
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

export function start() {
  document.querySelectorAll("button").forEach(offerThemes);
  document.querySelectorAll(".samples").forEach(showSamples);
  addEventListener("keydown", (event) => {
    const search = document.querySelector("[name=search]");
    if (event.key !== "/" || isTaken(event) || !(search instanceof HTMLInputElement)) return;
    event.preventDefault();
    search.focus();
    search.select();
  });
}
