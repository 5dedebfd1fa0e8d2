"""Turns a sandbox into its PodReport and back, and a node's or shared disk into its report.

They have no counterpart. A real API server calls the kubelet for logs and metrics, and a real
container outlives its kubelet. Ours calls nobody, and keeps everything so that it can be rewound.
"""

from typing import Any, TypeVar

import structlog
from pydantic import TypeAdapter

from kubelet.runtime.linux.disk import Disk
from kubelet.runtime.linux.state import Container, PodState
from kubelet.runtime.load import Use
from kubelet.runtime.packing import Base, pack, unpack
from kubelet.runtime.sandbox import Host, SimulatedSandbox
from miniplane.models import ObjectMeta, Pod
from miniplane.models.simulation import ContainerReport, DiskReport, PodReport

log = structlog.get_logger()

T = TypeVar("T", PodState, Disk)
R = TypeVar("R", bound=DiskReport)
# The key of the base among a report's blocks.
_BASE = "base"
_ADAPTERS: dict[type, TypeAdapter[Any]] = {}


def pod_report(sandbox: SimulatedSandbox) -> PodReport | None:
    """A Pod gets its report when its first container is created."""
    pod, state, usage = sandbox.pod, sandbox.state, sandbox.load.usage()
    if not state.containers:
        return None
    entries = {
        name: _entry(each, usage.get(name, Use())) for name, each in state.containers.items()
    }
    text = to_json(state)
    if len(state.containers) > sandbox.base.containers:
        sandbox.base = Base(text, pack(text), len(state.containers))
    return PodReport(
        metadata=ObjectMeta(name=pod.name, namespace=pod.namespace),
        pod_uid=pod.uid,
        node_name=pod.spec.node_name,
        containers=list((sandbox.reported | entries).values()),
        state=pack(text, sandbox.base.text),
        blocks={**state.disk.blocks, _BASE: sandbox.base.packed},
    )


def sandbox_from(host: Host, pod: Pod, report: PodReport | None) -> SimulatedSandbox:
    report = report if report and report.pod_uid == pod.uid else PodReport()
    state = state_of(report) or PodState(pod.uid)
    for entry in report.containers:
        if container := state.containers.get(entry.name):
            container.log, container.previous_log = list(entry.log), entry.previous_log
            container.lines_dropped = entry.lines_dropped
    sandbox = SimulatedSandbox(host, pod, state, report.containers)
    sandbox.base = Base(base_of(report), report.blocks.get(_BASE, ""), len(state.containers))
    return sandbox


def state_of(report: PodReport) -> PodState | None:
    state = _from_json(PodState, report.state, base_of(report))
    if state:
        state.disk.blocks = {key: block for key, block in report.blocks.items() if key != _BASE}
    return state


def base_of(report: PodReport) -> bytes:
    return unpack(report.blocks.get(_BASE, ""))


def disk_report(kind: type[R], name: str, node: str, disk: Disk) -> R:
    meta = ObjectMeta(name=name)
    state = pack(to_json(disk))
    return kind(metadata=meta, node_name=node, state=state, blocks=dict(disk.blocks))


def disk_from(report: DiskReport | None) -> Disk:
    disk = _from_json(Disk, report.state if report else "") or Disk()
    disk.blocks = dict(report.blocks) if report else {}
    return disk


def to_json(value: PodState | Disk) -> bytes:
    return _adapter(type(value)).dump_json(value, exclude_defaults=True)


def _entry(container: Container, use: Use) -> ContainerReport:
    return ContainerReport(
        name=container.name,
        run=container.attempt,
        log=list(container.log),
        lines_dropped=container.lines_dropped,
        previous_log=container.previous_log,
        assumptions=list(container.assumptions),
        **use._asdict(),
    )


def _from_json(kind: type[T], packed: str, base: bytes = b"") -> T | None:
    if not packed:
        return None
    try:
        value: T = _adapter(kind).validate_json(unpack(packed, base))
    except ValueError:
        log.warning("a report was edited and cannot be read, so its containers start again")
        return None
    return value


def _adapter(kind: type) -> TypeAdapter[Any]:
    """It is slow to make, so it is made when the first container starts."""
    if kind not in _ADAPTERS:
        _ADAPTERS[kind] = TypeAdapter(kind)
    return _ADAPTERS[kind]
