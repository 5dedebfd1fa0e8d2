// A workload's revisions, and how far its rollout has come. Its counterpart is `kubectl rollout`.

import { sortBy } from "../lib/lists.js";
import { conditionOf } from "./objects.js";
import { ownedBy } from "./ownership.js";

export function revisionOf({ metadata }) {
  return Number(metadata.annotations?.["deployment.kubernetes.io/revision"]) || 0;
}

/** Each has a `number` and a `template`. The oldest is first. */
export function revisionsOf(workload) {
  const revisions = workload.resource.collection === "deployments"
    ? ownedBy(workload, "replicasets").map((set) => ({ number: revisionOf(set), template: set.spec.template }))
    : ownedBy(workload, "controllerrevisions").map(({ revision, data }) => ({ number: revision, template: data?.spec?.template }));
  return sortBy(revisions.filter(({ template }) => template), ({ number }) => number);
}

/** A revision's template, without what its controller has added. */
export function templateToRestore({ template }) {
  const { metadata, spec } = structuredClone(template);
  delete metadata.labels?.["pod-template-hash"];
  return { metadata, spec };
}

/** A tone and a few words, or nothing if no rollout is under way. */
export function rolloutState(workload, revisions) {
  const { resource, spec, status = {} } = workload;
  const progress = conditionOf(workload, "Progressing");
  const wanted = spec.replicas ?? status.desiredNumberScheduled ?? 0;
  const updated = status.updatedReplicas ?? status.updatedNumberScheduled ?? 0;
  if (spec.paused) return { tone: "warn", text: "Rollout paused" };
  if (progress?.reason === "ProgressDeadlineExceeded") return { tone: "bad", text: "Stalled past its deadline" };
  if (isBetweenVersions(workload)) return { tone: "warn", text: "Old Pods stop first" };
  const underWay = resource.collection === "deployments"
    ? progress && progress.reason !== "NewReplicaSetAvailable"
    : updated < (status.replicas ?? status.currentNumberScheduled ?? 0);
  if (revisions.length > 1 && underWay) return { tone: "warn", text: `${updated} of ${wanted} updated` };
}

/** Recreate makes the new ReplicaSet only after the old Pods are gone, so no revision shows this rollout yet. */
function isBetweenVersions(workload) {
  const { metadata, spec, status = {} } = workload;
  if (spec.strategy?.type !== "Recreate" || !spec.replicas || status.observedGeneration !== metadata.generation) return false;
  const sets = ownedBy(workload, "replicasets");
  return sets.length > 0 && sets.every((set) => set.spec.replicas === 0);
}
