"""Sums of requests and limits, from plain JSON: the models would take too long to import."""

import math
from collections import Counter

from miniplane.protocol import Json
from miniplane.quantity import amount, format_amount


def amounts(quantities: dict[str, str]) -> Counter[str]:
    return Counter({name: amount(name, text) for name, text in quantities.items()})


def declared(holder: Json, which: str) -> Counter[str]:
    """The `requests` or `limits` of a container."""
    return amounts(holder.get("resources", {}).get(which, {}))


def pod_total(pod: Json, which: str = "requests") -> Counter[str]:
    """The rule of `PodSpec.requests`: init containers run one at a time, and sidecars stay."""
    spec = pod["spec"]
    staying: Counter[str] = Counter()
    peak: Counter[str] = Counter()
    for container in spec.get("initContainers", []):
        peak |= staying + declared(container, which)
        if container.get("restartPolicy") == "Always":
            staying += declared(container, which)
    total = sum((declared(each, which) for each in spec["containers"]), staying) | peak
    return Counter({**total, **declared(spec, which)})


def reserves(pod: Json) -> bool:
    """Whether it holds a place on a node. A Terminating Pod still does."""
    return bool(pod["spec"].get("nodeName")) and pod["status"].get("phase") not in (
        "Succeeded",
        "Failed",
    )


def rounded(resource: str, value: int) -> str:
    """Memory in whole Mi, so that a column compares at a glance."""
    return (
        f"{math.ceil(value / 2**20)}Mi" if resource == "memory" else format_amount(resource, value)
    )


def share(resource: str, value: int, whole: int) -> str:
    return rounded(resource, value) + (f" ({100 * value // whole}%)" if whole else "")
