// All about the selected object: its facts and links, why it is as it is, its YAML, and Delete.

import { remove } from "../state/actions.js";
import { get, ROUTES, withQuery } from "../lib/api.js";
import { cluster } from "../state/cluster.js";
import { commandView } from "./container-command.js";
import { filesView } from "./container-files.js";
import { logView } from "./container-log.js";
import { canBeForced, ifDeleted } from "../text/deletion.js";
import { h } from "../lib/dom.js";
import { eventView, latestView, newestFirst } from "./events.js";
import { isWorkload } from "../state/ownership.js";
import { linksView } from "./links.js";
import { eventsOf, nameOf } from "../state/objects.js";
import { oneAtATime, sleep } from "../lib/pace.js";
import { withCode } from "./parts.js";
import { facts, podFacts, schedulingView } from "./pod-facts.js";
import { requestView } from "./request.js";
import { redraw, show, view } from "../state/view.js";
import { actorOf, deedOf, reasonOf } from "../text/writes.js";
import { yamlView } from "./yaml.js";

const PARTS = { Facts: factsView, YAML: yamlView };
const PARTS_OF_A_POD = { Facts: factsView, Log: logView, Files: filesView, Command: commandView, YAML: yamlView };

export function inspectorView() {
  const { kind, metadata, resource } = view.selected;
  const object = cluster[resource.collection]?.get(metadata.uid);
  const parts = resource.collection === "pods" ? PARTS_OF_A_POD : PARTS;
  const part = object && view.part in parts ? view.part : "Facts";
  const choice = (name) => h("button.small", { key: name, "aria-pressed": name === part, onclick: () => show({ part: name }) }, name);
  return [
    h("div.subject",
      h("h3", h("span.kind", kind), " ", nameOf(metadata)),
      object && h("div.parts", Object.keys(parts).map(choice))),
    // Another kind starts at its top. Two objects of one kind are compared at the same place.
    h("div.body.stack", { key: `${kind} ${part}` }, parts[part](object)),
    object && part === "Facts" && resource.verbs.includes("delete") && deleteView(object),
  ];
}

/** `object` is missing if the selected one does not exist at this point in time. */
function factsView(object) {
  const collection = object?.resource.collection;
  const { chain = [], advice, stopped } = explanation(object);
  const events = eventsOf(view.selected);
  return [
    stopped && h("p.advice.note.warn", { key: "stopped" }, withCode(stopped)),
    advice && h("p.advice.note", withCode(advice)),
    ["services", "ingresses"].includes(collection) && requestView(object),
    !object ? goneView(view.selected) : collection === "pods" ? podFacts(object, events, linksView(object)) : objectFacts(object, events),
    collection === "pods" && schedulingView(object),
    chain.length > 0 && section("Why", h("ol.chain", chain.map(linkView))),
    events.length > 0 && section("Events", h("ol.bare", newestFirst(events).map(eventView))),
  ];
}

// The server's last answer to `why`, and what the cluster was like when we asked.
let explained = {};
let asked = "";

function explanation(object) {
  const { metadata: { uid }, resource } = view.selected;
  // The answer for a Service or a workload depends on other objects too.
  const others = (resource.collection === "services" || isWorkload({ resource })) && cluster.writes.at(-1)?.version;
  const state = `${uid} ${object?.metadata.resourceVersion} ${others} ${cluster.simulation.stopped}`;
  if (asked !== state) {
    asked = state;
    askWhy();
  }
  return explained.uid === uid ? explained : {};
}

const askWhy = oneAtATime(async () => {
  const { resource: { kind, group }, metadata: { uid, name, namespace = "" } } = view.selected;
  const why = await get(withQuery(`${ROUTES}/why`, { kind, group, name, namespace })).catch(() => null);
  // We asked by name, and another object may have that name by now.
  explained = why && (!why.chain.length || why.chain.some((write) => write.uid === uid)) ? { ...why, uid } : {};
  redraw();
  await sleep(view.readOnly ? 1000 : 200);
});

/** The columns that `kubectl get -o wide` prints, and what is wrong with the object, if it says. */
function objectFacts(object, events) {
  const { resource, cells, metadata, data = {} } = object;
  const columns = Object.entries(cells).filter(([name, value]) =>
    !["Name", "Age"].includes(name) && !["<none>", "<unknown>", "<unset>", "", null].includes(value));
  const conditions = Array.isArray(object.status?.conditions) ? object.status.conditions : [];
  const troubles = conditions.filter((each) => each?.message && each.status && each.status === TROUBLE[each.type]);
  const entry = ([key, text]) => h("div", { key }, h("h3", key), h("pre.output", { tabindex: 0 }, text));
  return [
    troubles.map(({ type, status, message }) => h("p.note.bad", `${type} is ${status}: ${message}`)),
    resource.collection === "persistentvolumeclaims" && cells.Status === "Pending" && latestView(events),
    linksView(object),
    facts([
      ...columns.map(([name, value]) => [name, String(value)]),
      ...(resource.collection === "secrets" ? [["Keys", Object.keys(data).join(", ")]] : []),
      ["UID", h("code", metadata.uid)],
    ]),
    resource.collection === "configmaps" && Object.entries(data).map(entry),
  ];
}

// The value of each of these conditions that means trouble.
const TROUBLE = {
  Ready: "False", Available: "False", Progressing: "False",
  AbleToScale: "False", ScalingActive: "False", ReplicaFailure: "True", Failed: "True",
};

function goneView({ kind, metadata }) {
  return [
    h("p.note.quiet", `This ${kind} does not exist at this point in time.`),
    facts([["UID", h("code", metadata.uid)]]),
  ];
}

function section(title, content) {
  return h("details", { key: title }, h("summary", title), content);
}

function linkView(write) {
  return h("li", { key: write.version },
    h("p", h("b", actorOf(write)), " ", deedOf(write)),
    h("p.small-print", [`${write.tick} s`, reasonOf(write)].filter(Boolean).join(" · ")));
}

// Deleting one of these takes much else with it, so it needs a second click.
const ASK_FIRST = ["nodes", "namespaces", "customresourcedefinitions"];
let confirming = "";

function deleteView(object) {
  const leaving = Boolean(object.metadata.deletionTimestamp);
  const disabled = view.readOnly;
  const force = { disabled, onclick: () => remove(object, { gracePeriodSeconds: 0 }) };
  const isConfirming = confirming === object.metadata.uid;
  const ask = (uid) => {
    confirming = uid;
    redraw();
  };
  const onclick = ({ detail }) => {
    // `detail` counts the clicks, so a double click is one deletion, and confirms nothing.
    if (leaving || detail > 1) return;
    if (!isConfirming && ASK_FIRST.includes(object.resource.collection)) return ask(object.metadata.uid);
    ask("");
    remove(object);
  };
  const onkeydown = (event) => {
    if (event.key !== "Escape" || !isConfirming) return;
    event.preventDefault();
    ask("");
  };
  const button = { disabled, "aria-disabled": leaving, onclick, onkeydown, onblur: () => isConfirming && ask("") };
  return h("div.footer.row",
    h("p.fate", ifDeleted(object), " ",
      canBeForced(object) && h("button.plain.link", force, "Force it now")),
    h("button.danger", button, isConfirming ? "Really delete" : "Delete"));
}
