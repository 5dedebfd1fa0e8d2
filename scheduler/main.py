"""The scheduler: finds a node for each Pod that has none, and writes that down as a binding.

Its counterpart is kube-scheduler. It only decides: the node's kubelet starts the Pod.
"""

from miniplane import Component
from miniplane.models import Namespace, Node, Pod
from scheduler.bindings import UnansweredBindings
from scheduler.cache import Cache
from scheduler.decision import POLICIES, decide
from scheduler.preemption.preemptor import Preemptor
from scheduler.queue import SchedulingQueue, queue_order
from scheduler.unschedulable import UnschedulablePods
from scheduler.volume_binding import VolumeBinder

NAME = "default-scheduler"


class Scheduler:
    async def reconcile(self, key: str) -> None:
        pod = self.queue.take(key)
        if not pod or not self._needs_a_node(pod):
            return
        # A binding that got no answer may still arrive, so we send the same one again.
        decision = self.unanswered.get(key)
        if not decision:
            if self.cache.reservation(key):
                return  # It is bound already, and the informer has not seen that yet.
            decision = decide(pod, self.cache, self.policies[pod.spec.scheduler_name])
            if not decision.node:
                await self.preemptor.make_room_or_wait(pod, decision)
                return
            # Count the Pod before the first await, or the next Pod would be given the same room.
            self.cache.assume(pod, decision.node)
            if not await self.volumes.prepare(pod, decision.node):
                return

        with self.unanswered.sending(key, decision):
            table = decision.table.as_annotation(pod)
            await self.component.client.bind(
                pod, decision.node, annotations=table, why=decision.why
            )
        self.component.record(pod, "Scheduled", f"Successfully assigned {key} to {decision.node}")

    def __init__(self, component: Component, policy: str = "first-fit") -> None:
        self.component = component
        self.policies = {NAME: policy} | {name: name for name in POLICIES}
        self.cache = Cache()
        self.pods = component.informer(Pod)
        self.pods.subscribe(self._pod_changed)
        component.informer(Node).subscribe(self.cache.node_changed)
        component.informer(Namespace).subscribe(self.cache.groups.namespace_changed)
        # Decisions are made one at a time, but 64 bindings may be on their way.
        loop = component.loop(NAME, self.reconcile, workers=64, order=queue_order(self.pods))
        self.queue = SchedulingQueue(loop, self.pods)
        self.unschedulable = UnschedulablePods(component, self.queue)
        self.preemptor = Preemptor(component, self.cache, self.unschedulable)
        self.volumes = VolumeBinder(component, self.queue, self.cache, self.unschedulable)
        self.unanswered = UnansweredBindings(self.cache, self.unschedulable)

    def _needs_a_node(self, pod: Pod) -> bool:
        spec = pod.spec
        left_alone = spec.node_name or spec.scheduling_gates or pod.deleting or pod.finished
        return not left_alone and spec.scheduler_name in self.policies

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        pod = new or old
        assert pod
        if new and self._needs_a_node(new):
            self.queue.add(pod.key)
            return
        self.unanswered.forget(pod.key)
        before = self.cache.release(pod.key)
        # A Terminating Pod still runs, so it keeps its reservation. A finished one does not.
        if new and new.spec.node_name and not new.finished:
            self.cache.reserve(new, new.spec.node_name)
        if before and before != self.cache.reservation(pod.key):
            self.unschedulable.retry_all()


def setup(component: Component, policy: str = "first-fit") -> None:
    Scheduler(component, policy)
