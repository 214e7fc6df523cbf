import { bulkControls } from "./correcting.js";
import { brief, button, fill, input, isTaken, make, menu } from "./dom.js";
import { frame } from "./pictures.js";
import { Tiles, VERDICT_KEYS } from "./tiles.js";
/** @import { Display } from "./pictures.js" */
/** @import { Layer, Study } from "./study.js" */

/** @param {string} src */
function fileImage(src) {
  const image = make("img", { src, alt: "" });
  image.onerror = () => image.replaceWith(make("span", "missing", "The file is no longer there."));
  return image;
}

/** The dialog that shows one sample large, with its results and neighbours. */
export class Viewer {
  row = 0;
  /** @type {number[]} the rows that the arrow keys step through */
  among = [];
  showsFile = false;
  opacity = 0.55;
  /** How many times the pictures are doubled in size. */
  zoom = 0;
  /** @type {(row: number, among: number[]) => void} */
  refocus = () => {};
  dialog = make("dialog", { className: "viewer", ariaLabel: "One sample" });

  /**
   * @param {Study} study
   * @param {Display} display
   */
  constructor(study, display) {
    this.study = study;
    this.display = display;
    this.tiles = new Tiles(study, display, (row, among) => this.open(row, among));
    this.dialog.onkeydown = (event) => this.press(event);
    this.dialog.onpointerdown = (event) => event.target === this.dialog ? this.dialog.close() : undefined;
    this.dialog.onclose = () => this.refocus(this.row, this.among);
    study.watch(() => this.dialog.open && this.draw());
  }

  /**
   * @param {number} row
   * @param {number[]} among
   */
  open(row, among) {
    this.row = row;
    this.among = among;
    this.draw();
    if (this.dialog.open) return;
    // From elsewhere than a list, the browser gives the focus back itself.
    const opener = document.activeElement;
    const list = opener?.closest(".edge") ?? (opener?.closest(".timeline, .toolbar") ? null : this.dialog.parentElement?.querySelector(".list"));
    this.refocus = this.tiles.bookmark(list ?? null);
    this.dialog.showModal();
  }

  /** @param {number} by */
  step(by) {
    this.open(this.among[this.among.indexOf(this.row) + by] ?? this.row, this.among);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const verdict = VERDICT_KEYS.get(event.key);
    if (isTaken(event)) return;
    if (event.key === "ArrowLeft" || event.key === "ArrowRight") this.step(event.key === "ArrowLeft" ? -1 : 1);
    else if (verdict && this.study.canMark) this.study.mark([this.row], verdict);
    else if (event.key === "m") /** @type {HTMLElement | null} */ (this.dialog.querySelector("[name=move]"))?.focus();
    else return;
    event.preventDefault();
  }

  /** Returns the address of the picture's own file, if the browser can show it. */
  fileAddress() {
    const path = this.study.file(this.row).replace(this.study.data.boxes?.[this.row] ? /@\d+$/ : "", "");
    if (location.protocol !== "file:" || !/\.(png|jpe?g|gif|webp|bmp)$/i.test(path)) return "";
    return `file://${path.startsWith("/") ? "" : "/"}${encodeURI(path).replace(/[#?]/g, encodeURIComponent)}`;
  }

  figures() {
    const { study, display, row } = this;
    const [picture] = display.layers;
    const isOver = (/** @type {Layer} */ layer) => layer === display.layers[Number(display.mode)] && layer.kind !== "picture";
    const box = study.data.boxes?.[row];
    const src = this.showsFile && this.fileAddress();
    const figures = display.layers.filter((layer) => layer.sprites[row]).map((layer) => {
      const shown = frame(study, isOver(layer) && picture.sprites[row] ? [picture, layer] : [layer], row);
      if (src && !box && (layer === picture || isOver(layer))) shown?.firstElementChild?.after(fileImage(src));
      return make("figure", "", make("div", "pane", shown), make("figcaption", "", layer.name));
    });
    if (box) {
      const [scene, outline] = [frame(study, [study.data.scenes], row), make("b", "box")];
      outline.style.cssText = ["left", "top", "width", "height"].map((side, k) => `${side}:${100 * box[k]}%`).join(";");
      scene?.append(src ? fileImage(src) : "", outline);
      figures.push(make("figure", "", make("div", "pane", scene), make("figcaption", "", study.text("picture", row))));
    }
    if (src && !figures.length) figures.push(make("figure", "", make("div", "pane", make("span", "frame file", fileImage(src)))));
    const stage = make("div", "stage", ...figures);
    stage.style.setProperty("--count", String(Math.min(3, figures.length)));
    stage.addEventListener("scroll", ({ target }) => {
      for (const pane of stage.querySelectorAll(".pane")) if (target instanceof Element) pane.scrollTo(target.scrollLeft, target.scrollTop);
    }, true);
    return figures.length > 0 && stage;
  }

  /**
   * Enlarges the pictures about the middle of what is in view.
   * @param {number} zoom
   */
  enlarge(zoom) {
    const pane = this.dialog.querySelector(".pane");
    if (!pane) return;
    const [x, y] = [(pane.scrollLeft + pane.clientWidth / 2) / pane.scrollWidth, (pane.scrollTop + pane.clientHeight / 2) / pane.scrollHeight];
    this.dialog.style.setProperty("--zoom", String(2 ** (this.zoom = zoom)));
    pane.scrollTo(x * pane.scrollWidth - pane.clientWidth / 2, y * pane.scrollHeight - pane.clientHeight / 2);
  }

  /** Says why the sample is flagged or kept. */
  reason() {
    const { study, row } = this;
    const [mark, score, note] = [study.markOf(row), study.scores[row], study.text("note", row)];
    if (mark) return mark === "bad" ? "Flagged: you marked it bad." : "Kept: you marked it good, or moved it.";
    const cause = note || (study.columns.has("checked") && "it is like samples that were checked");
    if (study.always.has(row) || (study.isFlagged(row) && !study.data.threshold)) return cause && `${study.isFlagged(row) ? "Flagged" : "Kept"} at any threshold: ${cause}.`;
    if (Number.isNaN(score + study.threshold)) return "";
    const [shown, limit] = [score, study.threshold].map(brief(score) === brief(study.threshold) ? String : brief);
    return study.isFlagged(row) ? `Flagged: its score ${shown} is above the threshold ${limit}.` : `Kept: its score ${shown} is not above the threshold ${limit}.`;
  }

  layerControls() {
    const { study, display } = this;
    const opacity = input({
      name: "opacity", type: "range", max: "1", step: "0.05", value: String(this.opacity),
      oninput: () => this.dialog.parentElement?.style.setProperty("--opacity", String((this.opacity = opacity.valueAsNumber))),
    });
    const zoom = input({ name: "zoom", type: "range", max: "5", step: "0.25", value: String(this.zoom), oninput: () => this.enlarge(zoom.valueAsNumber) });
    const over = display.layers[Number(display.mode) || -1];
    const toggle = () => {
      this.showsFile = !this.showsFile;
      this.draw();
    };
    return make("div", "controls",
      display.layers.length > 1 && menu("layers", "Layers", display.modes(), display.mode, (mode) => {
        display.mode = mode;
        study.changed();
      }),
      over && over.kind !== "picture" && make("label", "", "Opacity", opacity),
      (this.showsFile || display.layers[0]?.sprites[this.row]) && make("label", "", "Zoom", zoom),
      this.fileAddress() && button("file", "Full resolution", toggle, { ariaPressed: String(this.showsFile), title: "Load the picture's own file" }));
  }

  draw() {
    const { study, row, among } = this;
    const results = study.data.columns.filter(({ name }) => name !== "sample" && name !== "group_name" && study.shown(name, row))
      .map(({ name }) => make("div", "", make("dt", "", name === "cluster" ? "group" : name), make("dd", "", study.shown(name, row))));
    const [neighbours, detail] = [study.data.neighbours?.[row], study.data.details?.[row]];
    const lacksDetails = !neighbours && !study.data.layers[0]?.sprites[row] && study.data.limits;
    const close = button("close", "Close", () => this.dialog.close());
    const title = make("h2", { tabIndex: -1, autofocus: true }, study.name(row));
    title.setAttribute("name", "title");
    fill(this.dialog, make("div", "sheet",
      make("div", "controls top", title,
        make("span", "part",
          among.includes(row) && make("span", "aside", `${among.indexOf(row) + 1} of ${among.length}`),
          button("previous", "←", () => this.step(-1), { ariaLabel: "Previous" }), button("next", "→", () => this.step(1), { ariaLabel: "Next" }), close)),
      this.figures(), this.layerControls(),
      this.reason() && make("p", "reason", this.reason()), make("dl", "metrics", ...results),
      detail && make("p", "text", detail), lacksDetails && make("p", "aside", lacksDetails),
      study.canMark && make("div", "controls", bulkControls(study, [row])),
      neighbours && make("h3", "", "Nearest neighbours"), neighbours && this.tiles.grid(neighbours, [row, ...neighbours], true, "0"),
      make("p", "aside keys", `Keys: ← → step${study.canMark ? " · G good · B bad" : ""}${study.canMove ? " · M move" : ""} · Esc close`)));
    // After a move the keys step again, and a neighbour that was opened is gone.
    if (this.dialog.open && (!this.dialog.contains(document.activeElement) || document.activeElement?.matches("[name=move]"))) title.focus();
  }
}
