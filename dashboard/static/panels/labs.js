// The course in the page. The server grades and keeps progress; this only shows what it says.

import { get, send, withQuery } from "../lib/api.js";
import { h, render } from "../lib/dom.js";
import { oneAtATime } from "../lib/pace.js";
import { cluster, readHistory } from "../state/cluster.js";
import { openLabFile } from "./editor.js";

const ROUTES = "/dashboard/labs";
const MANIFEST = /\.(ya?ml|json)$/;
const MARKS = { passed: "✓", started: "◐", new: "○" };
// The controls that are hard to find, for the commands that a task shows.
const IN_THE_PAGE = [
  [/miniplane exec /, "For `exec`, choose the Pod and then Command, and type what follows the `--`."],
  [/miniplane logs /, "For `logs`, choose the Pod and then Log."],
  [/miniplane (request|traffic) http/, "For `request` and `traffic`, open Services and choose one."],
];

let root;
// `lab` is the open lab, or null for the list. `notice` is what the last click led to.
const state = { overview: null, lab: null, notice: null, error: "", busy: false };
// The entry of history that the panel last saw as the present, and when the lab's time runs out.
let seen = {};
let deadline = 0;

export function mountLabs(element) {
  root = element;
  act(async () => {
    await showList();
    if (state.overview.current) await open(state.overview.current);
  });
  // The student may have answered or started a lab in the terminal meanwhile.
  window.addEventListener("focus", refresh);
  document.addEventListener("cluster-changed", followCluster);
  setInterval(() => state.lab?.minutes && draw(), 1000);
}

/** A rewind, a reset or another lab can undo what the last check found, or the lab's whole cluster. */
function followCluster() {
  const { present, entries } = cluster.history;
  const [before, now] = [seen, entries.find(({ id }) => id === present) ?? {}];
  if (before.id === now.id && before.time === now.time) return;
  seen = now;
  if (state.busy || (before.type === "run" && now.type === "run" && now.id > before.id)) return;
  const isKept = before.type === "run" || entries.some(({ id }) => id === before.id);
  if (now.id < before.id || !isKept) state.notice = null;
  refresh();
}

async function act(action, focus) {
  if (state.busy) return;
  Object.assign(state, { busy: true, error: "" });
  draw();
  try {
    await action();
  } catch (error) {
    state.error = error.message;
  }
  state.busy = false;
  draw();
  const target = root.querySelector(state.error ? ".lab-error" : focus);
  target?.focus({ preventScroll: true });
  target?.scrollIntoView({ block: target.matches("h2, h3, .lab-latest") ? "start" : "nearest" });
}

const refresh = oneAtATime(async () => {
  const { lab } = state;
  const path = lab ? withQuery(`${ROUTES}/show`, { name: lab.name }) : `${ROUTES}/overview`;
  const fresh = await get(path).catch(() => null);
  if (!fresh || state.busy || state.lab !== lab) return;
  if (lab) setLab(fresh, fresh.obstacle ? null : state.notice);
  else state.overview = fresh;
  draw();
});

function setLab(lab, notice) {
  Object.assign(state, { lab, notice });
  deadline = performance.now() + lab.seconds_left * 1000;
}

async function showList() {
  Object.assign(state, { overview: await get(`${ROUTES}/overview`), lab: null, notice: null });
}

async function open(name) {
  setLab(await get(withQuery(`${ROUTES}/show`, { name })), null);
}

function tell(verb, focus, given = {}) {
  return act(async () => {
    const lab = await send("POST", `${ROUTES}/${verb}`, { name: state.lab.name, ...given });
    // What the server did for this click must not look like a later change.
    await readHistory();
    followCluster();
    setLab(lab, { verb, ...lab });
    // The editor may hold an example that looks just like this lab's file.
    const first = verb === "start" && Object.keys(lab.files).find((name) => MANIFEST.test(name));
    if (first) openLabFile(lab.name, first, lab.files[first]);
  }, focus);
}

function draw() {
  const error = state.error && h("p.lab-error.note.bad", { role: "alert", tabindex: -1 }, inline(state.error));
  const body = state.lab ? lesson(state.lab) : state.overview && list(state.overview);
  render(root, h("div.lab.stack", { "aria-busy": state.busy }, body, error));
}

function list({ labs }) {
  const parts = [...new Set(labs.map((lab) => lab.part))];
  const passed = labs.filter((lab) => lab.state === "passed").length;
  return [
    heading("h2", "lab-title", `The course: ${passed} of ${labs.length} passed`),
    parts.map((part) =>
      h("section.stack.tight", { key: part },
        h("h3", part),
        h("ul.bare", labs.filter((lab) => lab.part === part).map(entry)))),
    h("form.lab-export.stack.tight", { onsubmit: download },
      h("label", { for: "lab-student" }, "Export your results, as"),
      h("div.row",
        h("input", { id: "lab-student", name: "student", type: "text", required: true, placeholder: "your name" }),
        h("button", "Export"))),
    h("p.small-print", "The questions are model-written practice that no educator has reviewed. Results are self-reported."),
  ];
}

function entry(lab) {
  return h("li", { key: lab.name },
    h("button.lab-entry.plain", { onclick: () => act(() => open(lab.name), ".lab-title") },
      h(`span.lab-mark.lab-${lab.state}`, { role: "img", "aria-label": lab.state }, MARKS[lab.state]),
      h("span", lab.title, " ", h("code.lab-name", lab.name))));
}

function download(event) {
  event.preventDefault();
  const student = new FormData(event.target).get("student");
  save(`${student}.json`, withQuery(`${ROUTES}/report`, { student }));
}

function save(name, href) {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

function lesson(lab) {
  const started = lab.state !== "new";
  return [
    h("button.lab-back.plain.link", { onclick: () => act(showList, ".lab-title") }, "← All labs"),
    heading("h2", "lab-title", lab.title),
    standing(lab),
    prose(lab.intro),
    started && files(lab),
    started && Object.keys(lab.files).some((name) => MANIFEST.test(name)) && h("p.small-print",
      "A file opens as the lab gave it. Your edited copy is in the editor’s menu, and its name begins with my-."),
    state.notice?.verb === "start" && !lab.checkpoint && h("p.lab-started.note",
      "The cluster now holds this lab and nothing else; one step back on the timeline undoes that. ",
      "The clock is paused: Step moves it one second, and Run lets it go."),
    (lab.checkpoint || lab.state !== "passed") && answers(lab),
    lab.question && question(lab),
    lab.tasks.length > 0 && !lab.obstacle && tasks(lab),
    lab.attempt_points !== null && total(lab),
    !lab.checkpoint && lab.state === "passed" && answers(lab),
    lab.explanation && debrief(lab),
    lab.obstacle && lab.state === "passed" && review(lab),
    footer(lab, started),
  ];
}

/** Where the lab stands, whatever the last click was. */
function standing(lab) {
  const passed = lab.state === "passed";
  const best = lab.checkpoint && lab.points !== null && ` Your best score is ${lab.points} of ${lab.out_of}.`;
  return h("div.lab-standing.stack.tight",
    passed && h("p.note.good", `✓ You passed this on ${new Date(lab.passed_at).toLocaleDateString()}.`, best),
    !passed && best && h("p.note", "Not passed yet.", best),
    !passed && lab.obstacle && h("p.note.warn", h("span", inline(lab.obstacle.page))),
    lab.minutes && !lab.obstacle && !passed && h("p.note", { role: "timer" }, timeLeft(lab)));
}

function timeLeft({ minutes, seconds_left: given }) {
  if (given === null) return `Time limit: ${minutes} min from the start.`;
  const left = Math.max(Math.ceil((deadline - performance.now()) / 1000), 0);
  if (!left) return "The time is up. Press Start again for another try.";
  return `Time left: ${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
}

function review(lab) {
  if (lab.solution.length) return solution(lab);
  return h("div.row", h("button", { onclick: () => tell("solution", ".lab-solution") }, "Solution"));
}

function footer(lab, started) {
  const finished = lab.checkpoint ? lab.attempt_points !== null : lab.state === "passed";
  const start = () => tell("start", lab.checkpoint ? ".lab-ask" : ".lab-title");
  return h("div.lab-footer.stack.tight",
    h("div.row",
      finished && lab.state === "passed" && lab.next && h("button.primary", { key: "next", onclick: () => act(() => open(lab.next), ".lab-title") }, "Next lab"),
      !started && h("button.primary", { key: "start", onclick: start }, "Start"),
      started && (finished || !lab.checkpoint) && h(lab.checkpoint && lab.state !== "passed" ? "button.primary" : "button", { key: "start", onclick: start }, "Start again")),
    !lab.checkpoint && h("p.small-print", "Starting replaces the cluster’s contents. Rewinding undoes it."));
}

function files(lab) {
  return Object.entries(lab.files).map(([name, text]) =>
    h("div.lab-file.row", { key: name },
      h("code", name),
      MANIFEST.test(name)
        ? h("button.small.push", { "aria-label": `Open in editor: ${name}`, onclick: () => openLabFile(lab.name, name, text) }, "Open in editor")
        : h("button.small.push", { "aria-label": `Download ${name}`, onclick: () => save(name, URL.createObjectURL(new Blob([text]))) }, "Download")));
}

function question(lab) {
  const { ask, number, points } = lab.question;
  const place = `${number} of ${lab.questions}`;
  const onsubmit = (event) => {
    event.preventDefault();
    const answer = new FormData(event.target).getAll("answer").join(" ");
    tell("answer", lab.checkpoint ? ".lab-latest" : ".lab-ask, .lab-tasks", { answer, ask });
  };
  return h("form.lab-card.stack", { key: ask, onsubmit },
    heading("h3", "lab-ask", lab.checkpoint ? `Question ${place}, for ${points} point${points > 1 ? "s" : ""}` : `Prediction ${place}`),
    prose(ask),
    inputs(lab.question),
    h("button.primary", "Commit to this answer"),
    h("p.small-print", "You cannot change it afterwards."));
}

function inputs({ form, choices, items }) {
  const letter = (index) => String.fromCharCode(97 + index);
  if (form === "number") {
    return h("input", { name: "answer", type: "number", step: "any", required: true, "aria-label": "Your answer" });
  }
  if (form === "choose") {
    return choices.map((choice, index) =>
      h("label.lab-choice", h("input", { name: "answer", type: "radio", value: letter(index), required: true }), h("span", inline(choice))));
  }
  // The panel is too narrow for a long choice in a menu, so the menus hold letters.
  const options = choices.map((_, index) => h("option", letter(index)));
  const rows = form === "match" ? items : choices.map((_, index) => (index ? "Then" : "First"));
  return [
    h("ol.lab-letters", choices.map((choice) => h("li", inline(choice)))),
    rows.map((row) =>
      h("label.lab-pair", h("span", inline(row)), h("select", { name: "answer", required: true }, h("option"), options))),
  ];
}

function answers(lab) {
  return lab.answers.map((answer, index) => answered(answer, index === lab.answers.length - 1));
}

function answered({ ask, given, late, marks }, latest) {
  const right = marks && marks.points === marks.out_of;
  const verdict = right ? "✓ Right" : marks?.points ? "◐ Partly right" : "✗ Not so";
  const lines = (words) => words.map((line) => h("p.lab-said", inline(line)));
  return h(`div.lab-card.stack.tight${latest ? ".lab-latest" : ""}`, { key: `answer ${ask}`, tabindex: -1 },
    h("div.muted.stack.tight", prose(ask)),
    h(`strong${marks ? (right ? ".lab-passed" : ".lab-wrong") : ""}`, marks ? `${verdict}. You said:` : "You predicted:"),
    lines(given),
    late && h("p.small-print", "Recorded as late: you had already changed the cluster."),
    marks && !right && [h("strong", "It is:"), lines(marks.key)],
    marks?.explanation && prose(marks.explanation));
}

function tasks(lab) {
  const { verb, passed, failure, hinted } = state.notice ?? {};
  const done = (number) => passed || number < (failure ?? hinted)?.task;
  return [
    heading("h3", "lab-tasks", "Tasks"),
    h("p.small-print", lab.needs_terminal
      ? "This lab needs a terminal. Watch the result here."
      : "Type the commands in a terminal. Where this page has a control for the same thing, either counts."),
    !lab.needs_terminal && IN_THE_PAGE.filter(([command]) => lab.tasks.some((task) => command.test(task.do)))
      .map(([, where]) => h("p.small-print", inline(where))),
    lab.tasks.map((task, index) =>
      h("section.lab-task.stack.tight", { key: index },
        h(`h4${done(index + 1) ? ".lab-passed" : ""}`, `Task ${index + 1}`, done(index + 1) && " ✓ done at the last check"),
        prose(task.do),
        task.hints.map((hint, place) => {
          const fresh = hinted?.task === index + 1 && place === task.hints.length - 1;
          const of = fresh ? ` of ${hinted.of}` : "";
          return h(`div.lab-hint.note.stack.tight${fresh ? ".lab-outcome" : ""}`, { tabindex: -1 }, h("strong", `Hint ${place + 1}${of}`), prose(hint));
        }))),
    h("div.lab-buttons.row",
      h("button.primary", { onclick: () => tell("check", ".lab-outcome") }, "Check"),
      h("button", { onclick: () => tell("hint", ".lab-outcome") }, "Hint"),
      h("button", { title: lab.state === "passed" ? null : "Your report will say that you looked", onclick: () => tell("solution", ".lab-solution") }, "Solution")),
    failure && outcome("warn", `Task ${failure.task} is not done yet.`,
      h("p", inline(`Looked for: ${failure.that}`)), prose(failure.saw), table(failure),
      h("p.small-print", "A paused cluster changes only when you step.")),
    verb === "hint" && !hinted && outcome("good", "You need no hint: press Check."),
    hinted?.of === 0 && outcome("warn", `Task ${hinted.task} has no hints.`),
    verb === "check" && !passed && !failure && outcome("warn", "Every task is done, but too late to pass."),
    lab.solution.length > 0 && solution(lab),
    passed && heading("h3", "lab-outcome.note.good", "✓ Passed"),
  ];
}

function solution(lab) {
  return h("section.lab-solution.stack.tight", { tabindex: -1 },
    h("h4", "One way through, from the start"),
    h("ol", lab.solution.map((step) => h("li", inline(step)))));
}

function outcome(tone, title, ...rest) {
  return h(`div.lab-outcome.note.${tone}.stack.tight`, { role: "status", tabindex: -1 }, h("strong", title), rest);
}

function total({ attempt_points: points, out_of: most, target }) {
  const percent = Math.floor((points * 100) / most);
  const verdict = percent >= target ? "✓ Passed" : "Below the target";
  return outcome(percent >= target ? "good" : "warn", `${verdict}: ${points} of ${most} points, ${percent}%.`, `The target is ${target}%.`);
}

function debrief(lab) {
  return h("section.lab-debrief.stack",
    h("h3", "What happened"),
    prose(lab.explanation),
    lab.evidence.map((each) => h("div.lab-card.stack.tight", h("strong", inline(`From your cluster: ${each.that}`)), table(each))));
}

/** The panel is too narrow for columns, so each row is its name, and under it the rest. */
function table({ columns, rows, omitted }) {
  const cell = (text, index) => columns[index] !== "NAME" && h("span", h("span.muted", `${columns[index].toLowerCase()} `), text);
  return [
    h("ul.lab-rows.bare", rows.map((row) => h("li", h("strong", row[columns.indexOf("NAME")]), row.map(cell)))),
    omitted > 0 && h("p.small-print", `and ${omitted} more`),
  ];
}

function heading(tag, name, text) {
  return h(`${tag}.${name}`, { tabindex: -1 }, text);
}

/** Paragraphs are separated by an empty line, and an indented one is commands. */
function prose(text) {
  const paragraphs = text.replaceAll("$SERVER", location.origin).trimEnd().split("\n\n");
  return paragraphs.map((each) => (each.startsWith(" ") ? commands(each) : h("p", inline(each))));
}

function commands(paragraph) {
  const lines = paragraph.split("\n");
  const indent = Math.min(...lines.map((line) => line.search(/\S|$/)));
  return h("pre.lab-code", lines.map((line) => h("span", `${line.slice(indent)}\n`)));
}

function inline(text) {
  return text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));
}
