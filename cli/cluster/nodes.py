"""The nodes that `up` runs kubelets for: from its flags or a cluster file."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cli.options import MAX_NODES
from miniplane.api.errors import SetupError
from miniplane.files import read_file
from miniplane.protocol import Json
from miniplane.quantity import parse_quantity

if TYPE_CHECKING:
    from miniplane.manifests.reader import Document

DEFAULT_SIZE = ("2", "2Gi", "110")

_WORD = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_DOMAIN = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*"
_EFFECTS = ("NoSchedule", "PreferNoSchedule", "NoExecute")
_SIZES = ("cpu", "memory", "pods")


class TaintPlan(NamedTuple):
    key: str
    value: str
    effect: str

    @classmethod
    def parse(cls, text: str) -> "TaintPlan":
        """From kubectl's spelling: key=value:Effect."""
        pair, _, effect = text.partition(":")
        key, _, value = pair.partition("=")
        return cls(key, value, effect)


@dataclass(frozen=True)
class NodePlan:
    name: str
    cpu: str = DEFAULT_SIZE[0]
    memory: str = DEFAULT_SIZE[1]
    pods: str = DEFAULT_SIZE[2]
    labels: dict[str, str] = field(default_factory=dict)
    taints: list[TaintPlan] = field(default_factory=list)
    resources: dict[str, str] = field(default_factory=dict)

    def arguments(self) -> list[str]:
        """For `miniplane kubelet`."""
        return [
            *(self.name, "--node-size", self.cpu, self.memory, self.pods),
            *(f"--label={key}={value}" for key, value in self.labels.items()),
            *(f"--taint={key}={value}:{effect}" for key, value, effect in self.taints),
            *(f"--resource={name}={amount}" for name, amount in self.resources.items()),
        ]

    def mistakes(self) -> list[tuple[str, str]]:
        """Each wrong field, and what is wrong with it."""
        found = []
        if len(self.name) > 63 or not re.fullmatch(_DOMAIN, self.name):
            found.append(("name", f'"{self.name}" is not a node name such as worker-01'))
        amounts = {"cpu": self.cpu, "memory": self.memory}
        amounts |= {f"resources.{name}": amount for name, amount in self.resources.items()}
        for path, amount in amounts.items():
            if not _is_quantity(amount):
                found.append((path, f'{path}: "{amount}" is not an amount such as 2, 500m or 2Gi'))
        if _is_quantity(self.memory) and 0 < parse_quantity(self.memory) < 2**20:
            found.append(("memory", f'memory: "{self.memory}" counts bytes; add a unit, as in 2Gi'))
        if not re.fullmatch("[0-9]{1,6}", self.pods):
            found.append(("pods", f'pods: "{self.pods}" is not a whole number such as 110'))
        for name in self.resources:
            if not _is_pair(name, "") or name in _SIZES:
                found.append((f"resources.{name}", f'"{name}" is not a name like example.com/gpu'))
        for key, value in self.labels.items():
            if not _is_pair(key, value):
                found.append((f"labels.{key}", f'"{key}={value}" is not a label such as disk=ssd'))
        for index, (key, value, effect) in enumerate(self.taints):
            if not _is_pair(key, value):
                found.append((f"taints[{index}]", f'"{key}={value}" is not a key=value of a taint'))
            if effect not in _EFFECTS:
                message = f'the effect of a taint is one of {", ".join(_EFFECTS)}, not "{effect}"'
                found.append((f"taints[{index}].effect", message))
        return found

    def checked(self) -> "NodePlan":
        if mistakes := self.mistakes():
            raise SetupError(mistakes[0][1])
        return self


def equal_nodes(count: int, size: tuple[str, str, str]) -> list[NodePlan]:
    return [NodePlan(f"worker-{number:02}", *size).checked() for number in range(1, count + 1)]


def read_cluster_file(path: Path) -> list[NodePlan]:
    from miniplane.manifests.reader import MAX_BYTES, read_yaml  # most starts need no YAML
    from miniplane.manifests.scalars import VERSION_1

    file = read_yaml(read_file(path, MAX_BYTES), str(path), VERSION_1)
    if not isinstance(file.body, dict) or str(file.body.get("version")) != "1":
        raise file.error("version", "this miniplane reads cluster files that have `version: 1`")
    nodes = _fields(file, "", file.body, ("version", "nodes")).get("nodes")
    if not isinstance(nodes, list) or len(nodes) > MAX_NODES:
        raise file.error("nodes", f"nodes must be a list, of {MAX_NODES} at most")
    plans: dict[str, NodePlan] = {}
    for index, node in enumerate(nodes):
        plan = _written_node(file, f"nodes[{index}]", node)
        for where, message in plan.mistakes():
            raise file.error(f"nodes[{index}].{where}", message)
        if plans.setdefault(plan.name, plan) is not plan:
            raise file.error(f"nodes[{index}].name", f'there are two nodes named "{plan.name}"')
    return list(plans.values())


def _written_node(file: "Document", path: str, node: Any) -> NodePlan:
    given = _fields(file, path, node, ("name", *_SIZES, "labels", "taints", "resources"))
    if "name" not in given:
        raise file.error(path, "this node needs a name")
    if not isinstance(given.setdefault("taints", []), list):
        raise file.error(f"{path}.taints", "taints must be a list: begin each with `- `")
    labels = _fields(file, f"{path}.labels", given.get("labels", {}))
    resources = _fields(file, f"{path}.resources", given.get("resources", {}))
    return NodePlan(
        _text(file, f"{path}.name", given["name"]),
        **{key: str(given[key]) for key in _SIZES if key in given},
        labels={key: _text(file, f"{path}.labels.{key}", value) for key, value in labels.items()},
        taints=[
            _written_taint(file, f"{path}.taints[{index}]", taint)
            for index, taint in enumerate(given["taints"])
        ],
        resources={name: str(amount) for name, amount in resources.items()},
    )


def _written_taint(file: "Document", path: str, taint: Any) -> TaintPlan:
    given = _fields(file, path, taint, TaintPlan._fields)
    return TaintPlan(*(_text(file, f"{path}.{k}", given.get(k, "")) for k in TaintPlan._fields))


def _fields(file: "Document", path: str, value: Any, known: tuple[str, ...] = ()) -> Json:
    if not isinstance(value, dict):
        raise file.error(path, f"{path} must be `key: value` lines")
    for key in value:
        if known and key not in known:
            raise file.error(f"{path}.{key}", f'unknown field "{key}": use {", ".join(known)}')
        if value[key] is None:
            raise file.error(f"{path}.{key}", f"{key} has no value: give it one, or remove it")
    return dict(value)


def _text(file: "Document", path: str, value: Any) -> str:
    if not isinstance(value, str):
        raise file.error(path, f"{path} must be text: put it in quotes")
    return value


def _is_pair(key: str, value: str) -> bool:
    return bool(re.fullmatch(rf"({_DOMAIN}/)?{_WORD}=({_WORD})?", f"{key}={value}"))


def _is_quantity(text: str) -> bool:
    try:
        return 0 <= parse_quantity(text) < 2**63
    except ValueError:
        return False
