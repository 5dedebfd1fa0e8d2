"""Deletes the Pods that do not, or no longer, tolerate a NoExecute taint on their node.

Nothing moves a Pod: if it has a ReplicaSet, that makes another. Its counterpart is Kubernetes'
taint eviction controller.
"""

from typing import NamedTuple

from controllers.base import Controller
from controllers.node_lifecycle import wanted_taints
from miniplane.models import Condition, Node, Pod, Taint
from miniplane.models.meta import find_condition

_DISRUPTED = Condition(
    type="DisruptionTarget",
    status="True",
    reason="DeletionByTaintManager",
    message="Taint manager: deleting due to NoExecute taint",
)


class Eviction(NamedTuple):
    time: int
    why: str


class TaintEvictionController(Controller):
    name = "taint-eviction-controller"

    async def reconcile(self, key: str) -> None:
        node, now = self.caches.nodes.get(key), self.clock.now()
        # A Node that came back while we were away has its old taint for a moment longer.
        if node is None or node.spec.taints != wanted_taints(node, self.caches.nodes, now):
            return
        due = []
        for pod in self.caches.pods_on(key):
            if pod.deleting or (eviction := eviction_of(pod, node)) is None:
                continue
            if eviction.time <= now:
                due.append((pod, eviction.why))
            else:
                self.loop.wake_at(key, eviction.time)
        if due and await self._is_current(node):
            await self.component.for_each(due, lambda each: self._evict(*each))

    def watch(self) -> None:
        self.loop.watch(self.caches.nodes, lambda node: self._if_tainted(node.name))
        self.loop.watch(self.caches.pods, lambda pod: self._if_tainted(pod.spec.node_name))

    async def _is_current(self, node: Node) -> bool:
        """A deletion cannot be taken back. If the cache is behind, its next news will wake us."""
        fresh = await self.client.get(Node, node.name)
        return fresh is not None and fresh.metadata == node.metadata

    async def _evict(self, pod: Pod, why: str) -> None:
        await self.set_pod_condition(pod, _DISRUPTED, why=why)
        await self.client.delete(pod, why=why)
        self.component.record(pod, "TaintManagerEviction", f"Marking for deletion Pod {pod.key}")

    def _if_tainted(self, name: str) -> list[str]:
        node = self.caches.nodes.get(name)
        return [name] if node and _evicting_taints(node) else []


def eviction_of(pod: Pod, node: Node) -> Eviction | None:
    """When the Pod must leave its node, or None if it may stay for ever."""
    scheduled = find_condition(pod.status.conditions, "PodScheduled")
    arrived = (scheduled and scheduled.last_transition_time) or pod.metadata.creation_timestamp or 0
    evictions = []
    for taint in _evicting_taints(node):
        which = f"the taint {taint.key}:NoExecute on {node.name}"
        toleration = next((each for each in pod.spec.tolerations if each.tolerates(taint)), None)
        if toleration is None:
            evictions.append(Eviction(0, f"it does not tolerate {which}"))
        elif (seconds := toleration.toleration_seconds) is not None:
            time = max(taint.time_added or 0, arrived) + seconds
            evictions.append(Eviction(time, f"it tolerates {which} for {seconds}s, which are over"))
    return min(evictions, default=None)


def _evicting_taints(node: Node) -> list[Taint]:
    return [taint for taint in node.spec.taints if taint.effect == "NoExecute"]
