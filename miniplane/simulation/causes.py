"""How a write learns its cause, without any reconciler passing it along."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from miniplane.models import Resource
from miniplane.simulation.effort import Effort

T = TypeVar("T")


class Trigger(NamedTuple):
    """The change that queued a key. If there are several, the greatest is given as the cause."""

    # An object was created or deleted, or its spec changed. That outranks a change of status.
    decisive: bool
    version: int
    # The object's key, if nothing has changed and a component that starts has only listed it.
    listed: str = ""

    @classmethod
    def of(cls, old: Resource | None, new: Resource | None, version: int, listed: str) -> "Trigger":
        decisive = not old or not new or old.metadata.generation != new.metadata.generation
        return cls(decisive, version, listed)

    def for_key(self, key: str) -> "Trigger":
        """In a first list every object looks new. A key's own object then explains it best."""
        return self._replace(decisive=False) if self.listed and self.listed != key else self

    def as_current(self) -> AbstractContextManager["Trigger"]:
        return _setting(current_trigger, self)


# No write has this version. A list shows that an object is gone, but not which write deleted it.
UNKNOWN_VERSION = 0
THE_CLOCK = Trigger(decisive=False, version=UNKNOWN_VERSION)


@dataclass
class Work:
    """One call of a reconciler."""

    loop: str
    trigger: Trigger
    in_turn: bool = False
    writes: int = 0
    objects_read: int = 0
    # For each resource written: the version that a cache must reach to show the write.
    written: dict[str, int] = field(default_factory=dict)
    # The resources with a write that got no answer, and so may or may not have happened.
    in_doubt: set[str] = field(default_factory=set)
    key: str = ""
    # What the reconciler raised.
    error: Exception | None = None
    effort: Effort = field(default_factory=Effort)

    def as_current(self) -> AbstractContextManager["Work"]:
        return _setting(current_work, self)  # type: ignore[arg-type]  # it is never set to None


# An informer sets this while it tells its subscribers of a change.
current_trigger: ContextVar[Trigger] = ContextVar("current_trigger", default=THE_CLOCK)
# A control loop sets this while its reconciler runs.
current_work: ContextVar[Work | None] = ContextVar("current_work", default=None)


def excused(method: str = "", path: str = "") -> AbstractContextManager[None]:
    """For a request, or other work that is sure to end. A reconciler inside this is not stuck."""
    work = current_work.get()
    if work and method:
        work.effort.count_request(method, path)
    return work.effort.excused() if work else nullcontext()


@contextmanager
def _setting(variable: ContextVar[T], value: T) -> Iterator[T]:
    token = variable.set(value)
    try:
        yield value
    finally:
        variable.reset(token)
