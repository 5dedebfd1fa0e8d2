"""Look-ups into an informer's cache, so that no question about one object scans them all.

Its counterpart is client-go's Indexer.
"""

from collections.abc import Callable, Iterable
from typing import Generic

from miniplane.api.client import R
from miniplane.runtime.bursts import note_objects_read
from miniplane.runtime.callbacks import Subscribers, keys_for


class Index(Generic[R]):
    def __init__(self, values_of: Callable[[R], Iterable[str]]) -> None:
        self._values_of = values_of
        self._by_value: dict[str, dict[str, R]] = {}

    def __call__(self, value: str) -> list[R]:
        found = self._by_value.get(value, {})
        note_objects_read(len(found))
        return [found[key] for key in sorted(found)]

    def update(self, old: R | None, new: R | None) -> None:
        if old:
            try:
                values = set(keys_for(old, self._values_of))
            except Exception:  # It also failed when `old` was new, so `old` is not in the index.
                values = set()
            for value in values:
                del self._by_value[value][old.key]
                if not self._by_value[value]:
                    del self._by_value[value]
        if new:
            for value in keys_for(new, self._values_of):
                self._by_value.setdefault(value, {})[new.key] = new


class Indexes(Generic[R]):
    """All the indexes of one informer. Callers that pass the same function share an index."""

    def __init__(self, subscribers: Subscribers[R]) -> None:
        self._subscribers = subscribers
        self._indexes: dict[object, Index[R]] = {}

    def by(self, values_of: Callable[[R], Iterable[str]], cached: Iterable[R]) -> Index[R]:
        if values_of not in self._indexes:
            index = Index(values_of)
            for obj in cached:
                index.update(None, obj)
            self._indexes[values_of] = index
            self._subscribers.prepend(index.update)  # The other subscribers may use the index.
        return self._indexes[values_of]
