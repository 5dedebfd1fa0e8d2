"""What the kubelet knows when it decides about one Pod, and what comes of the decision."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kubelet.admission import Refusal
from kubelet.catalog import Catalog
from kubelet.config import Config
from miniplane.models import Container, Pod
from miniplane.models.simulation import LoadRule, PodReport


@dataclass(frozen=True)
class World:
    """Everything but the Pod itself."""

    now: int
    # A failed probe need not change any object, so this keeps it from being announced twice.
    last_look: int
    catalog: Catalog
    node_size: Mapping[str, int]
    host_ip: str
    free_ip: str
    config: Config
    rules: Sequence[LoadRule] = ()
    report: PodReport | None = None
    refusal: Refusal | None = None


class News(NamedTuple):
    """An Event to record."""

    reason: str
    message: str
    warning: bool
    part: str


@dataclass
class Plan:
    """Filled in by the decision, and then carried out by the control loop."""

    pod: Pod
    world: World
    # Set only if it differs from the stored one.
    report: PodReport | None = None
    remove: bool = False
    wake_at: int | None = None
    events: list[News] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.now = self.world.now
        self.status = self.pod.status

    def due(self, time: int) -> bool:
        """Whether this time has come. If not, the Pod is looked at again when it does."""
        if time > self.now:
            self.wake_at = min(time, self.wake_at or time)
        return time <= self.now

    def because(self, reason: str) -> None:
        self.reasons.append(reason)

    def tell(self, reason: str, message: str, about: Container | None = None) -> None:
        self.events.append(News(reason, message, False, self._part(about)))

    def warn(self, reason: str, message: str, about: Container | None = None) -> None:
        self.events.append(News(reason, message, True, self._part(about)))

    @property
    def why(self) -> str:
        return "; ".join(self.reasons) or "its status no longer matched what runs on the node"

    def is_init(self, container: Container) -> bool:
        return any(container is each for each in self.pod.spec.init_containers)

    def is_sidecar(self, container: Container) -> bool:
        return container.restart_policy == "Always" and self.is_init(container)

    def _part(self, container: Container | None) -> str:
        if not container:
            return ""
        group = "initContainers" if self.is_init(container) else "containers"
        return f"spec.{group}{{{container.name}}}"
