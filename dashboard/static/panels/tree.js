// Who owns what, to any depth: a Deployment, its ReplicaSets and their Pods, or any other kinds.

import { cluster } from "../state/cluster.js";
import { failingView, stoppedView } from "./troubles.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { count, groupBy, sortBy } from "../lib/lists.js";
import { controllerOf, nameOf, oldestFirst, restartsOf, shortName } from "../state/objects.js";
import { ownerView, withoutEmptyRevisions } from "./owner.js";
import { applicationObjects, byOwner, inChosenNamespace, isWorkload } from "../state/ownership.js";
import { chipWith, emptyHeading, heading, inspects, namespaceFilter, podStatus, requestCounts, someOf, status, toneOf } from "./parts.js";
import { missingFrom } from "../state/references.js";
import { requestsNow } from "../state/traffic.js";
import { show, view } from "../state/view.js";

// More Pods than this under one owner are grouped, by status and node.
const MOST_UNGROUPED = 12;
const LONGEST_SHORT_STATUS = "ContainerCreating".length;
const openGroups = new Set();
// These two are worked out once for each drawing.
let requestsOf;
let owned;

const isPod = ({ resource }) => resource.collection === "pods";

export function treeView() {
  requestsOf = requestsNow();
  const objects = applicationObjects();
  owned = byOwner(objects.filter(inChosenNamespace));
  const roots = (owned.get(undefined) ?? []).filter((each) => owned.has(each.metadata.uid) || !isShownElsewhere(each));
  const namespaces = new Set(objects.map(({ metadata }) => metadata.namespace).filter(Boolean));
  const legend = h("p.legend",
    h("span", h("i.line"), "lines are ownership"),
    h("span", h("span.badge", "node"), "badges are placement"));
  const filtering = namespaces.size > 1 || view.namespace;
  const namespaceView = ([namespace, some]) => h("div.namespace", { key: namespace },
    (namespaces.size > 1 || !["default", ""].includes(namespace)) &&
      h("h3", namespace ? [h("span.kind", "Namespace "), namespace] : "Outside any namespace"),
    forest(namespace, some));
  const byNamespace = groupBy(roots, ({ metadata }) => metadata.namespace ?? (namespaces.size > 1 ? "" : [...namespaces][0] ?? ""));
  return [
    roots.length
      ? heading("tree", "Ownership", failingView() || legend, filtering && namespaceFilter())
      : emptyHeading("tree", "Ownership", filtering && namespaceFilter()),
    stoppedView(),
    h("div.body", roots.length ? sortBy(byNamespace, ([name]) => name || "~").map(namespaceView) : emptyView()),
  ];
}

/** A bound volume is one click from its claim. */
function isShownElsewhere({ resource: { collection }, status }) {
  return ["nodes", "services", "namespaces"].includes(collection) || (collection === "persistentvolumes" && status?.phase === "Bound");
}

function forest(namespace, roots) {
  const placeOf = (root) => {
    if (isPod(root)) return controllerOf(root) ? "orphans" : "bare";
    return owned.has(root.metadata.uid) || isWorkload(root) || root.resource.custom ? "trees" : "others";
  };
  const places = groupBy(oldestFirst(roots), placeOf);
  const podsApart = (place, title, remark) => places.has(place) && h("div.apart", { key: place },
    h("div", h("h3", title), h("p.small-print", remark)),
    h("ul.bare", { "aria-label": title }, podList(`${namespace} ${place}`, places.get(place))));
  return [
    places.has("trees") && h("ul.roots.bare", someOf(`${namespace} trees`, places.get("trees"), branch)),
    podsApart("bare", "Bare Pods", "No controller would replace these."),
    podsApart("orphans", "Other Pods", "Their owner is gone."),
    places.has("others") && h("ul.others.chips.bare", { "aria-label": "Other objects" },
      someOf(`${namespace} others`, sortBy(places.get("others"), ({ kind }) => kind), loneChip)),
  ];
}

/** Such an object has no Pod that could show its mistake, as when an Ingress names the wrong Service. */
function loneChip(object) {
  // A claim says Pending instead, because a volume made by hand can bind it without its class.
  const [missing] = object.resource.collection === "persistentvolumeclaims" ? [] : missingFrom(object);
  return chipWith(object, missing && status("bad", `${missing.kind} missing`));
}

/** At most two owners fit beside a Pod. Those above them stand on a line of their own. */
function branch(owner) {
  const { uid } = owner.metadata;
  const dependents = owned.get(uid) ?? [];
  const { shown, fold } = withoutEmptyRevisions(owner, dependents.filter((each) => !isPod(each)), owned);
  const children = [
    ...someOf(uid, shown, branch),
    podList(uid, dependents.filter(isPod)),
  ];
  const across = dependents.every((each) => isPod(each) || (isNarrow(each) && (owned.get(each.metadata.uid) ?? []).every(isPod)));
  return h("li.branch", { key: uid, class: across && "across" },
    ownerView(owner, { narrow: isNarrow(owner), fold }),
    dependents.length > 0 && h("ul.owned", children));
}

/** A Deployment's ReplicaSets and a CronJob's Jobs have no controls, so their cards are narrow. */
function isNarrow(object) {
  const owners = { replicasets: cluster.deployments, jobs: cluster.cronjobs }[object.resource.collection];
  return Boolean(owners?.has(controllerOf(object)?.uid));
}

function emptyView() {
  return h("div.empty",
    h("h3", view.namespace ? `Nothing runs in the namespace ${view.namespace}` : "Nothing runs here yet"),
    !view.readOnly && h("p", "Choose a manifest and press Apply. ", cluster.simulation.paused
      ? "Then press Step, and watch each component do its part."
      : "Pause first if you want to follow it one step at a time."),
    !view.readOnly && h("button.to-manifest", { onclick: goToManifest }, "Go to the manifest"));
}

/** On a phone, the editor is four panels further down. */
function goToManifest() {
  show({ tab: "Manifest" });
  document.querySelector("#tabs [aria-selected='true']").focus();
  document.getElementById("desk").scrollIntoView();
}

function podList(owner, pods) {
  if (pods.length <= MOST_UNGROUPED) return oldestFirst(pods).map(podView);
  const groupKey = (pod) => `${owner} ${pod.cells.Status} ${toneOf(pod)} ${pod.spec.nodeName}`;
  return sortBy(groupBy(pods, groupKey), ([key]) => key).map(([key, like]) => groupView(key, like));
}

function groupView(key, pods) {
  const open = openGroups.has(key);
  const onclick = () => {
    if (!openGroups.delete(key)) openGroups.add(key);
    show({});
  };
  const [sample] = pods;
  const unready = sample.cells.Status === "Running" && toneOf(sample) !== "good";
  return h("li.leaf", { key },
    h("button.pod.group", { "aria-expanded": open, onclick },
      icon("forward"),
      h("b.name", count(pods.length, "Pod")),
      unready ? status("warn", "Running, not ready") : podStatus(sample),
      badge(sample)),
    open && h("ul.members.bare", someOf(key, oldestFirst(pods), podView)));
}

function podView(pod) {
  const { Status, Ready } = pod.cells;
  const restarts = restartsOf(pod);
  const place = pod.spec.nodeName ? `on ${pod.spec.nodeName}` : "no node";
  const label = `Pod ${nameOf(pod.metadata)}, ${Status}, ${Ready} ready, ${count(restarts, "restart")}, ${place}`;
  const dependents = owned.get(pod.metadata.uid);
  const generated = controllerOf(pod) && shortName(pod) !== pod.metadata.name;
  return h("li.leaf", { key: pod.metadata.uid },
    h("button.pod", { ...inspects(pod), class: `${toneOf(pod)} ${Status.length > LONGEST_SHORT_STATUS ? "wordy" : ""}`, "aria-label": label },
      h("code.name", generated ? `…${shortName(pod)}` : pod.metadata.name),
      podStatus(pod),
      Status === "Running" && h("span.ready", Ready),
      restarts > 0 && h("span.restarts", icon("restart"), restarts),
      requestCounts(requestsOf(pod)),
      badge(pod)),
    dependents && h("ul.owned", dependents.map((each) => (isPod(each) ? podView(each) : branch(each)))));
}

function badge({ spec }) {
  return h("span.badge", { class: !spec.nodeName && "nowhere" }, spec.nodeName || "no node");
}
