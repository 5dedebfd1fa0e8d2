"""What a controller, a scheduler or a kubelet is built from: caches, loops, a client and a clock.

Its counterpart is controller-runtime's Manager.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextvars import Context
from typing import Any, TypeVar

from miniplane.api.client import Client, R
from miniplane.models import Resource
from miniplane.runtime.caches import Caches
from miniplane.runtime.callbacks import Reconciler, checked
from miniplane.runtime.clock import Clock
from miniplane.runtime.informer import Informer
from miniplane.runtime.loop import ControlLoop
from miniplane.runtime.recorder import Recorder
from miniplane.runtime.waiting import until_answered
from miniplane.runtime.workqueue import WorkQueue
from miniplane.simulation.gate import Gate, Lane

T = TypeVar("T")


class Component:
    """What `run` hands to your `setup` function."""

    def __init__(
        self,
        name: str,
        client: Client,
        clock: Clock,
        on_held_work: Callable[[], None] = lambda: None,
    ) -> None:
        self.name = name
        self.client = client
        self.clock = clock
        self.caches = Caches()
        self.started = asyncio.Event()
        self._recorder = Recorder(client, name)
        self.gate = Gate(clock, self._recorder, on_held_work)
        self._informers: dict[tuple[type[Resource], str, str], Informer[Any]] = {}
        self._starters: list[Callable[[], Awaitable[None]]] = []
        self._jobs: list[Callable[[asyncio.Event], Coroutine[Any, Any, None]]] = []
        # A loop is here once for each of its workers that has not been started.
        self._unstarted: list[ControlLoop] = []

    async def run(self) -> None:
        for starter in self._starters:
            await until_answered(starter)
        async with asyncio.TaskGroup() as self._tasks:
            # With a half-filled cache, a reconciler would think that the missing objects are gone.
            await self.caches.start(self._tasks)
            for job in self._jobs:
                self._tasks.create_task(job(ready := asyncio.Event()))
                await ready.wait()
            self.started.set()
            self._start_workers()
            await self.gate.send_events()

    def _start_workers(self) -> None:
        while self.started.is_set() and self._unstarted:
            self._tasks.create_task(self._unstarted.pop(0).run(), context=Context())

    @property
    def simulated(self) -> bool:
        """Whether the API server is miniplane's, and so has miniplane's own kinds."""
        return self.client.boot is not None

    def informer(self, kind: type[R], *, labels: str = "", fields: str = "") -> Informer[R]:
        """A cache of this kind, over all namespaces. Loops that ask for the same one share it."""
        which = (kind, labels, fields)
        if which not in self._informers:
            self._informers[which] = Informer(self.client, kind, labels=labels, fields=fields)
            self._informers[which].subscribers.on_raised = self.gate.faults.note_failed_callback
            self.caches.add(self._informers[which])
        return self._informers[which]

    def loop(
        self,
        name: str,
        reconcile: Reconciler,
        *,
        workers: int = 1,
        order: Callable[[str], Any] | None = None,
    ) -> ControlLoop:
        """A control loop. In a turn, earlier loops go first, and `order` sorts a loop's keys."""
        queue = WorkQueue()
        lane = Lane(self.gate, name, queue, order)
        loop = ControlLoop(checked(reconcile), queue, self.caches, self.clock, lane)
        self._unstarted += [loop] * workers
        self._start_workers()
        return loop

    def on_start(self, starter: Callable[[], Awaitable[None]]) -> None:
        """Run this before the caches fill, even in a paused cluster."""
        self._starters.append(starter)

    def in_background(self, job: Callable[[asyncio.Event], Coroutine[Any, Any, None]]) -> None:
        """Run this for as long as the component runs. It sets the Event once it is ready."""
        self._jobs.append(job)

    def record(
        self, about: Resource, reason: str, message: str, *, warning: bool = False, part: str = ""
    ) -> None:
        """Leave an Event about an object, or about a part of it such as `spec.containers{web}`."""
        type_ = "Warning" if warning else "Normal"
        self._recorder.add(about, type_, reason, message, part, self.clock.now())

    async def for_each(
        self, items: Iterable[T], action: Callable[[T], Awaitable[object]], at_once: int = 16
    ) -> None:
        """Do many writes, several at a time (in a turn: one at a time). A failure ends it."""
        listed = list(items)
        remaining = iter(listed)
        failures: list[Exception] = []

        async def worker() -> None:
            for item in remaining:
                try:
                    await action(item)
                except Exception as error:  # It is raised below, once the other writes have ended.
                    failures.append(error)
                if failures:
                    return

        workers = min(len(listed), at_once) if self.gate.is_open else 1
        await (asyncio.gather(*(worker() for _ in range(workers))) if workers > 1 else worker())
        if failures:
            raise failures[0]
