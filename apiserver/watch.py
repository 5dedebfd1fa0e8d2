"""Tells each watcher about the changes that it selected. Its counterpart is the watch cache.

This is how components learn anything. The API server never calls one.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field

from apiserver.auth.identity import Actor
from apiserver.http.encoding import Encoder
from apiserver.http.selection import Selection
from apiserver.http.streams import Feed
from store import Change


@dataclass(eq=False)
class Watch:
    actor: Actor
    selection: Selection
    encoder: Encoder
    feed: Feed
    # The last version that it was told about.
    version: int = 0
    # What happened before it was opened. These are sent first.
    missed: deque[Change] = field(default_factory=deque)

    def event_type(self, change: Change) -> str | None:
        """An object that starts to match is ADDED, and one that stops matching is DELETED."""
        if change.key.collection != self.selection.kind.resource:
            return None
        before, after = self.selection.matches(change.old), self.selection.matches(change.new)
        if before and after:
            return "MODIFIED" if self.selection.wants_edit(change) else None
        return "ADDED" if after else "DELETED" if before else None

    def backlog(self, now: int) -> Iterator[bytes]:
        while self.missed:
            if type_ := self.event_type(change := self.missed.popleft()):
                yield self.encoder.event(type_, change, now)


class Watches:
    def __init__(self) -> None:
        self.by_collection: defaultdict[str, list[Watch]] = defaultdict(list)
        # Each is entered when a watch opens, and left when it closes.
        self.observers: list[Callable[[Watch], AbstractContextManager[None]]] = []

    @contextmanager
    def opened(self, watch: Watch) -> Iterator[None]:
        watches = self.by_collection[watch.selection.kind.resource]
        with ExitStack() as stack:
            watches.append(watch)
            stack.callback(watches.remove, watch)
            for observer in self.observers:
                stack.enter_context(observer(watch))
            yield

    def notify(self, change: Change, now: int) -> tuple[Actor, ...]:
        """Send one line to each watch that selects the object. Returns who was told."""
        told = {}
        # Newest first: a person's watch then does not wait while the components wake up.
        for watch in reversed(self.by_collection[change.key.collection]):
            if type_ := watch.event_type(change):
                watch.feed.push(watch.encoder.event(type_, change, now))
                watch.version = change.version
                told[watch.actor.name] = watch.actor
        return tuple(reversed(told.values()))
