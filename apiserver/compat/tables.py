"""Server-side Tables: the columns that kubectl, `miniplane get` and the dashboard all print."""

from collections.abc import Callable, Iterable

from apiserver.compat.digging import dig, dig_map, dig_objects, dig_time
from apiserver.compat.pod_status import summarize
from miniplane.protocol import Json
from miniplane.quantity import format_amount
from miniplane.selectors import Requirement
from miniplane.timestamps import format_age

Cells = list[str | int]
NONE = "<none>"
UNKNOWN = "<unknown>"


def to_table(
    kind: str, objects: list[Json], *, now: int, version: str, include: str, headings: bool = True
) -> Json:
    """`include` is the includeObject parameter. A watch sends `headings` only once."""
    columns, cells = _COLUMNS.get(kind, ("Name, Age", _name_and_age))
    return {
        "kind": "Table",
        "apiVersion": "meta.k8s.io/v1",
        "metadata": {"resourceVersion": version},
        "columnDefinitions": list(map(_definition, columns.split(", "))) if headings else None,
        "rows": [{"cells": cells(each, now), "object": _object(each, include)} for each in objects],
    }


def _definition(column: str) -> Json:
    name = column.strip("+#")
    return {
        "name": name,
        "type": "integer" if "#" in column else "string",
        "format": "name" if name == "Name" else "",
        "description": "",
        "priority": int("+" in column),
    }


def _object(body: Json, include: str) -> Json | None:
    if include in ("None", "Object"):
        return body if include == "Object" else None
    return {
        "kind": "PartialObjectMetadata",
        "apiVersion": "meta.k8s.io/v1",
        "metadata": body["metadata"],
    }


def _pod(pod: Json, now: int) -> Cells:
    summary = summarize(pod)
    restarts = str(summary.restarts)
    if summary.restarts and summary.last_restart:
        restarts += f" ({format_age(now - summary.last_restart)} ago)"
    return [
        _name(pod),
        f"{summary.ready}/{summary.total}",
        summary.status,
        restarts,
        _age(pod, now),
        dig(pod, "status.podIP", "") or NONE,
        dig(pod, "spec.nodeName", "") or NONE,
        dig(pod, "status.nominatedNodeName", "") or NONE,
        NONE,
    ]


def _deployment(body: Json, now: int) -> Cells:
    return [
        _name(body),
        f"{dig(body, 'status.readyReplicas', 0)}/{dig(body, 'spec.replicas', 0)}",
        dig(body, "status.updatedReplicas", 0),
        dig(body, "status.availableReplicas", 0),
        _age(body, now),
        *_template(body),
    ]


def _replica_set(body: Json, now: int) -> Cells:
    counts = ("spec.replicas", "status.replicas", "status.readyReplicas")
    return [
        _name(body),
        *(dig(body, each, 0) for each in counts),
        _age(body, now),
        *_template(body),
    ]


def _template(body: Json) -> Cells:
    containers = dig_objects(body, "spec.template.spec.containers")
    labels = dig_map(body, "spec.selector.matchLabels")
    terms = [(key, f"{key}={value}") for key, value in labels.items()]
    for each in dig_objects(body, "spec.selector.matchExpressions"):
        terms.append((dig(each, "key", ""), _expression(each)))
    return [
        ",".join(dig(each, "name", "") for each in containers),
        ",".join(dig(each, "image", "") for each in containers),
        _joined(text for _, text in sorted(terms)),
    ]


def _expression(expression: Json) -> str:
    key, operator = dig(expression, "key", ""), dig(expression, "operator", "")
    values = ",".join(sorted(map(str, dig(expression, "values", list[object]()))))
    return f"{key} {operator.lower()} ({values})" if values else str(Requirement(key, operator))


def _node(node: Json, now: int) -> Cells:
    conditions = dig_objects(node, "status.conditions")
    ready = [each.get("status") == "True" for each in conditions if each.get("type") == "Ready"]
    status = ("Ready" if ready[-1] else "NotReady") if ready else "Unknown"
    software = ("osImage", "kernelVersion", "containerRuntimeVersion")
    return [
        _name(node),
        status + (",SchedulingDisabled" if dig(node, "spec.unschedulable", False) else ""),
        _roles(dig_map(node, "metadata.labels")),
        _age(node, now),
        dig(node, "status.nodeInfo.kubeletVersion", ""),
        _address(node, "InternalIP"),
        _address(node, "ExternalIP"),
        *(dig(node, f"status.nodeInfo.{each}", "") or UNKNOWN for each in software),
    ]


def _roles(labels: Json) -> str:
    prefix = "node-role.kubernetes.io/"
    roles = {key.removeprefix(prefix) for key in labels if key.startswith(prefix)}
    return _joined(sorted(roles | {labels.get("kubernetes.io/role") or ""}))


def _address(node: Json, type_: str) -> str:
    found = (each for each in dig_objects(node, "status.addresses") if each.get("type") == type_)
    return next((dig(each, "address", "") for each in found), NONE)


def _event(event: Json, now: int) -> Cells:
    first = dig_time(event, "firstTimestamp") or dig_time(event, "eventTime")
    last = dig_time(event, "series.lastObservedTime") or dig_time(event, "lastTimestamp") or first
    kind, name = dig(event, "involvedObject.kind", ""), dig(event, "involvedObject.name", "")
    component = dig(event, "source.component", "") or dig(event, "reportingComponent", "")
    host = dig(event, "source.host", "") or dig(event, "reportingInstance", "")
    return [
        _since(last, now),
        dig(event, "type", ""),
        dig(event, "reason", ""),
        f"{kind.lower()}/{name}" if name else kind.lower(),
        dig(event, "involvedObject.fieldPath", ""),
        f"{component}, {host}" if host else component,
        dig(event, "message", "").strip(),
        _since(first, now),
        dig(event, "series.count", 0) or dig(event, "count", 0) or 1,
        _name(event),
    ]


def _namespace(body: Json, now: int) -> Cells:
    return [_name(body), dig(body, "status.phase", ""), _age(body, now)]


def _config_map(body: Json, now: int) -> Cells:
    keys = len(dig_map(body, "data")) + len(dig_map(body, "binaryData"))
    return [_name(body), keys, _age(body, now)]


def _secret(body: Json, now: int) -> Cells:
    return [_name(body), dig(body, "type", ""), len(dig_map(body, "data")), _age(body, now)]


def _lease(body: Json, now: int) -> Cells:
    return [_name(body), dig(body, "spec.holderIdentity", ""), _age(body, now)]


def _simulation(body: Json, now: int) -> Cells:
    state = "Paused" if body.get("paused") else "Running"
    speed = f"{dig(body, 'speed', 0.0) or dig(body, 'speed', 1):g}"
    stopped = _joined(dig(body, "stopped", list[object]()))
    return [_name(body), state, dig(body, "tick", 0), dig(body, "now", ""), speed, stopped]


def _component(body: Json, now: int) -> Cells:
    pid = str(dig(body, "pid", 0) or NONE)
    watches = _joined(dig(body, "watches", list[object]()))
    return [_name(body), dig(body, "state", ""), pid, dig(body, "queued", 0), watches]


def _load(body: Json, now: int) -> Cells:
    rules = dig_objects(body, "rules")
    selectors = "; ".join(dig(each, "selector", "") or "<all>" for each in rules)
    return [_name(body), len(rules), selectors or NONE]


def _pod_report(body: Json, now: int) -> Cells:
    def total(field: str) -> int:
        return sum(dig(each, field, 0) for each in dig_objects(body, "containers"))

    return [
        _name(body),
        dig(body, "nodeName", ""),
        format_amount("cpu", total("cpu")),
        format_amount("cpu", total("cpuWanted")),
        format_amount("memory", total("memory")),
    ]


def _name_and_age(body: Json, now: int) -> Cells:
    return [_name(body), _age(body, now)]


def _name(body: Json) -> str:
    return dig(body, "metadata.name", "")


def _age(body: Json, now: int) -> str:
    return _since(dig_time(body, "metadata.creationTimestamp"), now)


def _since(then: int | None, now: int) -> str:
    return UNKNOWN if then is None else format_age(now - then)


def _joined(words: Iterable[object]) -> str:
    return ",".join(str(word) for word in words if word) or NONE


# `+` marks a column that only `-o wide` shows, and `#` one that is declared an integer.
_TEMPLATE = "+Containers, +Images, +Selector"
_COLUMNS: dict[str, tuple[str, Callable[[Json, int], Cells]]] = {
    "Pod": (
        "Name, Ready, Status, Restarts, Age, +IP, +Node, +Nominated Node, +Readiness Gates",
        _pod,
    ),
    "Deployment": (f"Name, Ready, Up-to-date, Available, Age, {_TEMPLATE}", _deployment),
    "ReplicaSet": (f"Name, #Desired, #Current, #Ready, Age, {_TEMPLATE}", _replica_set),
    "Node": (
        "Name, Status, Roles, Age, Version, +Internal-IP, +External-IP, +OS-Image,"
        " +Kernel-Version, +Container-Runtime",
        _node,
    ),
    "Event": (
        "Last Seen, Type, Reason, Object, +Subobject, +Source, Message, +First Seen, +Count, +Name",
        _event,
    ),
    "Namespace": ("Name, Status, Age", _namespace),
    "ConfigMap": ("Name, Data, Age", _config_map),
    "Secret": ("Name, Type, Data, Age", _secret),
    "Lease": ("Name, Holder, Age", _lease),
    "Simulation": ("Name, State, #Tick, Time, Speed, Stopped", _simulation),
    "Component": ("Name, State, PID, #Queued, +Watches", _component),
    "Load": ("Name, #Rules, Selectors", _load),
    "PodReport": ("Name, Node, CPU, CPU Wanted, Memory", _pod_report),
}
