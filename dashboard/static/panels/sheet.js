// A text area for YAML, with line numbers. The manifest editor and the inspector each have one.

import { h } from "../lib/dom.js";
import { indentAfter } from "../lib/typing.js";

/**
 * `toneAt` colours a line by its number, and Ctrl+Enter calls `submit`.
 * The lines under the text area wrap as it does, which puts each number and mark in its place.
 */
export function sheetView(text, { label, key, oninput, submit, toneAt }) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    if (event.ctrlKey || event.metaKey) submit();
    else startLine(event);
  };
  const lines = text.split("\n").map((line, index) => h("li", { class: toneAt(index + 1) }, line));
  return h("div.sheet", h("div.paper",
    h("ol.lines", { "aria-hidden": true }, lines),
    h("textarea", {
      key, "aria-label": label, value: text, oninput, onkeydown,
      spellcheck: "false", autocapitalize: "off", autocomplete: "off", autocorrect: "off",
    })));
}

function startLine(event) {
  const area = event.target;
  const above = area.value.slice(0, area.selectionStart).split("\n");
  // Only execCommand changes a text area in a way that Ctrl+Z can undo.
  if (!document.execCommand("insertText", false, `\n${indentAfter(above.at(-1))}`)) return;
  event.preventDefault();
  area.previousSibling.children[above.length].scrollIntoView({ block: "nearest", inline: "start" });
}

/** Scrolls the sheet that is in `panel` to this line. */
export function revealLine(panel, number) {
  const sheet = panel.querySelector(".sheet");
  const line = sheet?.querySelector(".lines").children[number - 1];
  if (line) sheet.scrollTo(0, line.offsetTop - sheet.clientHeight / 2);
}

export function selectLine(panel, number) {
  const area = panel.querySelector("textarea");
  const end = area.value.split("\n").slice(0, number).join("\n").length;
  area.setSelectionRange(area.value.lastIndexOf("\n", end - 1) + 1, end);
  area.focus({ preventScroll: true });
  revealLine(panel, number);
}
