"""The cluster's clock, and the turns of a step.

The API server never calls a component. It writes a question into the Simulation object, which
they all watch, and waits for the answers. It never sleeps and assumes that they are done.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

import structlog

from apiserver.kinds.event import expire_events
from apiserver.kinds.simulation import SIMULATIONS
from apiserver.request import HOUSEKEEPING, Cause
from apiserver.simulation.causes import Write
from apiserver.simulation.cluster import SimulatedCluster
from apiserver.simulation.components import Components
from miniplane.models.simulation import THE_CLUSTER
from miniplane.timestamps import format_time

log = structlog.get_logger()

_TICKS_BETWEEN_SWEEPS = 60
# While the clock runs, every component is asked this often, in real seconds, whether it is alive.
_BETWEEN_ROLL_CALLS = 4.5


class ClusterClock:
    def __init__(
        self, cluster: SimulatedCluster, components: Components, *, paused: bool, speed: float
    ) -> None:
        self.paused = paused
        self.speed = speed
        # This is held for a whole tick, step or command, so that they do not overlap.
        self.lock = asyncio.Lock()
        # What happens in each second, once the components have done their work for it.
        self.after_each_second: list[Callable[[], Awaitable[None]]] = []
        # A request must find its node in the second in which it is sent.
        self.has_traffic: Callable[[], bool] = lambda: False
        self._cluster = cluster
        self._components = components
        self._question = 0
        self._pace_changed = asyncio.Event()
        self._roll_call: asyncio.Task[None] | None = None
        self._last_roll_call = time.monotonic()
        self.publish()

    async def keep_time(self) -> None:
        last = time.monotonic()
        while True:
            due = None if self.paused else last + 1 / self.speed
            if await self._interrupted_before(due):
                last = time.monotonic()
                continue
            # Missed ticks are skipped, so the clock does not race after a laptop has slept.
            last = max(due or 0, time.monotonic() - 1 / self.speed / 2)
            async with self.lock:
                if not self.paused:
                    self._tick("run", "running")
                    # Wait for the kubelets, or a slow one would miss heartbeats and look dead.
                    # Their answers cost CPU, and at real speed one in each roll call is enough.
                    waits = self._call_the_roll() or self.speed > 1 or self.has_traffic()
                    kubelets = [name for name in self.working() if name.startswith("kubelet/")]
                    await self.ask(kubelets if waits else [])
                    await self._end_second()

    def _call_the_roll(self) -> bool:
        """If it is due, put the tick's question to every component. This does not wait."""
        is_due = time.monotonic() > self._last_roll_call + _BETWEEN_ROLL_CALLS
        if not is_due or (self._roll_call and not self._roll_call.done()):
            return False
        names, question = self.working(), self._question + 1
        self._components.note_question(names, question)
        self._roll_call = asyncio.create_task(self._components.wait_for_answers(names, question))
        self._last_roll_call = time.monotonic()
        return True

    def working(self) -> list[str]:
        return [
            name for name in self._components.names() if self._components.state(name) == "running"
        ]

    async def set_pace(self, *, paused: bool, speed: float | None = None) -> None:
        if self.paused and not paused:
            self._cluster.history.begin("run", "running")
        self.paused, self.speed = paused, speed or self.speed
        self._pace_changed.set()
        await self.ask(self._components.names())

    async def step(self, names: list[str]) -> list[tuple[str, list[Write]]]:
        """One tick, then a turn for each of these components. Returns what each wrote."""
        self._tick("step", f"step to second {self._cluster.tick + 1}")
        turns = [(name, await self.turn(name)) for name in names]
        await self._end_second()
        return turns

    async def _end_second(self) -> None:
        for action in self.after_each_second:
            try:
                await action()
            except Exception:  # the API server would end with its clock, and lose the cluster
                log.exception("the end of a second failed")

    async def turn(self, name: str) -> list[Write]:
        wrote: list[Write] = []
        with self._cluster.history.followed_by(wrote.append):
            await self.ask([name], turn=name)
        return [write for write in wrote if write.cause.actor.name == name]

    async def ask(self, names: list[str], *, turn: str = "", cause: Cause = HOUSEKEEPING) -> None:
        """Publish the Simulation, and wait until these components answer that they follow it."""
        self.publish(names, turn, cause)
        await self._components.wait_for_answers(names, self._question)

    def publish(
        self, asked: list[str] | None = None, turn: str = "", cause: Cause = HOUSEKEEPING
    ) -> None:
        cluster = self._cluster
        self._question += 1
        asked = self._components.note_question(asked or [], self._question)
        old = cluster.store.get((SIMULATIONS.resource, "", THE_CLUSTER))
        meta = (
            old["metadata"]
            if old
            else {
                "name": THE_CLUSTER,
                "uid": cluster.names.uid_for(SIMULATIONS.plural, 0),
                "creationTimestamp": format_time(cluster.began),
            }
        )
        new = {
            "apiVersion": SIMULATIONS.api_version,
            "kind": SIMULATIONS.kind,
            "metadata": meta,
            "now": cluster.timestamp,
            "tick": cluster.tick,
            "paused": self.paused,
            "speed": float(self.speed),
            "stopped": list(cluster.history.present.stopped),
            "question": self._question,
            "asked": asked,
            "turn": turn,
            "latest": self._latest_versions() if self.paused else {},
        }
        cluster.write(SIMULATIONS, old, new, cause)
        for name in asked if self.paused else ():
            self._components.bring_up_to_date(name)

    def _latest_versions(self) -> dict[str, int]:
        latest = self._cluster.store.latest
        return {
            kind.resource: latest.get(kind.resource, 0) for kind in self._cluster.kinds.served()
        }

    async def set_stopped(self, name: str, stopped: bool, cause: Cause) -> None:
        history = self._cluster.history
        names = set(history.present.stopped)
        if stopped == (name in names):
            return
        # The edit opens its entry of history first, so that rewinding it undoes the stop.
        history.begin_edit(cause, cause.why).stopped = tuple(sorted(names ^ {name}))
        await self.ask([name], cause=cause)
        self._components.publish_all()

    def _tick(self, type_: str, label: str) -> None:
        self._cluster.history.begin(type_, label, ticks=1)
        if self._cluster.tick % _TICKS_BETWEEN_SWEEPS == 0:
            expire_events(self._cluster)

    async def _interrupted_before(self, due: float | None) -> bool:
        self._pace_changed.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(None if due is None else due - time.monotonic()):
                return await self._pace_changed.wait()
        return False
