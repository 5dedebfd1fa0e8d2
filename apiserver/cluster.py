"""All that the API server holds, and the one path that every write takes through it."""

import secrets
import time
from typing import Any

from apiserver import errors
from apiserver.kinds import Kind
from apiserver.simulation.causes import Cause, Write
from apiserver.simulation.history import History
from apiserver.watch import Watches
from miniplane.protocol import Json
from miniplane.timestamps import format_time
from store import Conflict, Key, Store, version_of


class Cluster:
    def __init__(self, seed: int = 0) -> None:
        self.seed = seed
        self.store = Store()
        self.watches = Watches(self.store)
        self.history = History()
        # How often each name or prefix has been used: see names.py.
        self.counts: dict[str, int] = {}
        self.began = int(time.time())
        self.boot = secrets.token_hex(8)
        # True while the components are starting afresh after a rewind or a forward.
        self.travelling = False

    @property
    def tick(self) -> int:
        return self.history.present.tick

    @property
    def now(self) -> int:
        return self.began + self.tick

    @property
    def timestamp(self) -> str:
        return format_time(self.now)

    def find(self, kind: Kind, namespace: str, name: str) -> Json:
        obj = self.store.get(Key(kind.plural, namespace, name))
        if obj is None:
            raise errors.not_found(kind, name)
        return obj

    def is_silent(self, node_name: str) -> bool:
        """Whether a node's kubelet has gone quiet, so that its last reports are stale."""
        node = self.store.get(("nodes", "", node_name))
        conditions = node["status"].get("conditions", []) if node else []
        return any(
            (each.get("type"), each.get("status")) == ("Ready", "Unknown") for each in conditions
        )

    def write(
        self, kind: Kind, old: Json | None, new: Json | None, cause: Cause, subresource: str = ""
    ) -> Json:
        """Swap `old` for `new` in the store, tell the watchers, and remember why."""
        if old and new:
            if new == old:  # no new version and no event, or controllers would never rest
                return old
            new = _sharing(old, new)
        subject = new or old
        assert subject
        key = kind.key(subject)
        if cause.dry_run:
            return subject
        try:
            change = self.store.swap(key, version_of(old), new)
        except Conflict:
            raise errors.conflict(kind, key.name) from None
        told = self.watches.tell(change, self.now)
        write = Write(kind, change, subresource, cause, told, self.timestamp)
        self.history.record(write, travelling=self.travelling)
        return change.new or subject

    def count_up(self, counter: str, count: int) -> None:
        self.history.present.note_count(counter, self.counts.get(counter, 0), count)
        self.counts[counter] = count


def _sharing(old: Any, new: Any) -> Any:
    """`new`, built from the parts of `old` that are equal, so that history holds each only once."""
    if old == new:
        return old
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: _sharing(old.get(key), value) for key, value in new.items()}
    return new
