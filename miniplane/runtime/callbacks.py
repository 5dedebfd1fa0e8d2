"""Calls the functions that a component's author wrote, so that a common slip is never silent."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from inspect import isawaitable
from typing import Generic

from miniplane.api.client import R

Reconciler = Callable[[str], Awaitable[None]]
Subscriber = Callable[[R | None, R | None], None]


def checked(reconcile: Reconciler) -> Reconciler:
    """The same reconciler. Two of its mistakes become exceptions that say what is wrong."""

    async def call(key: str) -> None:
        try:
            if not isawaitable(result := reconcile(key)):
                raise TypeError("a reconciler must be written with `async def`, not `def`")
            await result
        except asyncio.CancelledError as error:
            worker = asyncio.current_task()
            if worker and worker.cancelling():
                raise
            # Nobody cancelled the worker. It would end in silence, and its turn would never end.
            failure = RuntimeError("it awaited something that was cancelled")
            raise failure.with_traceback(error.__traceback__) from None

    return call


def keys_for(obj: R, keys: Callable[[R], Iterable[str]] | None) -> list[str]:
    """Text is one key. Python would take each of its letters for a key."""
    found = keys(obj) if keys else obj.key
    if found is None:
        raise TypeError("a function for `keys` or `index` returned None: return [] for no key")
    return [found] if isinstance(found, str) else list(found)


class Subscribers(Generic[R]):
    """The functions that an informer tells of each change. If one fails, the others still hear."""

    def __init__(self) -> None:
        # A component sets this, to show the exception. Without it, the exception is raised.
        self.on_raised: Callable[[R, Exception], None] | None = None
        # A tuple, because a subscriber may add another one while it is being told.
        self._all: tuple[Subscriber[R], ...] = ()

    def append(self, subscriber: Subscriber[R]) -> None:
        self._all = (*self._all, subscriber)

    def prepend(self, subscriber: Subscriber[R]) -> None:
        self._all = (subscriber, *self._all)

    def tell(self, old: R | None, new: R | None) -> None:
        for subscriber in self._all:
            try:
                subscriber(old, new)
            except Exception as error:
                if not self.on_raised or not (obj := new or old):
                    raise
                self.on_raised(obj, error)
