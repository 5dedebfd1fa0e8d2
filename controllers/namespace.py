"""Empties a deleted Namespace, then lets it go. Its counterpart is the namespace controller."""

from collections import Counter

from controllers.base import Controller
from controllers.caches import KINDS
from miniplane.models import Condition, Event, Lease, Namespace, Resource
from miniplane.models.meta import with_condition

FINALIZER = "kubernetes"
# Owners come first, so that nothing tries to replace what is deleted.
_CONTENTS: list[type[Resource]] = [*(kind for kind in KINDS if kind.namespaced), Lease, Event]


class NamespaceController(Controller):
    name = "namespace-controller"

    async def reconcile(self, key: str) -> None:
        namespace = self.caches.namespaces.get(key)
        if not namespace or not namespace.deleting or FINALIZER not in namespace.spec.finalizers:
            return
        # The caches are enough to say "not yet". Only the API server can say "empty".
        contents = self._cached_in(key) or await self._listed_in(key)
        if untouched := [each for each in contents if not each.deleting]:
            why = f"its namespace, {key}, is being deleted"
            await self.component.for_each(untouched, lambda obj: self.client.delete(obj, why=why))
            self.loop.add(key)
        elif contents:
            self.loop.wake_at(key, self.clock.now() + 1)
            await self._report(namespace, contents)
        else:
            others = [each for each in namespace.spec.finalizers if each != FINALIZER]
            emptied = namespace.replace(spec=namespace.spec.replace(finalizers=others))
            await self.client.replace(emptied, subresource="finalize", why="nothing is left in it")

    def watch(self) -> None:
        self.loop.watch(self.caches.namespaces, lambda each: [each.key] if each.deleting else [])

    def _cached_in(self, namespace: str) -> list[Resource]:
        return [
            obj
            for informer in self.caches.by_kind.values()
            for obj in sorted(
                (o for o in informer if o.namespace == namespace), key=lambda o: o.name
            )
        ]

    async def _listed_in(self, namespace: str) -> list[Resource]:
        return [obj for kind in _CONTENTS for obj in (await self.client.list(kind, namespace))[0]]

    async def _report(self, namespace: Namespace, contents: list[Resource]) -> None:
        conditions = namespace.status.conditions
        for condition in what_remains(contents):
            conditions = with_condition(conditions, condition, self.clock.now())
        if conditions != namespace.status.conditions:
            waiting = namespace.replace(status=namespace.status.replace(conditions=conditions))
            why = "everything in it has been deleted, but not everything has gone yet"
            await self.client.replace(waiting, subresource="status", why=why)


def what_remains(contents: list[Resource]) -> list[Condition]:
    """The answer to "why is my namespace stuck in Terminating?"."""
    kinds = Counter(each.plural for each in contents)
    finalizers = Counter(name for each in contents for name in each.metadata.finalizers)
    left = ", ".join(f"{kind} has {n} resource instances" for kind, n in sorted(kinds.items()))
    held = ", ".join(f"{name} in {n} resource instances" for name, n in sorted(finalizers.items()))
    return [
        Condition(
            type="NamespaceContentRemaining",
            status="True",
            reason="SomeResourcesRemain",
            message=f"Some resources are remaining: {left}",
        ),
        Condition(
            type="NamespaceFinalizersRemaining",
            status="True" if held else "False",
            reason="SomeFinalizersRemain" if held else "ContentHasNoFinalizers",
            message=held and f"Some content in the namespace has finalizers remaining: {held}",
        ),
    ]
