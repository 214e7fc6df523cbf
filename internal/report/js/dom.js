/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Makes an element. Names come from users' files, so they reach the page only as text nodes.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties or just the class
 * @param {Child[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children. The focus passes to the new one with the same name.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement?.getAttribute("name");
  parent.replaceChildren(...children.flatMap((child) => child || []));
  if (!focused) return;
  const successor = parent.querySelector(`[name="${CSS.escape(focused)}"]`);
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

/**
 * @param {string} name
 * @param {Child} label
 * @param {() => void} onclick
 * @param {Partial<HTMLButtonElement>} more
 */
export const button = (name, label, onclick, more = {}) => make("button", { name, onclick, ...more }, label);

/**
 * Makes a field that the browser does not fill in again after Back, since the page would not know of that.
 * @param {Partial<HTMLInputElement>} properties
 * @returns {HTMLInputElement}
 */
export const input = (properties) => make("input", { autocomplete: "off", ...properties });

/**
 * Makes a labelled menu of values and their texts.
 * @param {string} name
 * @param {string} label
 * @param {string[][]} options
 * @param {string} value
 * @param {(value: string) => void} choose
 */
export function menu(name, label, options, value, choose) {
  const select = make("select", { name, onchange: () => choose(select.value) }, ...options.map(([key, text]) => new Option(text, key)));
  select.setAttribute("autocomplete", "off");
  select.value = value;
  return make("label", "", label, select);
}

/**
 * Shows a command line, with a button that copies it.
 * @param {string} name
 * @param {string} purpose
 * @param {string} line
 */
export function commandBox(name, purpose, line) {
  const code = make("code", name, line);
  const copy = button(`copy-${name}`, "Copy", async () => {
    getSelection()?.selectAllChildren(code);
    await navigator.clipboard.writeText(line);
    copy.textContent = "Copied";
  });
  return make("div", "command", make("span", "", purpose), code, copy);
}

/** @param {number} number */
export const brief = (number) => String(Math.abs(number) >= 1000 ? Math.round(number) : Number(number.toPrecision(4)));

/**
 * @param {number} count
 * @param {string} noun
 */
export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/**
 * Tells whether a key is meant for a field, or for the browser.
 * @param {KeyboardEvent} event
 */
export const isTaken = (event) =>
  event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
