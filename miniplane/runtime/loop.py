"""The control loop: changes put keys in a queue, and a reconciler is called with each key.

Its counterpart is controller-runtime's Controller. A reconciler gets a key and never an event, so
it acts on the current state, however many changes it missed.
"""

from collections.abc import Callable, Iterable

from miniplane.api.client import R
from miniplane.runtime.bursts import rest_after
from miniplane.runtime.caches import Caches
from miniplane.runtime.callbacks import Reconciler, keys_for
from miniplane.runtime.clock import Clock
from miniplane.runtime.informer import Informer
from miniplane.runtime.timers import Timers
from miniplane.runtime.workqueue import WorkQueue
from miniplane.simulation.gate import Lane


class ControlLoop:
    """Made by `Component.loop`."""

    async def run(self) -> None:
        """One worker. A loop with four workers runs this four times, side by side."""
        while True:
            await self._lane.wait_for_work()  # In a paused cluster, this also waits for our turn.
            key = self._queue.take()
            with self._lane.work_on(key) as work:
                try:
                    await self._reconcile(key)
                    self._timers.reset_back_off(key)
                except Exception as error:
                    self._timers.retry_later(key, error, work)
            # A cache lags behind our own writes. Until it shows them, this key must not run
            # again, or a ReplicaSet would count the same missing Pods twice and create them twice.
            await self._caches.see_writes(work)
            await rest_after(work)
            self._queue.done(key)

    def __init__(
        self, reconcile: Reconciler, queue: WorkQueue, caches: Caches, clock: Clock, lane: Lane
    ) -> None:
        self.name = lane.name
        self._reconcile = reconcile
        self._queue = queue
        self._caches = caches
        self._timers = Timers(clock, self.add)
        # The lane is all that the simulation adds: pausing, and a cause for each write.
        self._lane = lane

    def watch(
        self,
        informer: Informer[R],
        keys: Callable[[R], Iterable[str]] | None = None,
        *,
        when_changed: Callable[[R], object] | None = None,
    ) -> None:
        """When an object changes, queue its key, or else the keys that `keys` gives for it.

        With `when_changed`, a change counts only if that function's result changes too.
        """

        def enqueue(old: R | None, new: R | None) -> None:
            if when_changed and (old and when_changed(old)) == (new and when_changed(new)):
                return
            for obj in filter(None, (new, old)):
                for key in keys_for(obj, keys):
                    self.add(key)

        informer.subscribe(enqueue)

    def add(self, key: str) -> None:
        self._queue.add(key)
        self._lane.key_added(key)

    def wake_at(self, key: str, time: int) -> None:
        """Queue the key when the cluster's clock reaches this time."""
        self._timers.wake_at(key, time)
