// The inspector's view of a Pod: its state, its containers, and the scheduler's table.

import { all } from "../state/cluster.js";
import { showLog } from "./container-log.js";
import { h } from "../lib/dom.js";
import { latestView } from "./events.js";
import { conditionOf, isFinished, restartsOf, schedulingOf, tickOf } from "../state/objects.js";
import { podStatus, status } from "./parts.js";
import { amount, format, RESOURCES } from "../state/resources.js";

const ONLY_IN_EVENTS = ["Unhealthy", "FailedPostStartHook", "FailedAttachVolume"];

export function facts(pairs) {
  return h("dl.facts", pairs.map(([name, value]) => [h("dt", name), h("dd", value)]));
}

export function podFacts(pod, events, links) {
  const { metadata, spec, status: state = {} } = pod;
  const report = all("podreports").find(({ podUID }) => podUID === metadata.uid);
  const node = all("nodes").find((each) => each.metadata.name === spec.nodeName);
  const silent = node && conditionOf(node, "Ready")?.status === "Unknown";
  const states = [...(state.initContainerStatuses ?? []), ...(state.containerStatuses ?? [])];
  const containers = [...(spec.initContainers ?? []), ...spec.containers, ...(spec.ephemeralContainers ?? [])];
  const named = (list, { name }) => list?.find((each) => each.name === name);
  const tile = (name, value) => h("div", h("dt", name), h("dd", value));
  return [
    h("dl.tiles",
      tile("Status, as kubectl shows it", podStatus(pod)),
      tile("API phase", h("b", state.phase))),
    state.message && h("p.note.bad", state.message),
    states.map(troubleView),
    isHeldUp(pod, states) && latestView(events.filter(({ reason }) => ONLY_IN_EVENTS.includes(reason))),
    facts([
      ["UID", h("code", metadata.uid)],
      ["Node", spec.nodeName ? [spec.nodeName, state.podIP && h("span.muted", ` · Pod IP ${state.podIP}`)] : "none yet"],
      ["Ready", readiness(pod)],
      ["Restarts", restartsOf(pod)],
      ["Last end", lastTermination(pod, states)],
    ]),
    containers.map((each) => containerView(each, named(states, each) ?? named(state.ephemeralContainerStatuses, each),
      silent ? null : named(report?.containers, each))),
    links,
  ];
}

/** It should be Ready and is not, and its status gives no cause. */
function isHeldUp(pod, states) {
  return !pod.metadata.deletionTimestamp && !isFinished(pod) && conditionOf(pod, "Ready")?.status !== "True" && !states.some(troubleView);
}

/** Why a container cannot start. This stands near the top, where it is seen without scrolling. */
function troubleView({ name, state }, index, states) {
  const message = !backOffOf({ state }) && state?.waiting?.message;
  return message && h("p.note.bad", states.length > 1 && `${name}: `, message);
}

/** This message names no cause. The last end and the log do, so it must not push them down. */
function backOffOf({ state } = {}) {
  return state?.waiting?.reason === "CrashLoopBackOff" ? state.waiting : null;
}

/** On a silent node the READY column stays as it was, and only the condition turns False. */
function readiness(pod) {
  const [ready, total] = pod.cells.Ready.split("/");
  const stale = ready === total && conditionOf(pod, "Ready")?.status !== "True";
  return stale ? `${pod.cells.Ready}, but its Ready condition is False` : pod.cells.Ready;
}

function lastTermination(pod, states) {
  const ends = states.flatMap(({ name, state, lastState }) => {
    const end = state?.terminated ?? lastState?.terminated;
    if (!end) return [];
    const when = end.finishedAt ? `, at ${tickOf(end.finishedAt)} s` : "";
    return h("p", states.length > 1 && `${name}: `, `${end.reason}, exit code ${end.exitCode ?? 0}${when}. `,
      h("button.plain.link", { onclick: () => showLog(pod, name, !state?.terminated) }, "Read its log"));
  });
  return ends.length ? ends : "none";
}

/** `use` is null on a silent node, whose last report may be out of date. */
function containerView({ name, image, resources = {} }, state, use = {}) {
  const row = (resource) => h("tr",
    h("th", { scope: "row" }, RESOURCES[resource]),
    h("td", setting(resource, resources.requests)),
    h("td", setting(resource, resources.limits)),
    h("td", h("b", use ? format(resource, use[resource] ?? 0) : "unknown")));
  const { cpu = 0, cpuWanted = 0, assumptions = [] } = use ?? {};
  const message = (state?.state?.terminated ?? backOffOf(state))?.message;
  return h("div.container.stack.tight", { key: name },
    h("table",
      h("caption", h("b", name), h("span.muted", ` ${image}`)),
      h("thead", h("tr", h("td"), ["Request", "Limit", "In use"].map((title) => h("th", title)))),
      h("tbody", Object.keys(RESOURCES).map(row))),
    cpuWanted > cpu && h("p.note.warn", `CPU throttled: wants ${cpuWanted}m, gets ${cpu}m.`),
    assumptions.map((text) => h("p.note.warn", text)),
    message && h("p.small-print", message));
}

function setting(resource, quantities = {}) {
  return resource in quantities ? format(resource, amount(resource, quantities[resource])) : "none";
}

export function schedulingView(pod) {
  const table = schedulingOf(pod);
  if (!table) return null;
  const row = ({ name, reasons, score, notes }) => {
    const verdict = name === table.chosen ? status("good", "Chosen") : h("b", "Fits");
    const remarks = [score !== null && `score ${score}`, notes].filter(Boolean).join(", ");
    return h("tr",
      h("th", { scope: "row" }, name),
      h("td", reasons ? status("bad", "Filtered out") : verdict, h("p", [reasons, remarks].filter(Boolean).join(". "))));
  };
  // This matters most for a Pod that waits, so it comes first.
  const waits = !pod.spec.nodeName;
  return h("details.scheduling", { open: waits, class: waits && "first" },
    h("summary", "Scheduler's table ", h("span.small-print", table.policy)),
    h("table", h("tbody", table.nodes.map(row))),
    table.advice && h("p.note", table.advice));
}
