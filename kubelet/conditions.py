"""Sums a Pod's containers up in its five conditions, like the kubelet's status/generate.go."""

from collections.abc import Mapping

from kubelet.containers import next_turn
from kubelet.plan import Plan
from miniplane.models import Condition, ContainerStatus
from miniplane.models.meta import find_condition

_FINAL_REASONS = {"Succeeded": "PodCompleted", "Failed": "PodFailed"}


def conditions(plan: Plan, statuses: Mapping[str, ContainerStatus], phase: str) -> list[Condition]:
    spec, final = plan.pod.spec, _FINAL_REASONS.get(phase, "")
    serving = [*filter(plan.is_sidecar, spec.init_containers), *spec.containers]
    unready = " ".join(each.name for each in serving if not statuses[each.name].ready)

    ready = (True, "", "")
    if final:
        ready = (False, final, "")
    elif unready:
        ready = (False, "ContainersNotReady", f"containers with unready status: [{unready}]")

    initialized = (True, final if phase == "Succeeded" else "", "")
    if not initialized_at(plan, statuses):
        message = f"containers with incomplete status: [{' '.join(_incomplete(plan, statuses))}]"
        initialized = (False, "ContainersNotInitialized", message)

    ours = {
        "PodReadyToStartContainers": (bool(plan.status.pod_ip) and not final, "", ""),
        "Initialized": initialized,
        "Ready": ready,
        "ContainersReady": ready,
        "PodScheduled": (True, "", ""),
    }
    others = [each for each in plan.status.conditions if each.type not in ours]
    return others + [_condition(plan, type_, *facts) for type_, facts in ours.items()]


def initialized_at(plan: Plan, statuses: Mapping[str, ContainerStatus]) -> int | None:
    """A Pod is initialised once and for all, even if a sidecar crashes later."""
    old = find_condition(plan.status.conditions, "Initialized")
    if (old and old.status == "True") or not _incomplete(plan, statuses):
        return since_true(plan, "Initialized")
    return None


def since_true(plan: Plan, type_: str) -> int:
    """Since when a condition that holds now has held."""
    old = find_condition(plan.status.conditions, type_)
    return (old.last_transition_time if old and old.status == "True" else None) or plan.now


def _incomplete(plan: Plan, statuses: Mapping[str, ContainerStatus]) -> list[str]:
    inits = plan.pod.spec.init_containers
    return [each.name for each in inits if not next_turn(plan, each, statuses[each.name])]


def _condition(plan: Plan, type_: str, holds: bool, reason: str, message: str) -> Condition:
    old = find_condition(plan.status.conditions, type_) or Condition(type=type_)
    facts = (str(holds), reason, message, plan.pod.metadata.generation)
    if (old.status, old.reason, old.message, old.observed_generation) == facts:
        return old
    return old.replace(
        status=str(holds),
        reason=reason,
        message=message,
        observed_generation=plan.pod.metadata.generation,
        last_transition_time=old.last_transition_time if old.status == str(holds) else plan.now,
    )
