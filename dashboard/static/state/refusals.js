// A Pod that the API server refuses is never stored, so only its workload can show the trouble.
// `why` finds the message in the same way: see apiserver/simulation/refused_pods.py.

import { conditionOf, eventsOf } from "./objects.js";
import { isWorkload } from "./ownership.js";

const ATTEMPTS = ["FailedCreate", "SuccessfulCreate"];

/** Only some kinds have a condition for it. The controllers of the others leave an Event. */
export function isRefused(owner) {
  if (isWorkload(owner) && conditionOf(owner, "ReplicaFailure")?.reason === "FailedCreate") return true;
  const isAttempt = ({ reason }) => ATTEMPTS.includes(reason);
  return wantsMore(owner) && eventsOf(owner).findLast(isAttempt)?.reason === "FailedCreate";
}

/** An Event stays after the workload has been scaled down, or has ended. Then it is old news. */
function wantsMore({ resource, metadata, spec, status = {}, cells }) {
  const isBehind = (status.observedGeneration ?? 0) < metadata.generation;
  switch (resource.collection) {
    case "statefulsets":
      return isBehind || (status.replicas ?? 0) < spec.replicas;
    case "daemonsets": {
      const served = spec.updateStrategy.type === "OnDelete" ? status.currentNumberScheduled : status.updatedNumberScheduled;
      return isBehind || (served ?? 0) < status.desiredNumberScheduled;
    }
    case "jobs": {
      const { active = 0, succeeded = 0 } = status;
      const left = (spec.completions ?? (succeeded ? 0 : spec.parallelism)) - succeeded;
      return cells.Status === "Running" && !spec.suspend && active < Math.min(spec.parallelism, left);
    }
    case "cronjobs":
      return !spec.suspend;
    default:
      return false;
  }
}
