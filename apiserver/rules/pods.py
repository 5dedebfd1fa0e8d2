"""A Pod's defaults, what makes it valid, and the little of it that may change."""

import math
from collections.abc import Iterator

from apiserver.errors import invalid, not_allowed, required
from apiserver.rules.common import (
    DNS_LABEL,
    DNS_SUBDOMAIN,
    QUALIFIED_NAME,
    Problems,
    check_labels,
    each,
    one_of,
    unique,
)
from apiserver.rules.containers import check_container, check_resources
from apiserver.rules.placement import check_affinity, check_toleration
from miniplane import timings
from miniplane.models import Pod, PodSpec
from miniplane.models.volume import Volume
from miniplane.protocol import Json
from miniplane.quantity import amount, canonical, parse_quantity

_CONTAINER_LISTS = ("containers", "initContainers")
_PROBE_DEFAULTS = {"periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3}
_NODE_FAILURES = ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")
_MAY_CHANGE = (
    "pod updates may not change fields other than `spec.containers[*].image`,"
    "`spec.initContainers[*].image`,`spec.activeDeadlineSeconds`,"
    "`spec.tolerations` (only additions to existing tolerations),"
    "`spec.schedulingGates` (only removals)"
)


def default_spec(spec: Json) -> None:
    """The defaults that a template gets too."""
    for container in _containers(spec):
        image = container.get("image", "")
        tag = image.partition("@")[0].rpartition("/")[2].partition(":")[2]
        floating = tag == "latest" or not (tag or "@" in image)
        container.setdefault("imagePullPolicy", "Always" if floating else "IfNotPresent")
        for name in ("startupProbe", "livenessProbe", "readinessProbe"):
            if probe := container.get(name):
                probe.update(
                    {key: value for key, value in _PROBE_DEFAULTS.items() if not probe[key]}
                )
                if "httpGet" in probe:
                    probe["httpGet"] = {"path": "/", "scheme": "HTTP"} | probe["httpGet"]
        for side in ("requests", "limits"):
            amounts = container["resources"].get(side, {})
            amounts.update({name: _in_millis(text) for name, text in amounts.items()})
    if account := spec.get("serviceAccountName") or spec.get("serviceAccount"):
        spec["serviceAccountName"] = spec["serviceAccount"] = account
    for volume in spec.get("volumes", []):
        if volume.keys() <= {"name"}:
            volume["emptyDir"] = {}


def _in_millis(text: str) -> str:
    """Requests and limits are rounded up to whole thousandths."""
    millis = parse_quantity(text) * 1000
    return text if millis.denominator == 1 else canonical(f"{math.ceil(millis)}m")


def default(pod: Json) -> None:
    spec = pod["spec"]
    default_spec(spec)
    spec.setdefault("enableServiceLinks", True)
    spec.setdefault("priority", 0)
    spec.setdefault("preemptionPolicy", "PreemptLowerPriority")
    requested = set()
    for container in _containers(spec):
        resources = container["resources"]
        if "limits" in resources:
            resources["requests"] = resources["limits"] | resources.get("requests", {})
        requested |= resources.get("requests", {}).keys()
        for port in container.get("ports", []) if spec.get("hostNetwork") else []:
            port.setdefault("hostPort", port.get("containerPort", 0))
    for name, limit in spec.get("resources", {}).get("limits", {}).items():
        if name not in requested:
            spec["resources"].setdefault("requests", {}).setdefault(name, limit)
    # Every Pod bears a failed node for a while, so that a short silence evicts nothing.
    tolerations = spec.setdefault("tolerations", [])
    for key in _NODE_FAILURES:
        if not any(_names(toleration, key) for toleration in tolerations):
            bearing = {"effect": "NoExecute", "tolerationSeconds": timings.DEFAULT_TOLERATION}
            tolerations.append({"key": key, "operator": "Exists", **bearing})


def _names(toleration: Json, key: str) -> bool:
    return toleration.get("key", key) == key and toleration.get("effect") in (None, "NoExecute")


def initialise(pod: Json) -> None:
    pod["status"] = {"phase": "Pending", "qosClass": _qos_class(pod["spec"])}
    if pod["spec"].get("schedulingGates"):
        gated = {
            "type": "PodScheduled",
            "status": "False",
            "reason": "SchedulingGated",
            "message": "Scheduling is blocked due to non-empty scheduling gates",
            "lastTransitionTime": pod["metadata"]["creationTimestamp"],
        }
        pod["status"]["conditions"] = [gated]


def _qos_class(spec: Json) -> str:
    whole = spec.get("resources")
    pairs = [
        [parse_quantity(resources.get(side, {}).get(name, "0")) for side in ("requests", "limits")]
        for resources in ([whole] if whole else [each["resources"] for each in _containers(spec)])
        for name in ("cpu", "memory")
    ]
    if not any(request or limit for request, limit in pairs):
        return "BestEffort"
    return "Guaranteed" if all(0 < request == limit for request, limit in pairs) else "Burstable"


def _containers(spec: Json) -> Iterator[Json]:
    return (container for name in _CONTAINER_LISTS for container in spec.get(name, []))


def check(pod: Pod) -> Problems:
    yield from check_spec("spec", pod.spec)
    for where, container in each("spec.containers", pod.spec.containers):
        if container.image != container.image.strip():
            rule = "must not have leading or trailing whitespace"
            yield invalid(f"{where}.image", container.image, rule)
    if pod.spec.node_name and pod.spec.scheduling_gates:
        yield not_allowed("spec.nodeName", "cannot be set until all schedulingGates are cleared")


def check_spec(field: str, spec: PodSpec) -> Problems:
    if not spec.containers:
        yield required(f"{field}.containers")
    containers = [
        *each(f"{field}.containers", spec.containers),
        *each(f"{field}.initContainers", spec.init_containers),
    ]
    volumes = {volume.name for volume in spec.volumes}
    for index, (where, container) in enumerate(containers):
        yield from check_container(where, container, volumes, init=index >= len(spec.containers))
    yield from unique((f"{where}.name", container.name) for where, container in containers)
    yield from unique(
        (f"{where}.hostPort", f"{port.protocol}/{port.host_ip}/{port.host_port}")
        for container_field, container in containers[: len(spec.containers)]
        for where, port in each(f"{container_field}.ports", container.ports)
        if port.host_port
    )
    for where, volume in each(f"{field}.volumes", spec.volumes):
        yield from _check_volume(where, volume)
    yield from unique((f"{at}.name", v.name) for at, v in each(f"{field}.volumes", spec.volumes))
    yield from one_of(f"{field}.restartPolicy", spec.restart_policy, "Always", "OnFailure", "Never")
    if spec.active_deadline_seconds is not None and spec.active_deadline_seconds < 1:
        where = f"{field}.activeDeadlineSeconds"
        yield invalid(where, spec.active_deadline_seconds, "must be greater than 0")
    if spec.hostname:
        yield from DNS_LABEL.check(f"{field}.hostname", spec.hostname)
    yield from _check_pod_resources(f"{field}.resources", spec)
    yield from _check_placement(field, spec)


def _check_pod_resources(field: str, spec: PodSpec) -> Problems:
    if spec.resources:
        yield from check_resources(field, spec.resources)
        of_containers = spec.replace(resources=None).requests()
        for name, text in (spec.resources.limits | spec.resources.requests).items():
            yield from one_of(f"{field}[{name}]", name, "cpu", "memory")
            if amount(name, text) < of_containers[name]:
                rule = "must be greater than or equal to aggregate container requests"
                yield invalid(f"{field}.requests[{name}]", text, rule)


def _check_placement(field: str, spec: PodSpec) -> Problems:
    if spec.node_name:
        yield from DNS_SUBDOMAIN.check(f"{field}.nodeName", spec.node_name)
    yield from check_labels(f"{field}.nodeSelector", spec.node_selector)
    for where, toleration in each(f"{field}.tolerations", spec.tolerations):
        yield from check_toleration(where, toleration)
    if spec.affinity:
        yield from check_affinity(f"{field}.affinity", spec.affinity)
    gates = [
        (at, gate.name) for at, gate in each(f"{field}.schedulingGates", spec.scheduling_gates)
    ]
    for where, name in gates:
        yield from QUALIFIED_NAME.check(where, name)
    yield from unique(gates)


def _check_volume(field: str, volume: Volume) -> Problems:
    yield from DNS_LABEL.check(f"{field}.name", volume.name)
    for source in sorted(volume.to_wire().keys() - {"name"})[1:]:
        yield not_allowed(f"{field}.{source}", "may not specify more than 1 volume type")
    if volume.config_map and not volume.config_map.name:
        yield required(f"{field}.configMap.name")
    if volume.secret and not volume.secret.secret_name:
        yield required(f"{field}.secret.secretName")
    if volume.persistent_volume_claim and not volume.persistent_volume_claim.claim_name:
        yield required(f"{field}.persistentVolumeClaim.claimName")


def check_update(old: Json, new: Json) -> Problems:
    before, after = old["spec"], new["spec"]
    if not _tolerated(before) <= _tolerated(after):
        yield not_allowed("spec.tolerations", "existing toleration can not be modified")
    gates = before.get("schedulingGates", [])
    if any(gate not in gates for gate in after.get("schedulingGates", [])):
        yield not_allowed("spec.schedulingGates", "only deletion is allowed")
    deadline = before.get("activeDeadlineSeconds")
    if deadline and after.get("activeDeadlineSeconds", deadline + 1) > deadline:
        rule = "must be less than or equal to previous value"
        yield invalid("spec.activeDeadlineSeconds", after.get("activeDeadlineSeconds"), rule)
    if _fixed_part(before, gated=bool(gates)) != _fixed_part(after, gated=bool(gates)):
        yield not_allowed("spec", _MAY_CHANGE)


def _tolerated(spec: Json) -> set[tuple[str | None, ...]]:
    parts = ("key", "operator", "value", "effect")
    return {tuple(map(toleration.get, parts)) for toleration in spec.get("tolerations", [])}


def _fixed_part(spec: Json, *, gated: bool) -> Json:
    free = {"tolerations", "schedulingGates", "activeDeadlineSeconds"}
    if gated:  # no scheduler has looked at it yet
        free |= {"nodeSelector", "affinity"}
    imageless = {
        name: [container | {"image": ""} for container in spec.get(name, [])]
        for name in _CONTAINER_LISTS
    }
    return {key: value for key, value in spec.items() if key not in free} | imageless
