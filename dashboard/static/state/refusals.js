// A Pod that the API server refuses is never stored, so only its workload can show the trouble.
// `why` finds the message in the same way: see apiserver/simulation/refused_pods.py.

import { all } from "./cluster.js";
import { conditionOf } from "./objects.js";
import { isWorkload } from "./ownership.js";

const ATTEMPTS = ["FailedCreate", "SuccessfulCreate"];

/** Only some kinds have a condition for it. The controllers of the others leave an Event. */
export function hasRefusedPods(owner) {
  if (!isWorkload(owner)) return false;
  if (conditionOf(owner, "ReplicaFailure")?.reason === "FailedCreate") return true;
  const isAttempt = ({ involvedObject, reason }) => involvedObject?.uid === owner.metadata.uid && ATTEMPTS.includes(reason);
  return wantsMore(owner) && all("events").findLast(isAttempt)?.reason === "FailedCreate";
}

/** An Event stays after the workload has been scaled down, or has ended. Then it is old news. */
function wantsMore({ resource, metadata, spec, status = {}, cells }) {
  const isBehind = (status.observedGeneration ?? 0) < metadata.generation;
  switch (resource.collection) {
    case "statefulsets":
      return isBehind || (status.updatedReplicas ?? 0) < spec.replicas;
    case "daemonsets":
      return isBehind || (status.updatedNumberScheduled ?? 0) < status.desiredNumberScheduled;
    case "jobs":
      return cells.Status === "Running" && !spec.suspend && (status.active ?? 0) < spec.parallelism;
    default:
      return false;
  }
}
