import { button, commandBox, fill, input, make, plural } from "./dom.js";
import { saveCSV } from "./files.js";
/** @import { Study } from "./study.js" */

const CORRECTIONS_FILE = "corrections.csv";

/**
 * Makes the field that moves rows to a group, by its name.
 * @param {Study} study
 * @param {number[]} rows
 */
function moveField(study, rows) {
  const field = input({ name: "move", placeholder: "a group, old or new" });
  field.setAttribute("list", `groups-${study.data.key}`);
  const move = () => study.groups.move(rows, field.value.trim());
  field.onkeydown = (event) => event.key === "Enter" ? move() : undefined;
  const isMoved = rows.some((row) => study.corrections.edits.moves.has(row));
  return make("span", "part", make("label", "", "Move to", field), button("do-move", "Move", move), isMoved && button("unmove", "Move back", () => study.groups.move(rows, "")));
}

/**
 * Makes the controls that mark or move some rows together.
 * @param {Study} study
 * @param {number[]} rows
 */
export function bulkControls(study, rows) {
  const marks = ["good", "bad"].map((verdict) => button(verdict, `Mark ${rows.length > 1 ? "all " : ""}${verdict}`, () => study.mark(rows, verdict), {
    ariaPressed: String(rows.every((row) => study.markOf(row) === verdict)),
  }));
  return make("span", "part corrects", ...marks, study.canMove && moveField(study, rows));
}

/**
 * Shows the command that keeps a setting of the page, and the others that the reader has changed.
 * @param {Study} study
 * @param {string} name
 * @param {Record<string, number>} setting
 */
export function keepBox(study, name, setting = {}) {
  const line = study.command({ ...study.settings(), ...setting });
  return line && commandBox(name, study.corrections.count ? "To keep it, uncorrected" : "To keep it", line);
}

/**
 * Lays out corrections.csv. A picture is named by its full path, so the file can be saved anywhere.
 * @param {Study} study
 * @param {boolean} withRest whether to list the samples that are neither checked nor in a named group
 */
function correctionRows(study, withRest) {
  const { matrix } = study.data;
  const rows = study.rows.flatMap((row) => {
    const verdict = study.verdict(row);
    const [group, isChecked] = [study.groups.all.get(study.group(row)), study.markOf(row)];
    if (!verdict || !(withRest || isChecked || group?.isNamed)) return [];
    // A run does not keep to a label such as "Group 2", so a merge needs another.
    const label = group && group.keys.length > 1 ? group.name.replace(/^Group \d+$/, "$& (merged)") : study.group(row);
    const cells = [study.file(row) || study.name(row), label, verdict, isChecked ? "yes" : "no"];
    return [matrix ? [...cells, matrix] : cells];
  });
  return [matrix ? ["sample", "label", "verdict", "checked", "matrix"] : ["path", "label", "verdict", "checked"], ...rows];
}

/**
 * Makes the part that counts the corrections, exports them, and gives the commands that learn from them.
 * @param {Study} study
 */
export function correctionsPanel(study) {
  const { corrections } = study;
  const { commands, directory } = study.data;
  const withRest = input({ name: "with-rest", type: "checkbox", checked: true });
  const [count, again, groups] = [make("output", "corrected"), make("div"), make("datalist", { id: `groups-${study.data.key}` })];
  const next = make("details", "next",
    make("summary", "", "Run again with these corrections"),
    make("label", "", withRest, "Export the other samples too, as they stand now"),
    make("p", "aside", `Run this in ${directory}. Move ${CORRECTIONS_FILE} there, or give its path.`), again,
    commands.known && study.canMove && commandBox("known", "Name new samples", study.command({ known: CORRECTIONS_FILE })),
    commands.good && commandBox("good", "Flag new samples", study.command({ good: CORRECTIONS_FILE })));
  const undo = button("undo", "Undo", () => corrections.undo());
  const clear = button("clear-corrections", "Clear", () => corrections.count > 0 && confirm(`Clear ${plural(corrections.count, "correction")}?`) && corrections.clear());
  const save = button("export-corrections", `Export ${CORRECTIONS_FILE}`, () => {
    saveCSV(CORRECTIONS_FILE, correctionRows(study, withRest.checked));
    next.open = true;
  }, { className: "export" });
  const earlier = study.rows.filter((row) => study.wasChecked(row)).length;

  study.watch(() => {
    const { names, moves, marks } = corrections.edits;
    const parts = [names.size > 0 && `${plural(names.size, "group")} named`, moves.size > 0 && `${moves.size} moved`, marks.size > 0 && `${marks.size} marked`,
      earlier > 0 && `${earlier} checked before this run`];
    const hint = study.canMove ? "None yet. Type a group's name, or open a sample to move or mark it." : "None yet. Open a sample to mark it good or bad.";
    fill(count, make("b", "", "Corrections"), " ", parts.filter(Boolean).join(" · ") || hint,
      !corrections.isKept && make("strong", "", " This browser cannot keep them: export them before you leave."));
    fill(groups, ...study.groups.choices().map(([, name]) => new Option(name)));
    fill(again, commands.corrections && commandBox("again", "This run again", study.command({ ...study.settings(), corrections: CORRECTIONS_FILE })));
    undo.ariaDisabled = String(!corrections.earlier.length);
    clear.ariaDisabled = String(!corrections.count);
  });
  return make("div", "corrections", make("div", "controls", count, undo, clear, save), next, groups);
}
