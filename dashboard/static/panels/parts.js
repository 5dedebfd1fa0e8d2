// Small pieces that several panels show.

import { all } from "../state/cluster.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { once } from "../lib/lists.js";
import { briefly, conditionOf } from "../state/objects.js";
import { isSelected, show, view } from "../state/view.js";

export function status(tone, text) {
  return h("span.status", { class: tone }, icon(tone), text);
}

/** The word is the server's STATUS column. Only its colour and shape are chosen here. */
export function podStatus(pod) {
  return status(toneOf(pod), pod.cells.Status);
}

export const toneOf = once((pod) => {
  const word = pod.cells.Status;
  if (word === "Running") return conditionOf(pod, "Ready")?.status === "True" ? "good" : "warn";
  if (/^(Terminating|Completed|Succeeded)$/.test(word)) return "quiet";
  const waiting = /^(Pending|ContainerCreating|PodInitializing|SchedulingGated|NotReady|Init:\d.*)$/;
  return waiting.test(word) ? "warn" : "bad";
});

/** The requests that a Pod answered in this second, and those that failed at it. */
export function requestCounts({ answered, failed }) {
  return [
    answered > 0 && h("span.requests.good", { key: "answered" }, icon("answer"), answered),
    failed > 0 && h("span.requests.bad", { key: "failed" }, icon("bad"), failed),
  ];
}

/** The server writes a command between backticks. */
export function withCode(text) {
  return text.split("`").map((piece, index) => (index % 2 ? h("code", piece) : piece));
}

export function iconButton(name, label, props) {
  return h("button.small", { "aria-label": label, title: label, ...props }, icon(name));
}

/** A switch or checkbox that moves only when the cluster has: it never shows a request as done. */
export function toggle(selector, checked, onToggle, props) {
  const onclick = (event) => {
    event.preventDefault();
    onToggle(!checked);
  };
  return h(selector, { type: "checkbox", checked, onclick, disabled: view.readOnly, ...props });
}

export function inspect(object) {
  const sameKind = view.selected?.resource.collection === object.resource.collection;
  show({ selected: object, tab: "Inspector", part: sameKind ? view.part : "Facts" });
}

// The button in the picture from which the keyboard came to the inspector.
let opener;

/** After an Apply or a deletion there is no object to go back to, and Step is what comes next. */
export function leaveDesk() {
  if (!document.activeElement.closest("#desk")) return;
  const goesBack = view.tab === "Inspector" && opener?.isConnected;
  (goesBack ? opener : document.querySelector("#clock .step"))?.focus();
}

/** The properties of a button that puts an object in the inspector. */
export function inspects(object) {
  const onclick = ({ currentTarget, detail: clicks }) => {
    const isInDesk = currentTarget.closest("#desk");
    if (!isInDesk) opener = currentTarget;
    inspect(object);
    // A link in the desk has just left the page. And by keyboard, the inspector is many Tabs from the picture.
    if (isInDesk || !clicks) document.querySelector("#tabs [aria-selected='true']").focus();
    document.getElementById("desk").scrollIntoView({ block: "nearest" });
  };
  return { key: object.metadata.uid, "aria-pressed": isSelected(object), onclick };
}

/** A link to an object, as an item of a list. */
export function chip(object) {
  return chipWith(object, null);
}

export function chipWith(object, remark) {
  const { kind, metadata, resource, cells } = object;
  const isPod = resource.collection === "pods";
  const waits = resource.collection === "persistentvolumeclaims" && cells.Status !== "Bound";
  return h("li", { key: metadata.uid },
    h("button.chip", { ...inspects(object), class: isPod && toneOf(object) },
      h("span.kind", kind), " ", briefly({ kind, name: metadata.name }),
      isPod && icon(toneOf(object)), waits && [" ", status("warn", cells.Status)], remark && [" ", remark]));
}

export function namespaceFilter() {
  const names = new Set([...all("namespaces").map(({ metadata }) => metadata.name).sort(), view.namespace]);
  names.delete("");
  const onchange = ({ target }) => show({ namespace: target.value });
  return h("select.namespaces", { "aria-label": "Namespace", value: view.namespace, onchange },
    h("option", { value: "" }, "All namespaces"),
    [...names].map((name) => h("option", { key: name, value: name }, name)));
}

export function resizeButton(id, title) {
  const enlarged = view.enlarged === id;
  const onclick = () => show({ enlarged: enlarged ? "" : id });
  const label = `${enlarged ? "Shrink" : "Enlarge"} ${title}`;
  return iconButton(enlarged ? "close" : "enlarge", label, { class: "resize", onclick });
}

/** The heading of one of the picture's four panels. */
export function heading(id, title, ...extras) {
  return h("div.heading", h("h2", title), extras, resizeButton(id, title));
}

/** An empty panel is not worth enlarging, but one that is large already must be able to shrink. */
export function emptyHeading(id, title, ...extras) {
  return h("div.heading", h("h2", title), extras, view.enlarged === id && resizeButton(id, title));
}

/** A row of tabs, which the arrow keys move through. */
export function tabs(names, chosen, choose) {
  const onkeydown = ({ key, target }) => {
    const row = [...target.parentNode.children];
    const move = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!move) return;
    const other = row.at((row.indexOf(target) + move) % row.length);
    other.click();
    other.focus();
  };
  return names.map((name) => {
    const state = { "aria-selected": name === chosen, tabindex: name === chosen ? 0 : -1 };
    return h("button.tab", { role: "tab", ...state, onkeydown, onclick: () => choose(name) }, name);
  });
}

/** While labs take up room, the two lower panels share one place. */
export function swapTo(lower) {
  const onclick = () => {
    show({ lower });
    document.querySelector(`#${lower} .swap`).focus();
  };
  return h("button.swap.small", { onclick }, `Show ${lower}`);
}

const PAGE = 30;
const lengths = new Map();

/** The first items of a list, and a button that shows more. */
export function someOf(list, items, itemView) {
  const length = lengths.get(list) ?? PAGE;
  const onclick = () => {
    lengths.set(list, length + 2 * PAGE);
    show({});
  };
  const left = items.length - length;
  const more = h("button.plain.link", { onclick }, `Show more (${left} left)`);
  return [items.slice(0, length).map(itemView), left > 0 && h("li.more", more)];
}
