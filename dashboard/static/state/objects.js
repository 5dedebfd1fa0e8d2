// Plain facts about the API's objects.

import { all, cluster } from "./cluster.js";
import { sortBy } from "../lib/lists.js";

// The API server cuts `generateName` to this length, so that the whole name has at most 63 characters.
const LONGEST_PREFIX = 58;

export function nameOf({ namespace, name }) {
  return !namespace || namespace === "default" ? name : `${namespace}/${name}`;
}

/** What tells a Pod from its siblings: the suffix of a generated name. */
export function shortName({ metadata }) {
  const { name } = metadata;
  const prefix = metadata.generateName?.slice(0, LONGEST_PREFIX);
  const isNumbered = metadata.labels?.["statefulset.kubernetes.io/pod-name"] === name;
  return prefix && !isNumbered && name.startsWith(prefix) ? name.slice(prefix.length) : name;
}

/** For tight places: the Pod checkout-7c9d8b5f4-x2v8q is checkout…x2v8q. */
export function briefly({ kind, name = "" }) {
  return kind === "Pod" ? name.replace(/-[b-df4-9]{6,10}-(?=\w{5}$)/, "…") : name;
}

export function oldestFirst(objects) {
  return sortBy(objects, ({ metadata }) => `${metadata.creationTimestamp} ${nameOf(metadata)}`);
}

export function controllerOf(object) {
  return object.metadata.ownerReferences?.find((owner) => owner.controller);
}

// The ending .k8s.io proves nothing: the Gateway API and the sample controller have it too.
// This is the list in miniplane/api/discovery.py.
const DOTTED_GROUPS = [
  "admissionregistration", "apiextensions", "apiregistration", "authentication", "authorization", "certificates",
  "coordination", "discovery", "events", "flowcontrol.apiserver", "internal.apiserver", "metrics", "networking",
  "node", "rbac.authorization", "resource", "scheduling", "storage", "storagemigration",
].map((name) => `${name}.k8s.io`).concat("miniplane.local");

/** Whether Kubernetes or miniplane owns this API group, so that it holds no custom kinds. */
export function isBuiltIn(group) {
  return !group.includes(".") || DOTTED_GROUPS.includes(group);
}

/** Whether an ownerReference, or an Event's involvedObject, points at a custom object. */
export function isCustom({ apiVersion = "" }) {
  return apiVersion.includes("/") && !isBuiltIn(apiVersion.split("/")[0]);
}

export function isFinished(pod) {
  return ["Succeeded", "Failed"].includes(pod.status?.phase);
}

export function conditionOf(object, type) {
  return object.status?.conditions?.find((condition) => condition.type === type);
}

/** The one that changed last comes last. */
export function eventsOf({ metadata }) {
  return all("events").filter((event) => event.involvedObject?.uid === metadata.uid);
}

/** The Table's RESTARTS, without the "(20s ago)" that no watch event keeps fresh. */
export function restartsOf(pod) {
  return parseInt(pod.cells.Restarts, 10);
}

/** The scheduler's table. Anyone may write an annotation, so it may be anything. */
export function schedulingOf(pod) {
  try {
    const table = JSON.parse(pod.metadata.annotations["miniplane.local/scheduling"]);
    const nodes = table.nodes.map(({ name, reasons, score, notes }) => ({
      name: String(name),
      reasons: (reasons ?? []).join("; "),
      notes: (notes ?? []).join("; "),
      score: typeof score === "number" ? score : null,
    }));
    const { policy, chosen, advice } = table;
    return { policy: String(policy), chosen, advice: String(advice ?? ""), nodes };
  } catch {
    return null;
  }
}

/** In the order of their turns in a step. */
export function components() {
  const rank = (name) => ["controllers", "scheduler", "kubelet"].indexOf(name.split("/")[0]);
  const others = all("components").filter(({ component }) => component !== "apiserver");
  return sortBy(others, ({ component }) => `${(rank(component) + 4) % 4} ${component}`);
}

export function stateOf(name) {
  return all("components").find(({ component }) => component === name)?.state;
}

/** A timestamp as simulated seconds since the cluster began. */
export function tickOf(timestamp) {
  const { now, tick } = cluster.simulation;
  return tick - Math.round((Date.parse(now) - Date.parse(timestamp)) / 1000);
}
