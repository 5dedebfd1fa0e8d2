"""Which Pods are behind a Service, and why the others are not."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from miniplane.models import Deployment, EndpointSlice, Pod, Service
from miniplane.models.daemon_set import DaemonSet
from miniplane.models.endpoint_slice import Endpoint
from miniplane.models.service import ServicePort
from miniplane.models.stateful_set import StatefulSet
from miniplane.words import counted, some
from network.hops import View, labels_text

_WORKLOADS: tuple[type[Deployment | StatefulSet | DaemonSet], ...] = (
    Deployment,
    StatefulSet,
    DaemonSet,
)


class Member(NamedTuple):
    pod: str
    is_in: bool
    why: str


def ready_endpoints(view: View, service: Service) -> Iterator[tuple[EndpointSlice, Endpoint]]:
    """The cluster has only IPv4, so the other slices count for nothing."""
    for each in view.list(EndpointSlice, service.namespace):
        if each.service_key == service.key and each.address_type == "IPv4":
            yield from ((each, it) for it in each.endpoints if it.conditions.ready is not False)


def members(view: View, service: Service) -> Iterator[Member]:
    """Each Pod that the selector matches or nearly matches, and each that a slice still lists."""
    listed = _listed(view, service)
    for pod in view.list(Pod, service.namespace):
        is_in, obstacle = listed.pop(pod.name, False), _obstacle(service, pod)
        if is_in and obstacle:
            yield Member(pod.name, True, f"{obstacle}, but the EndpointSlice does not say so yet")
        elif is_in:
            yield Member(
                pod.name,
                True,
                "it matches the selector, and is Ready" if pod.ready else "it matches the selector",
            )
        elif service.selects(pod) or _nearness(service, pod):
            yield Member(
                pod.name, False, obstacle or "it is Ready, but not in an EndpointSlice yet"
            )
    for name, ready in listed.items():
        if ready and service.has_selector:
            yield Member(name, True, "it is gone, but the EndpointSlice does not say so yet")


def why_no_endpoints(
    view: View, service: Service, port: ServicePort | None = None
) -> tuple[str, str]:
    """The cause, and what would fix it."""
    if not service.has_selector and port and any(ready_endpoints(view, service)):
        cause = f'no EndpointSlice gives a number for its port with the name "{port.name}"'
        return cause, "give the port the same name in the Service and in the slice"
    if not service.has_selector:
        fix = "give it a selector, or write an IPv4 EndpointSlice for it"
        return "it has no selector, and no EndpointSlice gives it a ready address", fix
    pods = [pod for pod in view.list(Pod, service.namespace) if not pod.finished]
    selected = [pod for pod in pods if service.selects(pod)]
    if not selected:
        return _selects_nothing(view, service, pods)
    usable = [pod for pod in selected if not _obstacle(service, pod)]
    if not usable:
        first = selected[0]
        cause = f"its selector matches {counted(len(selected), 'Pod')}, but none is Ready"
        return (
            f"{cause} ({first.name}: {_obstacle(service, first)})",
            f"see `miniplane why pod/{first.name}`",
        )
    if port and (unknown := unknown_port_name(port, usable)):
        return unknown
    cause = f"{some([pod.name for pod in usable])} can take requests, but no EndpointSlice says so"
    return cause, "the controllers have not acted yet: step, or see `miniplane components`"


def unknown_port_name(port: ServicePort, pods: list[Pod]) -> tuple[str, str] | None:
    """The cause and the fix, if the targetPort is a name that none of these Pods declares."""
    name = port.target_port
    ports = [p for pod in pods for each in pod.spec.containers for p in each.ports]
    if not isinstance(name, str) or (name, port.protocol) in [(p.name, p.protocol) for p in ports]:
        return None
    names = sorted({each.name for each in ports if each.name and each.protocol == port.protocol})
    fix = f"use one of: {', '.join(names)}" if names else f"name a container's port {name}"
    return f"its targetPort is {name}, and none of its Pods has a port of that name", fix


def _selects_nothing(view: View, service: Service, pods: list[Pod]) -> tuple[str, str]:
    selector = service.spec.selector
    cause, fixes = f"its selector, {labels_text(selector)}, matches no Pod", []
    for owner in (each for kind in _WORKLOADS for each in view.list(kind, service.namespace)):
        if selector.items() <= owner.spec.template.metadata.labels.items():
            name = f"{owner.kind.lower()}/{owner.name}"
            cause += f" now, but it matches the template of {name}"
            return cause, f"leave the selector as it is, and see `miniplane why {name}`"
    for pod in view.list(Pod):
        if selector.items() <= pod.labels.items() and not pod.finished:
            cause += f" here, but it matches {pod.name} in namespace {pod.namespace}"
            fixes.append(f"create the Service in namespace {pod.namespace}")
            break
    if best := max((_nearness(service, pod) for pod in pods), default=0):
        near = [pod for pod in pods if _nearness(service, pod) == best]
        cause += f". The nearest {'are' if near[1:] else 'is'} {some([p.name for p in near])}"
        cause += f": {_difference(service, near[0])}"
        fixes.append("change the selector, or the labels in the Pods' template")
    elif not fixes and (in_use := sorted({labels_text(_own_labels(p)) for p in pods} - {""})):
        cause += f". The Pods here have {some(in_use, 5)}"
    return cause, "; or ".join(fixes) or "create Pods with those labels, or change the selector"


def _listed(view: View, service: Service) -> dict[str, bool]:
    """For each Pod in the Service's slices, whether it is listed as ready."""
    return {
        endpoint.target_ref.name: endpoint.conditions.ready is not False
        for each in view.list(EndpointSlice, service.namespace)
        if each.service_key == service.key
        for endpoint in each.endpoints
        if endpoint.target_ref
    }


def _obstacle(service: Service, pod: Pod) -> str:
    """What keeps a Pod from getting requests, if anything."""
    if not service.has_selector:
        return ""
    if not service.selects(pod):
        return _difference(service, pod)
    if pod.finished or not pod.status.pod_ip:
        return "it has finished" if pod.finished else "it has not started, so it has no address"
    if service.spec.publish_not_ready_addresses:
        return ""
    if pod.deleting:
        return "it is Terminating"
    if pod.ready:
        return ""
    for status in (*pod.status.init_container_statuses, *pod.status.container_statuses):
        if not status.ready:
            waiting = status.state.waiting
            state = f"is in {waiting.reason}" if waiting else "has ended"
            state = "runs, but is not ready" if status.state.running else state
            return f"container {status.name} {state}"
    return "it is not Ready, because its node has stopped reporting"


def _nearness(service: Service, pod: Pod) -> float:
    """It is 0 for a Pod that has nothing to do with the selector. A key alone is not enough."""
    return sum(
        max((_likeness(wanted, label) for label in pod.labels.items()), default=0)
        for wanted in service.spec.selector.items()
    )


def _likeness(wanted: tuple[str, str], label: tuple[str, str]) -> float:
    """The usual slips are the right value under another key, and a value that is misspelled."""
    if wanted[0] != label[0]:
        return 0.9 if wanted[1] == label[1] else 0
    short, long = sorted((wanted[1].lower(), label[1].lower()), key=len)
    ratio = SequenceMatcher(None, short, long).ratio()
    return ratio if ratio > 0.6 or short in long else 0


def _own_labels(pod: Pod) -> dict[str, str]:
    return {key: value for key, value in pod.labels.items() if key != "pod-template-hash"}


def _difference(service: Service, pod: Pod) -> str:
    key, value = next(
        pair for pair in service.spec.selector.items() if pair not in pod.labels.items()
    )
    similar = {k: v for k, v in pod.labels.items() if k == key or v == value}
    has = labels_text(similar) or f"no label {key}"
    return f"the selector wants {key}={value}, and {pod.name} has {has}"
