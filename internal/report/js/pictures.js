import { make } from "./dom.js";
/** @import { Layer, Study } from "./study.js" */

/** A picture of up to this size is enlarged without smoothing. */
const BLOCKY_SIZE = 32;

/**
 * Shows a picture of a sheet, stretched over its parent.
 * @param {Study} study
 * @param {Layer} layer
 * @param {number} row
 */
function sprite(study, layer, row) {
  const place = layer.sprites[row];
  if (!place) return null;
  const [sheet, x, y, width, height] = place;
  const isBlocky = Math.max(width, height) <= BLOCKY_SIZE || Math.min(width, height) < 2;
  // Smoothing would blend in the next picture on the sheet, so half a pixel is cut off.
  const inset = isBlocky ? 0 : 0.5;
  const [across, down] = [[x, width], [y, height]].map(([from, length], axis) => {
    const [whole, shown] = [study.data.sheets[sheet][axis], length - 2 * inset];
    return { size: (100 * whole) / shown, position: (100 * (from + inset)) / (whole - shown || 1) };
  });
  const element = make("i", `s${sheet} ${layer.kind}${isBlocky ? " blocky" : ""}`);
  element.style.cssText = `background-size:${across.size}% ${down.size}%;background-position:${across.position}% ${down.position}%`;
  if (layer.white) {
    // Grey above a half becomes white. No map holds a value above its own white.
    element.style.setProperty("--gain", String(study.isFlagged(row) ? 0.5 / Math.max(0.002, Math.min(0.97, study.threshold / layer.white)) : 0));
    element.classList.add("cut-out");
  }
  return element;
}

/**
 * Shows layers one over another, in the proportions of the sample's picture. It is null without the first.
 * @param {Study} study
 * @param {Layer[]} layers
 * @param {number} row
 */
export function frame(study, layers, row) {
  const own = layers[0]?.sprites[row];
  if (!own) return null;
  const [, , , width, height] = (!layers[0].name.includes("picture") && study.data.layers[0].sprites[row]) || own;
  const element = make("span", "frame", ...layers.map((layer) => sprite(study, layer, row)));
  element.style.cssText = `--w:${width / Math.max(width, height)};--h:${height / Math.max(width, height)}`;
  return element;
}

/** Which layers are shown, and how. */
export class Display {
  /** @param {Study} study */
  constructor(study) {
    const { layers, groups, size } = study.data;
    this.layers = layers;
    /** "beside", or the number of the layer that lies over the picture; 0 for none. */
    this.mode = layers.length < 2 || (groups && !size) ? "0" : layers[1].kind === "picture" ? "beside" : "1";
    this.size = size || 64;
  }

  modes() {
    const over = this.layers.slice(1).map((layer, k) => [String(k + 1), `${layer.name} ${layer.kind === "picture" ? "instead" : "over the picture"}`]);
    return [["0", "pictures only"], ["beside", "side by side"], ...over];
  }

  /** Lists the frames of a sample, each as its layers. */
  stacks(mode = this.mode) {
    if (mode === "beside") return this.layers.map((layer) => [layer]);
    return [this.layers.filter((_, k) => k === 0 || k === Number(mode))];
  }
}
