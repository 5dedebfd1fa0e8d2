"""A cache of one kind, which tells its subscribers of each change.

Its counterpart is client-go's informer. Its reflector keeps it current, by list and watch.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic

from miniplane.api.client import Client, R
from miniplane.protocol import Json
from miniplane.runtime.callbacks import Subscribers
from miniplane.runtime.indexes import Indexes
from miniplane.runtime.parsing import key_of, parse_or_report
from miniplane.runtime.reflector import Reflector
from miniplane.simulation.causes import UNKNOWN_VERSION, Trigger


class Informer(Reflector, Generic[R]):
    """Iterate over it, or `get` by key. It may lag behind the API server, but never runs ahead."""

    kind: type[R]

    def __init__(self, client: Client, kind: type[R], **selectors: str) -> None:
        super().__init__(client, kind, **selectors)
        self._objects: dict[str, R] = {}
        self.subscribers = Subscribers[R]()
        self._indexes = Indexes(self.subscribers)

    def get(self, key: str) -> R | None:
        return self._objects.get(key)

    def __iter__(self) -> Iterator[R]:
        return iter(list(self._objects.values()))

    def subscribe(self, subscriber: Callable[[R | None, R | None], None]) -> None:
        """Call this with (old, new). `old` is None for a new object, `new` for a deleted one."""
        self.subscribers.append(subscriber)

    def index(self, values_of: Callable[[R], Iterable[str]]) -> Callable[[str], list[R]]:
        """A quick look-up of the objects for which `values_of` gives a value, in key order."""
        return self._indexes.by(values_of, self._objects.values())

    def replace_all(self, objects: list[Json]) -> None:
        # Whatever is missing from the list was deleted while we were not watching.
        for key in sorted(self._objects.keys() - set(map(key_of, objects))):
            self._store(key, None, UNKNOWN_VERSION)
        for obj in objects:
            self.apply(obj, int(obj["metadata"]["resourceVersion"]), deleted=False)

    def apply(self, obj: Json, version: int, *, deleted: bool) -> None:
        self._store(key_of(obj), None if deleted else parse_or_report(self.kind, obj), version)

    def _store(self, key: str, new: R | None, version: int) -> None:
        old = self._objects.get(key)
        if old and new and old.metadata.resource_version == new.metadata.resource_version:
            return
        if old and new and old.uid != new.uid:  # It has the same name, but is another object.
            self._store(key, None, version)
            old = None
        if new:
            self._objects[key] = new
        elif not self._objects.pop(key, None):
            return
        listed = "" if self.progress.version else key
        with Trigger.of(old, new, version, listed).as_current():  # This tells `why` the cause.
            self.subscribers.tell(old, new)
