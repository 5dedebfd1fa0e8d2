"""Defaults and validation for Nodes and their Leases."""

from apiserver.errors import invalid
from apiserver.rules.common import LABEL_VALUE, QUALIFIED_NAME, Problems, each, one_of, unique
from apiserver.rules.placement import EFFECTS
from miniplane.models import Lease, Node
from miniplane.protocol import Json
from miniplane.quantity import parse_quantity


def default(node: Json) -> None:
    if "capacity" in node["status"]:
        node["status"].setdefault("allocatable", node["status"]["capacity"])


def check(node: Node) -> Problems:
    taints = list(each("spec.taints", node.spec.taints))
    for where, taint in taints:
        yield from QUALIFIED_NAME.check(f"{where}.key", taint.key)
        yield from LABEL_VALUE.check(f"{where}.value", taint.value)
        yield from one_of(f"{where}.effect", taint.effect, *EFFECTS)
    yield from unique((where, f"{taint.key}:{taint.effect}") for where, taint in taints)
    for name, value in node.status.node_info.items():
        if not isinstance(value, dict if name == "swap" else str):
            yield invalid(f"status.nodeInfo.{name}", value, "must be text")
    sizes = {"capacity": node.status.capacity, "allocatable": node.status.allocatable}
    for side, amounts in sizes.items():
        for name, text in amounts.items():
            if parse_quantity(text) < 0:
                yield invalid(f"status.{side}.{name}", text, "must be greater than or equal to 0")


def check_lease(lease: Lease) -> Problems:
    duration = lease.spec.lease_duration_seconds
    if duration is not None and duration <= 0:
        yield invalid("spec.leaseDurationSeconds", duration, "must be greater than 0")
