// What is reserved on each node (requests), what is really used, and the Pods that have no node.

import { all } from "../state/cluster.js";
import { h } from "../lib/dom.js";
import { count, groupBy, sortBy, sum } from "../lib/lists.js";
import { conditionOf, isFinished, nameOf, oldestFirst, shortName } from "../state/objects.js";
import { inspects, someOf, status } from "./parts.js";
import { amount, format, RESOURCES, reservationOf } from "../state/resources.js";
import { isSelected, view } from "../state/view.js";

// With more Pods than this, each share is too thin to see, so the bar is drawn in one piece.
const MOST_SHARES = 24;

export function nodesLegend() {
  return h("p.legend", h("span", h("i.reserved"), "reserved"), h("span", h("i.used"), "in use"));
}

export function nodesView(footnote) {
  const pods = groupBy(all("pods").filter((pod) => !isFinished(pod)), (pod) => pod.spec.nodeName || "");
  const reports = new Map(all("podreports").map((report) => [report.podUID, report]));
  const nodes = sortBy(all("nodes"), (node) => node.metadata.name);
  const crowded = nodes.length > 2 && view.enlarged !== "nodes";
  const machine = (node) => nodeView(node, pods.get(node.metadata.name) ?? [], reports);
  return [
    h("div.body", nodes.length
      ? [h("ul.machines.bare", { class: crowded && "crowded" }, someOf("nodes", nodes, machine)), footnote]
      : h("p.empty", "No node has registered, so no Pod can run.")),
    unplacedView(pods.get("") ?? []),
  ];
}

function nodeView(node, pods, reports) {
  const { name } = node.metadata;
  const word = node.cells.Status;
  const tone = word === "Ready" ? "good" : word.startsWith("Ready") ? "warn" : "bad";
  const containers = pods.flatMap((pod) => reports.get(pod.metadata.uid)?.containers ?? []);
  return h("li.machine", { key: name, "aria-label": `Node ${name}` },
    h("div.row",
      h("button.plain.badge", inspects(node), name),
      h("span.small-print", count(pods.length, "Pod")),
      h("span.push", status(tone, word))),
    taintsView(node.spec?.taints ?? []),
    Object.keys(RESOURCES).map((resource) => gauge(resource, node, pods, containers)));
}

function taintsView(taints) {
  const spelled = taints.map(({ key, value, effect }) => `${key}${value ? `=${value}` : ""}:${effect}`);
  return taints.length > 0 && h("p.taints.small-print", `Taints: ${spelled.join(", ").replaceAll("node.kubernetes.io/", "")}`);
}

function gauge(resource, node, pods, containers) {
  const allocatable = amount(resource, node.status?.allocatable?.[resource]);
  const holders = pods.filter((pod) => reservationOf(pod)[resource] > 0);
  const reserved = sum(holders, (pod) => reservationOf(pod)[resource]);
  const used = sum(containers, (container) => container[resource] ?? 0);
  const silent = conditionOf(node, "Ready")?.status === "Unknown";
  const part = (value) => ({ part: value / Math.max(allocatable, reserved, 1) });
  const text = (value) => format(resource, value);

  const share = (pod) => {
    const { key, onclick } = inspects(pod);
    const value = reservationOf(pod)[resource];
    const state = [pod.metadata.deletionTimestamp && "leaving", isSelected(pod) && "chosen"];
    const title = `${nameOf(pod.metadata)} reserves ${text(value)}`;
    const props = { key, onclick, title, vars: part(value), class: state.filter(Boolean).join(" ") };
    return h("span.share", props, h("span", shortName(pod)));
  };
  const shares = holders.length > MOST_SHARES
    ? h("span.share.many", { vars: part(reserved) }, h("span", count(holders.length, "Pod")))
    : oldestFirst(holders).map(share);
  // Together, Pods can want more than a node has: CPU for good, and memory until some are evicted.
  const use = silent ? "use unknown" : `${text(used)} ${used > allocatable ? "wanted" : "in use"}`;
  return h("div.gauge", { class: resource, title: use },
    h("p.figures",
      h("span.resource", RESOURCES[resource]),
      h("span.promised", h("b", text(reserved)), ` of ${text(allocatable)}`),
      h("span.use.push", use)),
    h("div.shares", { "aria-hidden": true }, shares),
    h("div.usage", { vars: part(silent ? 0 : used) }));
}

function unplacedView(pods) {
  const unfit = (pod) => conditionOf(pod, "PodScheduled")?.reason === "Unschedulable";
  const groups = groupBy(pods, unfit);
  const tray = (tone, title, some = []) => some.length > 0 && h("div.tray.note", { key: title, class: tone },
    status(tone, `${title}: ${count(some.length, "Pod")}`),
    oldestFirst(some).slice(0, groups.size > 1 ? 1 : 2).map(unplacedPod));
  return [tray("bad", "Fits nowhere", groups.get(true)), tray("warn", "Not scheduled yet", groups.get(false))];
}

function unplacedPod(pod) {
  const { cpu, memory } = reservationOf(pod);
  return h("button.plain", { ...inspects(pod), title: nameOf(pod.metadata) },
    h("code.clip", shortName(pod)),
    h("span.muted", cpu || memory ? `asks ${format("cpu", cpu)}, ${format("memory", memory)}` : "asks no CPU or memory"));
}
