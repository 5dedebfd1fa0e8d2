// The manifest editor. Nothing changes until Apply, and each note points at its line.

import { bootChanges, getUntilAnswered, request } from "../lib/api.js";
import { h, render } from "../lib/dom.js";
import { pickerView, stopRenaming } from "./draft-picker.js";
import { addExample, addLabFile, choose, edit, exists, FIRST_EXAMPLE, open, text } from "../state/drafts.js";
import { keepingFocus } from "../lib/focus.js";
import { icon } from "../lib/icons.js";
import { sortBy } from "../lib/lists.js";
import { revealLine, selectLine, sheetView } from "./sheet.js";
import { followLines } from "../lib/typing.js";
import { show, view } from "../state/view.js";

// Notes are listed in this order, so that no success can hide an error.
const TONES = { error: "bad", warning: "warn", applied: "good" };
let root;
let notes = [];
let applying = false;
// Counts the texts that were opened. Each gets a new text area, and so an undo history of its own.
let opened = 0;

export async function mountEditor(element) {
  root = element;
  // After a rewind or a restart, what was "created" may not exist.
  bootChanges.addEventListener("boot", () => {
    forgetSuccesses();
    draw();
  });
  draw();
  for (const each of await getUntilAnswered("/dashboard/examples")) addExample(each.name, each.text);
  if (!exists(open.name)) choose(FIRST_EXAMPLE);
  draw();
}

/** Shows a lab's manifest. Nothing is applied, and no draft is lost. */
export function openLabFile(lab, file, manifest) {
  addLabFile(`${lab}/${file}`, manifest);
  switchTo(`${lab}/${file}`);
  show({ tab: "Manifest" });
}

function switchTo(name) {
  stopRenaming();
  choose(name);
  opened++;
  notes = [];
  draw();
  root.querySelector(".sheet").scrollTop = 0;
}

function draw() {
  const button = { onclick: apply, disabled: view.readOnly, "aria-disabled": applying, title: "Ctrl+Enter" };
  keepingFocus(() => render(root,
    h("div.toolbar.row", pickerView(switchTo, draw), h("button.primary", button, "Apply")),
    exists(open.name)
      ? sheetView(text(), { label: "Manifest text", key: opened, oninput, submit: apply, toneAt })
      : h("p.empty", "Loading the examples…"),
    !open.kept && h("p.note.warn", "The browser will not store this text, so a reload would lose it."),
    h("ul.notes.bare", { "aria-live": "polite", "aria-label": "Outcome" }, notes.map(noteView))));
}

function toneAt(number) {
  const levels = notes.filter(({ line }) => line === number).map(({ level }) => level);
  return TONES[["error", "warning"].find((level) => levels.includes(level))];
}

function forgetSuccesses() {
  notes = notes.filter(({ level }) => level !== "applied");
}

function moveNotes(oldText, newText) {
  const follow = followLines(oldText, newText);
  notes = notes.map((note) => ({ ...note, line: note.line && follow(note.line) }));
}

function oninput({ target }) {
  forgetSuccesses();
  moveNotes(text(), target.value);
  edit(target.value);
  draw();
}

function noteView({ level, line, text: words }) {
  const pointer = level !== "applied" && line &&
    [h("button.plain.link", { onclick: () => selectLine(root, line) }, `Line ${line}:`), " "];
  return h("li.note", { class: TONES[level] },
    icon(level === "applied" ? "good" : "bad"),
    h("span", pointer, level === "warning" && "Warning: ", words));
}

async function apply() {
  if (applying || view.readOnly) return;
  const sent = { opened, text: text() };
  applying = true;
  notes = [];
  draw();
  try {
    const headers = { "Content-Type": "application/yaml" };
    const reply = await request("POST", "/dashboard/apply", { body: sent.text, headers });
    notes = sortBy(await reply.json(), ({ level }) => Object.keys(TONES).indexOf(level));
  } catch (error) {
    notes = [{ level: "error", line: null, text: error.message }];
  }
  // The student may have typed on, or opened another text, while we waited.
  if (opened === sent.opened) moveNotes(sent.text, text());
  else notes = notes.map((note) => ({ ...note, line: null }));
  applying = false;
  draw();
  if (notes[0].level !== "applied") revealLine(root, notes[0].line);
}
