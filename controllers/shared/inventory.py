"""A summary of every object of every kind, for the garbage collector and the namespace controller.

It learns the kinds from discovery. Where another controller already has an informer, it reads
that one. Its counterpart is the graph builder of Kubernetes' garbage collector.
"""

import asyncio
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from controllers.shared.definitions import Definitions
from controllers.shared.discovery import ServedKinds, discover
from controllers.shared.summary import Summary
from miniplane import Client, Component, Informer
from miniplane.models import Resource
from miniplane.protocol import OWNERSHIP_ONLY, Json
from miniplane.runtime.bursts import note_objects_read
from miniplane.runtime.reflector import Reflector
from miniplane.simulation.causes import UNKNOWN_VERSION, Trigger

Subscriber = Callable[[Summary | None, Summary | None], None]


class Inventory:
    async def reconcile(self, _: str) -> None:
        """Follow the kinds that definitions have added, and stop following those that have gone."""
        await self.refresh()
        # A real API server's discovery lags a moment behind its definitions.
        if self.kinds.failures or not self.definitions.agree_with(self.kinds):
            self._loop.wake_at("kinds", self._component.clock.now() + 1)

    def __init__(self, component: Component) -> None:
        self.kinds = ServedKinds()
        self._component = component
        self._by_uid: dict[str, Summary] = {}
        self._dependents: dict[str, set[str]] = {}
        self._subscribers: list[Subscriber] = []
        self._reflectors: dict[str, Reflector] = {}
        self._refreshing = asyncio.Lock()
        self._loop = component.loop("discovery", self.reconcile)
        self.definitions = Definitions(component, self._check_kinds)
        component.on_start(self._discover)
        component.caches.when_first_synced(self._announce_all)

    def get(self, uid: str) -> Summary | None:
        return self._by_uid.get(uid)

    def has_dependents(self, uid: str) -> bool:
        return uid in self._dependents

    def dependents(self, uid: str) -> list[Summary]:
        """The objects that name this UID as an owner."""
        found = self._dependents.get(uid, ())
        note_objects_read(len(found))
        return sorted((self._by_uid[each] for each in found), key=Summary.sort_key)

    def in_namespace(self, namespace: str) -> list[Summary]:
        return [each for each in self._by_uid.values() if each.namespace == namespace]

    def subscribe(self, subscriber: Subscriber) -> None:
        """Like `Informer.subscribe`. When the kinds change, each object is given again as new."""
        self._subscribers.append(subscriber)

    async def refresh(self) -> None:
        """Ask discovery again, and return once the objects of any new kind are known."""
        async with self._refreshing:
            before = self.kinds.versions
            await self._discover()
            if self.kinds.versions != before:
                await self._component.caches.synced()
                self._announce_all()

    async def relist(self) -> None:
        """Return once every object that the API server had at the call is known."""
        await self.refresh()
        for reflector in list(self._reflectors.values()):
            await reflector.progress.relist()

    def store(self, uid: str, new: Summary | None) -> None:
        old = self._by_uid.pop(uid, None)
        if new:
            self._by_uid[uid] = new
        old_owners, new_owners = ({o.uid for o in it.owners} if it else set() for it in (old, new))
        for owner in old_owners - new_owners:
            self._dependents[owner].remove(uid)
            if not self._dependents[owner]:
                del self._dependents[owner]
        for owner in new_owners - old_owners:
            self._dependents.setdefault(owner, set()).add(uid)
        # Until every cache is filled, an owner that is missing may only be late.
        if old != new and self._component.started.is_set():
            for subscriber in self._subscribers:
                subscriber(old, new)

    def uids_of(self, kind: type[Resource]) -> set[str]:
        resource = kind.resource_name()
        same_kind_name = (each for each in self._by_uid.values() if each.model.kind == kind.kind)
        return {each.uid for each in same_kind_name if each.model.resource_name() == resource}

    async def _discover(self) -> None:
        self.kinds = await discover(self._component.client)
        for name, reflector in list(self._reflectors.items()):
            wanted, kind = self.kinds.preferred.get(name), reflector.kind
            if isinstance(reflector, Informer) or wanted is kind:
                continue
            if wanted or kind.api_version not in self.kinds.failures:
                self._component.caches.remove(self._reflectors.pop(name))
                # If only the version has changed, the objects still exist.
                if not wanted or wanted.plural != kind.plural:
                    for uid in self.uids_of(kind):
                        self.store(uid, None)
        for name, kind in self.kinds.preferred.items():
            if name not in self._reflectors:
                self._reflectors[name] = self._follow(kind)

    def _follow(self, kind: type[Resource]) -> Reflector:
        for cache in self._component.caches:
            is_same_kind = cache.progress.resource == kind.resource_name()
            if isinstance(cache, Informer) and is_same_kind and not any(cache.selectors.values()):
                cache.subscribe(self._informer_changed)
                for obj in cache:
                    self._informer_changed(None, obj)
                return cache
        reflector = _SummaryReflector(self._component.client, kind, self)
        self._component.caches.add(reflector)
        return reflector

    def _informer_changed(self, old: Any, new: Any) -> None:
        self.store((new or old).uid, new and Summary.of(new))

    def _check_kinds(self) -> None:
        if self.kinds.failures or not self.definitions.agree_with(self.kinds):
            self._loop.add("kinds")

    def _announce_all(self) -> None:
        if self.kinds.failures:
            self._loop.wake_at("kinds", self._component.clock.now() + 1)
        for each in list(self._by_uid.values()):
            if each.owners or each.deleting:
                with Trigger(True, each.version).as_current():
                    for subscriber in self._subscribers:
                        subscriber(None, each)


@lru_cache(maxsize=1)
def inventory_of(component: Component) -> Inventory:
    """The controllers of one component share one inventory."""
    return Inventory(component)


class _SummaryReflector(Reflector):
    """Follows a kind that no controller reads. It parses no model, so that a change is cheap.

    Our API server also leaves out the edits of an object that has no owner and is not being
    deleted, such as a PodReport. A real one ignores that request, and sends them.
    """

    def __init__(self, client: Client, kind: type[Resource], inventory: Inventory) -> None:
        super().__init__(client, kind, **{OWNERSHIP_ONLY: "true"})
        self._inventory = inventory

    def replace_all(self, objects: list[Json]) -> None:
        if not self.progress.served:
            return  # Only this version may be gone. Discovery will say whether the kind is.
        listed = {obj["metadata"]["uid"] for obj in objects}
        with Trigger(True, UNKNOWN_VERSION).as_current():
            for uid in self._inventory.uids_of(self.kind) - listed:
                self._inventory.store(uid, None)
        for obj in objects:
            self.apply(obj, int(obj["metadata"]["resourceVersion"]), deleted=False)

    def apply(self, obj: Json, version: int, *, deleted: bool) -> None:
        summary = Summary.from_wire(self.kind, obj)
        old = self._inventory.get(summary.uid)
        decisive = deleted or not old or old.deleting != summary.deleting
        with Trigger(decisive, version).as_current():
            self._inventory.store(summary.uid, None if deleted else summary)
