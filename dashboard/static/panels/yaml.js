// In the inspector: an object's YAML, to read or to edit. Its counterpart is `kubectl edit`.

import { pathOf, request } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { oneAtATime, sleep } from "../lib/pace.js";
import { revealLine, sheetView } from "./sheet.js";
import { followLines } from "../lib/typing.js";
import { notify, redraw, show, view } from "../state/view.js";

// Other parts of an object can have the same keys as its `metadata`, such as a ConfigMap's data.
const METADATA = /^metadata:.*\n(?:(?:[ #].*)?\n)*/m;
// This block is long, and kubectl hides it too.
const MANAGED_FIELDS = /^ {2}managedFields:\n( {2}[- ].*\n)*/m;
const VERSION = /^( {2}resourceVersion: ).*$/m;

function replaceInMetadata(text, pattern, replacement) {
  return text.replace(METADATA, (metadata) => metadata.replace(pattern, replacement));
}

let wanted;
let fetched = {};
// By UID, so that looking at another object loses no text. Each has `text` and `base`,
// and after a refusal a `problem` and perhaps its `line`.
const edits = new Map();

export function yamlView(object) {
  const { uid } = object.metadata;
  if (edits.has(uid)) return editView(object, edits.get(uid));
  if (wanted !== object) {
    wanted = object;
    fetchYaml();
  }
  const isFetched = fetched.base?.metadata.uid === uid;
  const onclick = () => {
    edits.set(uid, { ...fetched });
    show({});
    const area = document.querySelector("#inspector textarea");
    area.setSelectionRange(0, 0);
    area.focus();
  };
  const disabled = view.readOnly || !isFetched || !object.resource.verbs.includes("update");
  return [
    h("pre.yaml.output", { tabindex: 0 }, isFetched && fetched.text),
    h("div.row", h("button.small", { disabled, onclick }, "Edit")),
  ];
}

const fetchYaml = oneAtATime(async () => {
  const base = wanted;
  // This fails if the object has just gone, and then a watch event is on its way.
  const reply = await request("GET", pathOf(base), { headers: { Accept: "application/yaml" } }).catch(() => null);
  if (reply) fetched = { base, text: replaceInMetadata(await reply.text(), MANAGED_FIELDS, "") };
  redraw();
  await sleep(50);
});

function editView(object, edit) {
  const oninput = ({ target }) => {
    edit.line &&= followLines(edit.text, target.value)(edit.line);
    edit.text = target.value;
    show({});
  };
  const close = () => {
    const hadFocus = document.activeElement.closest("#inspector");
    edits.delete(object.metadata.uid);
    show({});
    // Save and Discard have just left the page, so the focus needs a new place.
    if (hadFocus) document.querySelector("#inspector .yaml")?.focus();
  };
  const refused = ({ message }) => {
    // The server names a line only if the text is not YAML.
    const [, line, problem = message] = /^the body cannot be read: body, line (\d+): (.*)/s.exec(message) ?? [];
    Object.assign(edit, { problem, line: Number(line) });
    show({});
    revealLine(document.getElementById("inspector"), edit.line);
  };
  const submit = () => save(object, edit).then(close, refused);
  const toneAt = (number) => number === edit.line && "bad";
  return [
    sheetView(edit.text, { label: "YAML", key: object.metadata.uid, oninput, submit, toneAt }),
    edit.problem && h("p.problem.note.bad", { "aria-live": "polite" }, edit.line > 0 && `Line ${edit.line}: `, edit.problem),
    h("div.row",
      h("button.small.primary", { key: "save", onclick: submit, title: "Ctrl+Enter" }, "Save"),
      h("button.small", { onclick: close }, "Discard")),
  ];
}

/** A controller may have written the status meanwhile. That is no reason to refuse the edit. */
async function save(object, { text, base }) {
  if (desiredState(object) !== desiredState(base)) {
    throw new Error("The object has changed since you began. Copy what you need, discard this text, and edit again.");
  }
  const body = replaceInMetadata(text, VERSION, `$1'${object.metadata.resourceVersion}'`);
  const reply = await request("PUT", pathOf(object), { body, headers: { "Content-Type": "application/yaml" } });
  const warning = reply.headers.get("Warning")?.replaceAll("299 - ", "");
  notify(warning ? `Saved, with a warning: ${warning}` : `${object.kind} ${object.metadata.name} is saved.`, warning ? "warn" : "quiet");
}

function desiredState(object) {
  const status = object.resource.subresources.includes("status") ? null : object.status;
  return JSON.stringify({ ...object, status, cells: null, metadata: { ...object.metadata, resourceVersion: null } });
}
