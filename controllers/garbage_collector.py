"""Deletes what has lost its owners. Its counterpart is Kubernetes' garbage collector.

Deleting a Deployment deletes one object. The rest follows from ownerReferences, in one of 3 ways:
background (the owner goes at once, then its dependents), foreground (a finalizer holds the owner
until they have gone), and orphan (a finalizer holds the owner until they have been set free).
"""

from collections.abc import Iterator
from typing import NamedTuple, Self

from controllers.base import Controller, rest_after_counting
from controllers.caches import KINDS
from controllers.ownership import owners_without
from miniplane import ApiError
from miniplane.models import OwnerReference, Resource

FOREGROUND = "foregroundDeletion"
ORPHAN = "orphan"
_KINDS = {kind.kind: kind for kind in KINDS}


class Owner(NamedTuple):
    """An owner, which may no longer exist. Joined by slashes, this is the loop's key."""

    kind: str
    namespace: str
    name: str
    uid: str

    @classmethod
    def of(cls, obj: Resource) -> Self:
        return cls(obj.kind, obj.namespace, obj.name, obj.uid)

    @classmethod
    def named_by(cls, reference: OwnerReference, dependent: Resource) -> Self | None:
        """None if we have no way to look it up. Such an owner is taken to be alive."""
        kind = _KINDS.get(reference.kind)
        if kind is None or kind.api_version != reference.api_version:
            return None
        if (kind.namespaced and not dependent.namespaced) or "/" in reference.name + reference.uid:
            return None
        namespace = dependent.namespace if kind.namespaced else ""
        return cls(kind.kind, namespace, reference.name, reference.uid)


class GarbageCollector(Controller):
    name = "garbage-collector"

    async def reconcile(self, key: str) -> None:
        owner = Owner(*key.split("/"))
        if _keeps_dependents(self._cached(owner)):
            return
        # An owner that is missing from the cache may only be too new for it.
        found = await self._read(owner)
        if found is None:
            await self._collect_dependents(owner, f"its owner, {owner.kind} {owner.name}, is gone")
        elif _is_held_by(ORPHAN, found):
            await self._free_dependents(owner)
            await self._let_go(found, ORPHAN, "its dependents have been set free")
        elif _is_held_by(FOREGROUND, found):
            why = f"its owner, {owner.kind} {owner.name}, is being deleted and waits for it"
            await self._collect_dependents(owner, why, foreground=True)
            if any(_blocks(each, owner) for each in self._dependents(owner)):
                await rest_after_counting(len(self.caches.dependents(owner.uid)))
            else:
                await self._let_go(found, FOREGROUND, "the dependents that it waited for are gone")

    def watch(self) -> None:
        for informer in self.caches.by_kind.values():
            informer.subscribe(self._notice)

    async def _collect_dependents(
        self, owner: Owner, why: str, *, foreground: bool = False
    ) -> None:
        async def collect(dependent: Resource) -> None:
            try:
                if await self._has_another_owner(dependent, owner):
                    await self._disown(dependent, owner, f"{why}, but another owner keeps it")
                else:
                    wait = foreground and self._should_wait_in_turn(dependent)
                    how = "Foreground" if wait else None
                    # Only as we saw it: it may have found a new owner since.
                    await self.client.delete(dependent, propagation=how, unchanged=True, why=why)
            except ApiError as error:
                if error.code != 409:  # if it has changed, that change will wake us again
                    raise

        living = [each for each in self._dependents(owner) if not each.deleting]
        await self.component.for_each(living, collect)

    async def _free_dependents(self, owner: Owner) -> None:
        # One that the caches have yet to see would be collected as soon as the owner had gone.
        for informer in self.caches.by_kind.values():
            await informer.relist()
        why = f"its owner, {owner.kind} {owner.name}, was deleted with --cascade=orphan"
        await self.component.for_each(
            self._dependents(owner), lambda dependent: self._disown(dependent, owner, why)
        )

    async def _disown(self, dependent: Resource, owner: Owner, why: str) -> None:
        await self.edit(dependent, ownerReferences=owners_without(dependent, owner.uid), why=why)

    async def _let_go(self, obj: Resource, finalizer: str, why: str) -> None:
        others = [each for each in obj.metadata.finalizers if each != finalizer]
        await self.edit(obj, finalizers=others, why=why)

    async def _has_another_owner(self, dependent: Resource, but: Owner) -> bool:
        for other in _owners(dependent):
            if other is None:
                return True
            found = None if other == but else await self._read(other)
            if found and not _is_held_by(FOREGROUND, found):
                return True
        return False

    def _should_wait_in_turn(self, dependent: Resource) -> bool:
        """It waits for its own dependents, unless one is waiting already: that may be a circle."""
        theirs = list(self._dependents(Owner.of(dependent)))
        return bool(theirs) and not any(_is_held_by(FOREGROUND, each) for each in theirs)

    def _dependents(self, owner: Owner) -> Iterator[Resource]:
        named = self.caches.dependents(owner.uid)
        return (each for each in named if each.uid != owner.uid and owner in _owners(each))

    def _cached(self, owner: Owner) -> Resource | None:
        key = f"{owner.namespace}/{owner.name}" if owner.namespace else owner.name
        found: Resource | None = self.caches.by_kind[owner.kind].get(key)
        return found if found and found.uid == owner.uid else None

    async def _read(self, owner: Owner) -> Resource | None:
        found = await self.client.get(_KINDS[owner.kind], owner.name, owner.namespace)
        return found if found and found.uid == owner.uid else None

    def _notice(self, old: Resource | None, new: Resource | None) -> None:
        """This runs at every change to anything, so the usual case is one look into a cache."""
        suspects: list[Owner | None] = []
        if new and not new.deleting:
            suspects += [o for o in _owners(new) if o and not _keeps_dependents(self._cached(o))]
        if new and not _keeps_dependents(new):
            suspects.append(Owner.of(new))
        if old and not new and self.caches.dependents(old.uid):
            suspects.append(Owner.of(old))
        if old and (not new or old.metadata.owner_references != new.metadata.owner_references):
            suspects += [o for o in _owners(old) if o and _is_held_by(FOREGROUND, self._cached(o))]
        for owner in filter(None, suspects):
            self.loop.add("/".join(owner))


def _owners(obj: Resource) -> list[Owner | None]:
    return [Owner.named_by(reference, obj) for reference in obj.metadata.owner_references]


def _is_held_by(finalizer: str, obj: Resource | None) -> bool:
    return obj is not None and obj.deleting and finalizer in obj.metadata.finalizers


def _keeps_dependents(obj: Resource | None) -> bool:
    return obj is not None and not _is_held_by(FOREGROUND, obj) and not _is_held_by(ORPHAN, obj)


def _blocks(dependent: Resource, owner: Owner) -> bool:
    references = dependent.metadata.owner_references
    return any(each.uid == owner.uid and each.block_owner_deletion for each in references)
