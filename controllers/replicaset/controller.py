"""Keeps the wanted number of Pods in existence: it counts them, then creates or deletes some.

It never places, starts or repairs a Pod. Its counterpart is Kubernetes' ReplicaSet controller.
"""

from controllers.replicaset.back_off import replace_at
from controllers.replicaset.deletion_order import in_deletion_order, relatives
from controllers.replicaset.reporter import Reporter
from controllers.shared.new_pods import MOST_AT_ONCE, pod_from
from controllers.shared.ownership import claim, possible_controllers
from controllers.shared.pods import has_failed, is_active
from controllers.shared.refusals import is_refusal
from miniplane import ApiError, Component
from miniplane.models import Pod, ReplicaSet
from miniplane.words import counted


class ReplicaSetController:
    name = "replicaset-controller"

    async def reconcile(self, key: str) -> None:
        replica_set, now = self.replica_sets.get(key), self.component.clock.now()
        if replica_set is None:
            return
        if (owned := await claim(self.component, replica_set, self.pods)) is None:
            return
        # A Pod that is Pending or crashing counts. One that is Terminating is replaced at once.
        pods = [pod for pod in owned if is_active(pod)]
        change = pods_to_add(replica_set, pods)
        why = f"wanted {counted(replica_set.spec.replicas, 'Pod')}, counted {len(pods)}"
        refusal = None

        if change > 0 and (later := replace_at(owned)) > now:
            self.loop.wake_at(key, later)
        elif change > 0:
            created, refusal = await self._create(replica_set, change, why)
            pods += created
        elif change < 0:
            related = relatives(replica_set, self.replica_sets, self.pods)
            pods = in_deletion_order(pods, related, now)
            surplus, pods = pods[:-change], pods[-change:]
            await self.component.for_each(surplus, lambda pod: self.client.delete(pod, why=why))
            self.reporter.deleted(replica_set, surplus)

        await self.reporter.write_status(replica_set, pods, refusal)

    def __init__(self, component: Component, kind: type[ReplicaSet] = ReplicaSet) -> None:
        self.component, self.client = component, component.client
        self.replica_sets, self.pods = component.informer(kind), component.informer(Pod)
        self.loop = component.loop(self.name, self.reconcile, workers=4)
        self.loop.watch(self.replica_sets)
        self.loop.watch(
            self.pods, possible_controllers(self.replica_sets), when_changed=_what_counts
        )
        self.reporter = Reporter(component, self.loop)

    async def _create(
        self, replica_set: ReplicaSet, count: int, why: str
    ) -> tuple[list[Pod], ApiError | None]:
        """Returns the Pods that were created and, if the API server refused one, its error."""
        created: list[Pod] = []

        async def create(pod: Pod) -> None:
            created.append(await self.client.create(pod, why=why))

        try:
            pod = pod_from(replica_set.spec.template, replica_set)
            await self.component.for_each([pod] * count, create, at_once=64)
        except ApiError as error:
            if not is_refusal(error):
                raise
            return created, error
        finally:
            self.reporter.created(replica_set, created)
        return created, None


def pods_to_add(replica_set: ReplicaSet, active: list[Pod]) -> int:
    """How many Pods to create. A negative number is how many to delete."""
    missing = 0 if replica_set.deleting else replica_set.spec.replicas - len(active)
    return max(-MOST_AT_ONCE, min(missing, MOST_AT_ONCE))


def _what_counts(pod: Pod) -> object:
    """The parts of a Pod that can change a count. Most changes, such as a binding, touch none."""
    if pod.deleting:
        return None
    owner = pod.controller
    return pod.labels, owner and owner.uid, pod.ready, pod.finished, has_failed(pod)
