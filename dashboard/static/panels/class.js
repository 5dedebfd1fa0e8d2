// Joining a class, what was handed out, and asking for help. The API server calls the board.

import { get, send } from "../lib/api.js";
import { h, render } from "../lib/dom.js";
import { notify, redraw } from "../state/view.js";

const ROUTES = "/dashboard/class";
const BETWEEN_LOOKS = 3000;
const HELP = {
  unsent: "Your request for help is kept, and is sent as soon as the board answers.",
  waiting: "The instructor has your request for help.",
};

let dialog;
// `preview` says what a request for help would send, while the student decides.
const state = { membership: null, preview: null, error: "", busy: false };

/** A student who is in no class sees the button only while it is `offered`. */
export function classButton({ offered }) {
  if (!dialog) mount();
  if (!offered && !state.membership?.joined) return null;
  return h("button", { key: "class", "aria-haspopup": "dialog", onclick: open }, "Class");
}

function mount() {
  dialog = Object.assign(document.createElement("dialog"), { className: "class", ariaLabel: "Class" });
  document.body.append(dialog);
  look();
  // The student may have joined in the terminal meanwhile.
  window.addEventListener("focus", look);
  setInterval(() => state.membership?.joined && look(), BETWEEN_LOOKS);
}

async function open() {
  Object.assign(state, { preview: null, error: "" });
  await look();
  draw();
  dialog.showModal();
}

async function look() {
  const before = state.membership;
  const now = await get(`${ROUTES}/show`).catch(() => null);
  if (!now || state.busy || state.membership !== before) return;
  state.membership = now;
  const [newest] = now.handouts ?? [];
  const isNew = before?.joined && newest && !before.handouts.some((each) => each.version === newest.version);
  if (isNew) notify(`Your instructor has handed out ${newest.name}: see Class.`, "good");
  draw();
}

async function act(action) {
  if (state.busy) return;
  Object.assign(state, { busy: true, error: "" });
  draw();
  await action().catch((error) => (state.error = error.message));
  state.busy = false;
  draw();
}

function tell(verb, form) {
  const given = Object.fromEntries(new FormData(form));
  return act(async () => Object.assign(state, { membership: await send("POST", `${ROUTES}/${verb}`, given), preview: null }));
}

function submits(verb) {
  return (event) => {
    event.preventDefault();
    tell(verb, event.target);
  };
}

function draw() {
  const { membership, preview, error, busy } = state;
  const body = preview ? helpForm(preview) : membership?.joined ? overview(membership) : joinForm();
  render(dialog,
    h("div.stack", { "aria-busy": busy },
      h("h2", preview ? "Ask for help" : "Class"),
      body,
      error && h("p.note.bad", { role: "alert" }, error),
      h("button.class-close.small", { onclick: () => dialog.close() }, "Close")));
  redraw();
}

function joinForm() {
  const field = (label, props) => h("label.stack.tight", label, h("input", { type: "text", required: true, ...props }));
  return h("form.stack", { key: "join", onsubmit: submits("join") },
    field("The address from your instructor", { name: "address", placeholder: "http://192.168.1.20:8070/join/abcd-2345", spellcheck: "false" }),
    field("Your name", { name: "student", autocomplete: "name" }),
    h("p.small-print",
      "The instructor will see your name, your results and predictions, the task that you are on and your last failing check. ",
      "Your cluster is sent only when you ask for help."),
    h("div.row", h("button.primary", "Join")));
}

function overview({ student, board, problem, help, handouts }) {
  const ask = () => act(async () => (state.preview = await get(`${ROUTES}/preview`)));
  return [
    h("p", "You are in the class at ", h("code", board), ", as ", h("bdi", h("strong", student)), "."),
    problem && h("p.note.warn", { key: "problem" }, `Not up to date: ${problem}. Your work is kept here.`),
    help && h("p.note", { key: "help", role: "status" }, HELP[help]),
    h("h3", "Handed out"),
    handouts.length ? h("ul.bare.stack.tight", handouts.map(handout)) : h("p.muted", "Nothing yet."),
    h("div.row",
      h("button.primary", { onclick: ask }, "Ask for help…"),
      h("button.danger.push", { onclick: () => tell("leave") }, "Leave the class")),
  ];
}

function handout({ kind, name, path }) {
  const how = kind === "cluster"
    ? ["A saved cluster (", h("a", { href: `${ROUTES}/handouts/${name}`, download: `${name}.json` }, "download"), "). End yours, then run ", h("code", `miniplane up --from "${path}"`)]
    : ["A lab. Start it under Labs, or with ", h("code", `miniplane lab start ${name}`)];
  return h("li", { key: `${kind} ${name}` }, h("strong", name), h("p.small-print", how));
}

function helpForm({ sent, left_out: leftOut }) {
  const list = (title, sentences) => h("section.stack.tight", h("h3", title), h("ul", sentences.map((each) => h("li", each))));
  return h("form.stack", { key: "ask", onsubmit: submits("ask") },
    h("label.stack.tight", "What are you stuck on?", h("input", { type: "text", name: "message", maxlength: 500 })),
    list("This is sent", sent),
    list("This is left out", leftOut),
    h("div.row",
      h("button.primary", "Send"),
      h("button", { type: "button", onclick: () => act(async () => (state.preview = null)) }, "Cancel")));
}
