// An owner's card in the tree: how many of its Pods are ready, its scale, and its rollout.

import { patch, scaleBy } from "../state/actions.js";
import { cluster } from "../state/cluster.js";
import { h } from "../lib/dom.js";
import { count, sortBy } from "../lib/lists.js";
import { controllerOf, nameOf, oldestFirst } from "../state/objects.js";
import { isWorkload } from "../state/ownership.js";
import { iconButton, inspects, status } from "./parts.js";
import { isRefused } from "../state/refusals.js";
import { revisionOf, revisionsOf, rolloutState, templateToRestore } from "../state/rollouts.js";
import { show, view } from "../state/view.js";

const ROLLED_OUT = ["deployments", "statefulsets", "daemonsets"];
// The Deployments whose empty ReplicaSets the viewer has asked to see.
const unfolded = new Set();

export function ownerView(owner, { narrow, fold }) {
  const { kind, metadata, resource, spec, cells } = owner;
  const progress = metadata.deletionTimestamp ? "being deleted" : progressOf(owner);
  const isRevision = narrow && resource.collection === "replicasets";
  const refused = !isRevision && isRefused(owner) && `Cannot create ${resource.collection === "cronjobs" ? "Jobs" : "Pods"}`;
  const label = [`${kind} ${nameOf(metadata)}`, progress, refused].filter(Boolean).join(", ");
  const name = narrow ? metadata.name.replace(`${controllerOf(owner).name}-`, "…") : metadata.name;
  const scales = !narrow && resource.subresources.includes("scale");
  // A count fits beside the kind. Anything longer gets a line of its own.
  const ready = progress.match(/^(\d+\/\d+) ready$/)?.[1];
  const hasFailed = resource.collection === "jobs" && cells.Status === "Failed";
  const classes = [narrow && "narrow", isRevision && spec.replicas === 0 && "retired", resource.custom && "custom"];
  return h("div.owner", { class: classes.filter(Boolean).join(" ") },
    h("button.plain", { ...inspects(owner), "aria-label": label },
      h("span.kind", kind, ready && h("span.tally", ` ${ready}`)),
      h("b", name),
      !ready && progress && h("span.small-print", hasFailed ? status("bad", progress) : progress),
      isRevision && hasRevisions(owner) &&
        [h("span.small-print", `revision ${revisionOf(owner)}`), h("span.small-print", shortImages(cells.Images))]),
    scales && scaleView(owner),
    refused && h("p.refused", status("bad", refused)),
    ROLLED_OUT.includes(resource.collection) && rolloutView(owner),
    fold);
}

function progressOf(owner) {
  const { resource, cells } = owner;
  if (resource.collection === "jobs") return `${cells.Status}, ${cells.Completions} succeeded`;
  if (resource.collection === "cronjobs") return cells.Suspend === "True" ? "suspended" : cells.Schedule;
  if (isWorkload(owner)) return `${"Desired" in cells ? `${cells.Ready}/${cells.Desired}` : cells.Ready} ready`;
  const [column] = resource.columns.filter((name) => !["Name", "Age", "Created At"].includes(name));
  return column && cells[column] !== null ? `${column}: ${cells[column]}` : "";
}

function hasRevisions(set) {
  return revisionOf(cluster.deployments.get(controllerOf(set).uid)) > 1 || revisionOf(set) > 1;
}

function shortImages(images) {
  return images.split(",").map((image) => image.split("/").at(-1)).join(", ");
}

function scaleView(owner) {
  const button = (name, verb, change) => iconButton(name, `${verb} ${nameOf(owner.metadata)}`, {
    disabled: view.readOnly,
    onclick: () => scaleBy(owner, change),
  });
  return h("div.scale",
    button("minus", "Scale down", -1),
    h("b", { title: "replicas" }, typeof owner.spec?.replicas === "number" && owner.spec.replicas),
    button("plus", "Scale up", 1));
}

/** Nothing is shown until there is more to say than "revision 1". */
function rolloutView(workload) {
  const revisions = revisionsOf(workload);
  const state = rolloutState(workload, revisions);
  const earlier = revisions.at(-2);
  if (!state && !earlier) return null;
  const { paused } = workload.spec;
  // The second click of a double click would take the first one back.
  const action = (text, path, value) => h("button.small", {
    key: path,
    disabled: view.readOnly,
    onclick: ({ detail }) => detail > 1 || patch(workload, [{ op: "add", path, value }]),
  }, text);
  const canPause = workload.resource.collection === "deployments" && state && state.tone !== "bad";
  return h("div.rollout", { role: "group", "aria-label": `Rollout of ${nameOf(workload.metadata)}` },
    h("p", revisions.length > 0 && h("span.muted", `Revision ${revisions.at(-1).number} `), state && status(state.tone, state.text)),
    earlier && !paused && action(`Undo to ${earlier.number}`, "/spec/template", templateToRestore(earlier)),
    canPause && action(paused ? "Resume rollout" : "Pause rollout", "/spec/paused", !paused));
}

/** The dependents to show, newest first, and a button for a Deployment's old and empty ReplicaSets. */
export function withoutEmptyRevisions(owner, dependents, owned) {
  const newestFirst = sortBy(oldestFirst(dependents), revisionOf).reverse();
  if (owner.resource.collection !== "deployments") return { shown: newestFirst };
  const { uid } = owner.metadata;
  const isEmpty = (each, index) =>
    index > 0 && each.resource.collection === "replicasets" && each.spec.replicas === 0 && !owned.has(each.metadata.uid);
  const empty = newestFirst.filter(isEmpty);
  const open = unfolded.has(uid);
  const onclick = () => {
    if (!unfolded.delete(uid)) unfolded.add(uid);
    show({});
  };
  const fold = empty.length > 0 && h("button.fold.plain.link", { "aria-expanded": open, onclick },
    `${open ? "Hide" : "Show"} ${count(empty.length, "empty ReplicaSet")}`);
  return { shown: open ? newestFirst : newestFirst.filter((each) => !empty.includes(each)), fold };
}
