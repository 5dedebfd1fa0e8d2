"""Removes the Pods that nobody else ever would. Its counterpart is Kubernetes' Pod GC controller.

Only a kubelet finishes a Pod's deletion, and a ReplicaSet ignores its Failed Pods.
"""

from controllers.base import Controller, number_in
from controllers.ownership import controller_key
from controllers.replicaset.counting import has_failed
from miniplane import timings
from miniplane.models import Condition, Node, Pod, ReplicaSet
from miniplane.models.meta import with_condition
from miniplane.protocol import GROUP

OUT_OF_SERVICE = "node.kubernetes.io/out-of-service"
# On a Pod, in seconds since 1970. A deleted Node leaves no timestamp to count from.
NODE_MISSING_SINCE = f"{GROUP}/node-missing-since"
# Enough to see what went wrong, and for the ReplicaSet to work out its back-off.
FAILED_PODS_KEPT = 5

_NODE_GONE = Condition(
    type="DisruptionTarget",
    status="True",
    reason="DeletionByPodGC",
    message="PodGC: node no longer exists",
)


class StrandedPodCollector(Controller):
    """For Pods whose kubelet will not be back. A key is a node's name."""

    name = "pod-garbage-collector"

    async def reconcile(self, key: str) -> None:
        pods = [pod for pod in self.caches.pods_on(key) if not _already_forced(pod)]
        if not pods:
            return
        # A Node that is missing from the cache may only be too new for it.
        node = self.caches.nodes.get(key) or await self.client.get(Node, key)
        if node is None:
            await self.component.for_each(pods, self._wait_then_remove)
            return
        for pod in pods:
            if pod.deleting and _is_out_of_service(node):
                await self._remove(pod, f"its node, {key}, is declared out of service")
            elif NODE_MISSING_SINCE in pod.metadata.annotations:
                why = f"its node, {key}, has appeared in time"
                await self.edit(pod, annotations={NODE_MISSING_SINCE: None}, why=why)

    def watch(self) -> None:
        self.watch_aspect(self.caches.nodes, _is_out_of_service, lambda node: [node.name])
        self.loop.watch(self.caches.pods, self._if_stranded)

    async def _wait_then_remove(self, pod: Pod) -> None:
        node, now = pod.spec.node_name, self.clock.now()
        since = number_in(pod, NODE_MISSING_SINCE)
        if since is None:
            why = f"there is no Node {node}; it has {timings.NODE_SILENCE}s to appear"
            await self.edit(pod, annotations={NODE_MISSING_SINCE: str(now)}, why=why)
        elif now < since + timings.NODE_SILENCE:
            self.loop.wake_at(node, since + timings.NODE_SILENCE)
        else:
            why = f"there is no Node {node}, so no kubelet will ever run or remove it"
            await self._remove(pod, why, _NODE_GONE)

    async def _remove(self, pod: Pod, why: str, condition: Condition | None = None) -> None:
        if not pod.finished:
            conditions = pod.status.conditions
            if condition:
                conditions = with_condition(conditions, condition, self.clock.now())
            failed = pod.replace(status=pod.status.replace(phase="Failed", conditions=conditions))
            await self.client.replace(failed, subresource="status", why=why)
        await self.client.delete(pod, grace=0, why=why)

    def _if_stranded(self, pod: Pod) -> list[str]:
        if not (name := pod.spec.node_name):
            return []
        node = self.caches.nodes.get(name)
        marked = NODE_MISSING_SINCE in pod.metadata.annotations
        return [name] if not node or marked or (pod.deleting and _is_out_of_service(node)) else []


class FailedPodCollector(Controller):
    """For the Pods that a kubelet refuses, one after another. A key is a ReplicaSet's."""

    name = "pod-garbage-collector"

    async def reconcile(self, key: str) -> None:
        if replica_set := self.caches.replica_sets.get(key):
            failed = list(filter(has_failed, self.caches.controlled_by(replica_set, Pod)))
            failed.sort(key=lambda pod: pod.metadata.creation_timestamp or 0)
            why = f"only the last {FAILED_PODS_KEPT} Failed Pods of a ReplicaSet are kept"
            await self.component.for_each(
                failed[:-FAILED_PODS_KEPT], lambda pod: self.client.delete(pod, why=why)
            )

    def watch(self) -> None:
        self.loop.watch(
            self.caches.pods, lambda pod: controller_key(pod, ReplicaSet) if has_failed(pod) else []
        )


def _is_out_of_service(node: Node) -> bool:
    """An administrator's word that the machine is off, so that its Pods cannot still be running."""
    return any(taint.key == OUT_OF_SERVICE for taint in node.spec.taints) and not node.ready


def _already_forced(pod: Pod) -> bool:
    """Only a finalizer keeps such a Pod, and that is for its owner to remove."""
    return pod.deleting and pod.metadata.deletion_grace_period_seconds == 0
