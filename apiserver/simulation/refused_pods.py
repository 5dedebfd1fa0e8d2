"""What `why` adds for a workload whose Pods the API server refuses.

A refused Pod is never stored, so the log of causes has no write for it. Only its controller
was told, and it leaves the message in a condition or in an Event.
"""

from apiserver.json_paths import dig, dig_objects
from apiserver.kind import Kind
from apiserver.kinds.cron_job import CRON_JOBS
from apiserver.kinds.daemon_set import DAEMON_SETS
from apiserver.kinds.deployment import DEPLOYMENTS
from apiserver.kinds.event import EVENTS
from apiserver.kinds.job.rules import JOBS
from apiserver.kinds.replica_set import REPLICA_SETS
from apiserver.kinds.replication_controller import REPLICATION_CONTROLLERS
from apiserver.kinds.stateful_set import STATEFUL_SETS
from apiserver.simulation.cluster import SimulatedCluster
from miniplane.models.job import Job, wanted_active
from miniplane.protocol import Json

# Words of a refusal, and where to look next.
_NEXT_STEPS = {
    "exceeded quota": "`miniplane describe quota -n {}` shows what is used",
    "failed quota": "Set them in the Pod template, or give the namespace {} a LimitRange",
    " usage per ": "`miniplane describe limits -n {}` shows the bounds",
    " ratio per ": "`miniplane describe limits -n {}` shows the bounds",
    "violates PodSecurity": "The labels of the namespace {} choose that level",
}


def refusal_advice(cluster: SimulatedCluster, kind: Kind, workload: Json) -> str:
    namespace = workload["metadata"].get("namespace", "")
    if kind in (DEPLOYMENTS, REPLICA_SETS):
        advice = _from_conditions(cluster.store.list(REPLICA_SETS.resource, namespace), workload)
    elif kind is REPLICATION_CONTROLLERS:
        advice = _from_conditions([workload], workload)
    elif kind in (JOBS, DAEMON_SETS, STATEFUL_SETS):
        advice = _from_events(cluster, workload)
    elif kind is CRON_JOBS:
        active = {dig(each, "uid", "") for each in dig_objects(workload, "status.active")}
        stored = cluster.store.list(JOBS.resource, namespace)
        family = [workload, *(job for job in stored if job["metadata"]["uid"] in active)]
        advice = next(filter(None, (_from_events(cluster, each) for each in family)), "")
    else:
        return ""
    steps = (step.format(namespace) for words, step in _NEXT_STEPS.items() if words in advice)
    return advice and ". ".join([advice, *steps]) + "."


def _from_conditions(replica_sets: list[Json], workload: Json) -> str:
    for each in replica_sets:
        meta = each["metadata"]
        family = [meta, *meta.get("ownerReferences", [])]
        if workload["metadata"]["uid"] in (member["uid"] for member in family):
            for condition in dig_objects(each, "status.conditions"):
                if condition.get("reason") == "FailedCreate":
                    message = condition.get("message", "")
                    return f"{_name_of(each)} cannot create its Pods: {message}"
    return ""


def _from_events(cluster: SimulatedCluster, workload: Json) -> str:
    if not _wants_more(workload):
        return ""
    events = cluster.store.list(EVENTS.resource, workload["metadata"]["namespace"])
    attempts = [
        event
        for event in events
        if dig(event, "involvedObject.uid", "") == workload["metadata"]["uid"]
        and event.get("reason") in ("FailedCreate", "SuccessfulCreate")
    ]
    last = max(attempts, key=lambda event: int(event["metadata"]["resourceVersion"]), default={})
    if last.get("reason") != "FailedCreate":
        return ""
    return f"The last attempt of {_name_of(workload)} was refused: {last.get('message', '')}"


def _wants_more(workload: Json) -> bool:
    """An Event stays after the workload has been scaled down, or has ended. Then it is old news."""

    def number(path: str) -> int:
        return dig(workload, path, 0)

    # If its new revision is refused, its status still describes the old spec.
    is_behind = number("status.observedGeneration") < number("metadata.generation")
    match workload["kind"]:
        case "StatefulSet":
            return is_behind or number("status.replicas") < number("spec.replicas")
        case "DaemonSet":
            # With a surge, a node wants a new Pod while it still has the old one.
            rolls = dig(workload, "spec.updateStrategy.type", "") != "OnDelete"
            served = "status.updatedNumberScheduled" if rolls else "status.currentNumberScheduled"
            return is_behind or number(served) < number("status.desiredNumberScheduled")
        case "Job":
            job = Job.from_wire(workload)
            active, succeeded = job.status.active, job.status.succeeded
            wanted = wanted_active(job.spec, active=active, succeeded=succeeded)
            return not job.end and active < wanted
    return not dig(workload, "spec.suspend", False)


def _name_of(workload: Json) -> str:
    return f"{workload['kind'].lower()}/{workload['metadata']['name']}"
