"""The scheduler's books: what is reserved on each node, as running totals.

Its counterpart is kube-scheduler's cache. It counts requests, never limits and never use.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from miniplane.models import Node, Pod

ANY_ADDRESS = "0.0.0.0"


class HostPort(NamedTuple):
    number: int
    protocol: str
    address: str


class Needs(NamedTuple):
    """What a Pod takes up on its node."""

    requests: Counter[str]
    ports: list[HostPort]

    @classmethod
    def of(cls, pod: Pod) -> "Needs":
        spec = pod.spec
        requests = spec.requests()
        requests["pods"] = 1
        sidecars = [each for each in spec.init_containers if each.restart_policy == "Always"]
        ports = [
            HostPort(
                port.host_port or port.container_port, port.protocol, port.host_ip or ANY_ADDRESS
            )
            for container in (*sidecars, *spec.containers)
            for port in container.ports
            if port.host_port or spec.host_network
        ]
        return cls(requests, ports)


class Reservation(NamedTuple):
    node: str
    needs: Needs
    likeness: Hashable


@dataclass
class Account:
    """One node, and the sum of the reservations on it."""

    node: Node = field(default_factory=Node)
    allocatable: Counter[str] = field(default_factory=Counter)
    reserved: Counter[str] = field(default_factory=Counter)
    ports: Counter[HostPort] = field(default_factory=Counter)

    def free(self, resource: str) -> int:
        return max(self.allocatable[resource] - self.reserved[resource], 0)


@dataclass
class Crowd:
    """Pods on one node that affinity cannot tell apart. A thousand replicas are matched once."""

    node: str
    sample: Pod
    size: int = 0


class Ledger:
    def __init__(self) -> None:
        # The nodes that exist, in name order.
        self.nodes: dict[str, Account] = {}
        self.namespace_labels: dict[str, dict[str, str]] = {}
        self.crowds: dict[Hashable, Crowd] = {}
        # Those with affinity rules of their own, which bear on every Pod that comes later.
        self.choosy_crowds: dict[Hashable, Crowd] = {}
        # A Pod can be bound to a node that does not exist yet, or no longer.
        self._accounts: defaultdict[str, Account] = defaultdict(Account)
        self._reservations: dict[str, Reservation] = {}

    def set_node(self, node: Node) -> None:
        account = self._accounts[node.name]
        account.node, account.allocatable = node, node.allocatable()
        if node.name not in self.nodes:
            self.nodes = dict(sorted({**self.nodes, node.name: account}.items()))

    def remove_node(self, name: str) -> None:
        del self.nodes[name]

    def reservation(self, key: str) -> Reservation | None:
        return self._reservations.get(key)

    def reserve(self, pod: Pod, node: str) -> None:
        needs, affinity = Needs.of(pod), pod.spec.affinity
        rules = affinity.model_dump_json() if affinity else ""
        likeness = node, pod.namespace, frozenset(pod.labels.items()), rules
        self._reservations[pod.key] = Reservation(node, needs, likeness)
        self._accounts[node].reserved.update(needs.requests)
        self._accounts[node].ports.update(needs.ports)
        crowd = self.crowds.setdefault(likeness, Crowd(node, pod))
        crowd.size += 1
        if affinity and (affinity.pod_affinity or affinity.pod_anti_affinity):
            self.choosy_crowds[likeness] = crowd

    def release(self, key: str) -> Reservation | None:
        """Give back what the Pod had reserved, if anything, and return that."""
        reservation = self._reservations.pop(key, None)
        if reservation:
            node, needs, likeness = reservation
            self._accounts[node].reserved.subtract(needs.requests)
            if needs.ports:
                self._accounts[node].ports -= Counter(needs.ports)
            self.crowds[likeness].size -= 1
            if not self.crowds[likeness].size:
                del self.crowds[likeness]
                self.choosy_crowds.pop(likeness, None)
        return reservation
