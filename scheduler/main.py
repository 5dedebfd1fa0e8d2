"""The scheduler: finds a node for each Pod that has none, and writes that down as a binding.

Its counterpart is kube-scheduler. It only decides: the node's kubelet starts the Pod.
"""

from miniplane import ApiError, Component
from miniplane.models import Condition, Namespace, Node, Pod
from miniplane.models.meta import find_condition, with_condition
from miniplane.protocol import SCHEDULING_ANNOTATION
from scheduler.affinity import required_near
from scheduler.decision import POLICIES, Decision, decide
from scheduler.ledger import Ledger

NAME = "default-scheduler"
# Decisions are made one at a time, but this many bindings may be on their way.
_WORKERS = 16


def setup(component: Component, policy: str = "first-fit") -> None:
    Scheduler(component, policy)


class Scheduler:
    async def reconcile(self, key: str) -> None:
        pod = self._pods.get(key)
        if not pod or not self._is_ours_to_place(pod):
            return
        if key in self._unanswered:
            # That binding may still arrive, so the Pod's place is kept and no other is tried.
            await self._bind(pod, self._unanswered[key])
        elif not self._ledger.reservation(key):  # or else it is bound, and the cache lags
            decision = decide(pod, self._ledger, self._policies[pod.spec.scheduler_name])
            if decision.node:
                await self._place(pod, decision)
            else:
                await self._leave_pending(pod, decision)

    def __init__(self, component: Component, policy: str) -> None:
        self._component = component
        self._policies = {NAME: policy} | {name: name for name in POLICIES}
        self._ledger = Ledger()
        self._unanswered: dict[str, Decision] = {}
        # The Pods that fit nowhere, and those of them that wait for another Pod to be near.
        self._unschedulable: set[str] = set()
        self._lonely: set[str] = set()
        self._loop = component.loop(NAME, self.reconcile, workers=_WORKERS, order=self._age)
        self._pods = component.informer(Pod)
        self._pods.subscribe(self._pod_changed)
        component.informer(Node).subscribe(self._node_changed)
        component.informer(Namespace).subscribe(self._namespace_changed)

    def _is_ours_to_place(self, pod: Pod) -> bool:
        spec = pod.spec
        left_alone = spec.node_name or spec.scheduling_gates or pod.deleting or pod.finished
        return not left_alone and spec.scheduler_name in self._policies

    async def _place(self, pod: Pod, decision: Decision) -> None:
        self._reserve_early(pod, decision.node)
        try:
            await self._bind(pod, decision)
        except ApiError as error:
            # After 404 or 409 the cache will soon say what became of the Pod, and after 5xx it
            # may be bound. Any other refusal is a plain no.
            refused = error.code < 500 and error.code not in (404, 409)
            if refused and pod.key in self._unanswered:
                del self._unanswered[pod.key]
                self._ledger.release(pod.key)
                self._retry(self._unschedulable)
            raise

    def _reserve_early(self, pod: Pod, node: str) -> None:
        """Count the Pod before the first await, or the next Pod would be given the same room."""
        self._ledger.reserve(pod, node)

    async def _bind(self, pod: Pod, decision: Decision) -> None:
        self._unanswered[pod.key] = decision
        table = {SCHEDULING_ANNOTATION: decision.table.model_dump_json()}
        await self._component.client.bind(pod, decision.node, annotations=table, why=decision.why)
        self._unanswered.pop(pod.key, None)
        message = f"Successfully assigned {pod.key} to {decision.node}"
        self._component.record(pod, "Scheduled", message)

    async def _leave_pending(self, pod: Pod, decision: Decision) -> None:
        # Before the await, so that a change during the write is not missed.
        self._unschedulable.add(pod.key)
        if required_near(pod):
            self._lonely.add(pod.key)
        said = find_condition(pod.status.conditions, "PodScheduled")
        shown = pod.metadata.annotations.get(SCHEDULING_ANNOTATION, "")
        if said and said.reason == "Unschedulable" and not decision.table.is_news_after(shown):
            return
        condition = Condition(
            type="PodScheduled",
            status="False",
            reason="Unschedulable",
            message=decision.why,
            observed_generation=pod.metadata.generation,
        )
        conditions = with_condition(pod.status.conditions, condition, self._component.clock.now())
        patch = {
            "metadata": {
                # If someone has bound the Pod meanwhile, this gets 409 and does not undo that.
                "resourceVersion": pod.metadata.resource_version,
                "annotations": {SCHEDULING_ANNOTATION: decision.table.model_dump_json()},
            },
            "status": {"conditions": [each.to_wire() for each in conditions]},
        }
        await self._component.client.patch(pod, patch, subresource="status", why=decision.why)
        self._component.record(pod, "FailedScheduling", decision.why, warning=True)

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        pod = new or old
        assert pod
        key = pod.key
        self._unschedulable.discard(key)
        self._lonely.discard(key)
        if new and self._is_ours_to_place(new):
            self._loop.add(key)
            return
        self._unanswered.pop(key, None)
        before = self._ledger.release(key)
        # A Terminating Pod still runs, so it keeps its reservation. A finished one does not.
        if new and new.spec.node_name and not new.finished:
            self._ledger.reserve(new, new.spec.node_name)
        if before and before != self._ledger.reservation(key):
            self._retry(self._unschedulable)
        elif pod.spec.node_name and not (old and old.spec.node_name):
            self._retry(self._lonely)

    def _node_changed(self, old: Node | None, new: Node | None) -> None:
        if new:
            self._ledger.set_node(new)
        elif old:
            self._ledger.remove_node(old.name)
        if not old or not new or _what_filters_read(old) != _what_filters_read(new):
            self._retry(self._unschedulable)

    def _namespace_changed(self, old: Namespace | None, new: Namespace | None) -> None:
        if new:
            self._ledger.namespace_labels[new.name] = new.labels
        elif old:
            del self._ledger.namespace_labels[old.name]
        # Affinity can choose namespaces by their labels.
        if new and (not old or old.labels != new.labels):
            self._retry(self._unschedulable)

    def _retry(self, keys: set[str]) -> None:
        """Something changed that could help these Pods."""
        for key in sorted(keys, key=self._age):
            self._loop.add(key)
        keys.clear()

    def _age(self, key: str) -> tuple[int, str]:
        """Sorts the oldest Pod first, and those of the same second by name."""
        pod = self._pods.get(key)
        return (pod.metadata.creation_timestamp or 0) if pod else 0, key


def _what_filters_read(node: Node) -> object:
    health = [(each.type, each.status) for each in node.status.conditions]
    return node.labels, node.spec, node.status.allocatable, health
