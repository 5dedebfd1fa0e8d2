"""The gate between a component's queues and its workers. Each control loop has one lane in it.

While the cluster runs, the gate is open and a worker takes any key that waits. While the cluster
is paused, keys wait for the component's turn. No reconciler can tell the difference.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from miniplane.runtime.clock import Clock
from miniplane.runtime.recorder import Recorder
from miniplane.runtime.workqueue import WorkQueue
from miniplane.simulation.calls import Calls
from miniplane.simulation.causes import THE_CLOCK, Trigger, Work, current_trigger
from miniplane.simulation.faults import Faults
from miniplane.simulation.runaways import Runaways
from miniplane.simulation.turns import KeyOrder


class Gate:
    def __init__(self, clock: Clock, recorder: Recorder, on_held_work: Callable[[], None]) -> None:
        self.is_open = False
        self.in_turn = False
        self.lanes: list[Lane] = []
        # In a turn: the one lane that may let a worker through.
        self.chosen: Lane | None = None
        self.on_held_work = on_held_work
        self.clock = clock
        self.faults = Faults(on_held_work)
        self.calls = Calls(self.faults)
        self.runaways = Runaways(self.faults)
        self._recorder = recorder
        self._busy_workers = 0
        self._idle = asyncio.Event()
        self._turn_ended = asyncio.Event()
        self._may_send_events = asyncio.Event()
        recorder.on_due = self._events_are_due

    def open(self) -> None:
        self._give_a_new_chance()
        if not self.is_open:
            self.is_open = True
            self._may_send_events.set()
            for lane in self.lanes:
                lane.wake_workers(len(lane.queue.waiting))

    async def close(self) -> None:
        """Hold back all new work, and wait for the work that has begun."""
        self.is_open = False
        async with self.calls.limited():
            while self._busy_workers:
                self._idle.clear()
                await self._idle.wait()
            await self._recorder.send_all()

    async def take_turn(self) -> None:
        """Work the queues, one key at a time and in a fixed order, until they are empty."""
        self.in_turn = True
        self._turn_ended.clear()
        self._give_a_new_chance()
        self.runaways = Runaways(self.faults)
        for lane in self.lanes:
            lane.order.begin_turn()
            for key in lane.queue.waiting:
                self.runaways.key_added(lane.name, key)
        self._choose_next_key(None)
        async with self.calls.limited():
            await self._turn_ended.wait()

    def waiting_keys(self) -> list[str]:
        return [
            f"{lane.name}: {key}"
            for lane in self.lanes
            for key in sorted(map(str, lane.queue.waiting))
        ]

    async def send_events(self) -> None:
        """While the cluster runs, write Events whenever no worker is busy."""
        while True:
            await self._may_send_events.wait()
            self._may_send_events.clear()
            while self.is_open and self._recorder.due and not self._busy_workers:
                await self._recorder.send_one()

    def work_began(self) -> None:
        self._busy_workers += 1
        self.chosen = None

    async def work_ended(self, lane: "Lane") -> None:
        if self.in_turn:
            await self._recorder.send_all()
            self._choose_next_key(lane)
        else:
            await asyncio.sleep(0)  # A reconciler that never awaits must not block the watches.
        self._busy_workers -= 1
        if not self._busy_workers:
            self._idle.set()
            if self._recorder.due:
                self._may_send_events.set()

    def _give_a_new_chance(self) -> None:
        """Once a tick has queued the postponed keys again, no loop counts as stuck."""
        if not any(lane.postponed for lane in self.lanes):
            self.faults.forget_all_but_exceptions()

    def _choose_next_key(self, awake: "Lane | None") -> None:
        """Earlier loops go first. The `awake` lane has a worker that is about to look for work."""
        self.chosen = next((lane for lane in self.lanes if lane.order.put_next_first()), None)
        if not self.chosen:
            self.in_turn = False
            self._turn_ended.set()
        elif self.chosen is not awake:
            self.chosen.wake_workers(1)

    def _events_are_due(self) -> None:
        if self.is_open:
            self._may_send_events.set()
        else:
            self.on_held_work()


class Lane:
    """Where the workers of one control loop wait. It also keeps the cause of each queued key."""

    def __init__(
        self, gate: Gate, name: str, queue: WorkQueue, order: Callable[[str], Any] | None
    ) -> None:
        self.name = name
        self.queue = queue
        self.order = KeyOrder(queue, order or str, self._postpone)
        self._gate = gate
        self._triggers: dict[str, Trigger] = {}
        self._busy: set[object] = set()
        self._sleeping: deque[asyncio.Future[None]] = deque()
        self.postponed: list[str] = []
        gate.lanes.append(self)
        gate.clock.on_tick(self._queue_postponed)

    async def wait_for_work(self) -> None:
        """Return when the queue has a key, and this worker may take it."""
        gate, worker = self._gate, asyncio.current_task()
        if worker in self._busy:
            self._busy.remove(worker)
            await gate.work_ended(self)
        while not (self.queue.waiting and (gate.is_open or gate.chosen is self)):
            self._sleeping.append(asyncio.get_running_loop().create_future())
            await self._sleeping[-1]
        self._busy.add(worker)
        gate.work_began()

    @contextmanager
    def work_on(self, key: str) -> Iterator[Work]:
        """Inside this, each write names the loop and the change that queued the key."""
        gate = self._gate
        work = Work(self.name, self._triggers.pop(key), gate.in_turn, key=key)
        if work.in_turn:
            gate.runaways.call_began(work)
        with gate.calls.running(work, on_stuck=lambda: self._give_up(key)):
            yield work
        if work.in_turn and gate.runaways.must_end_loop(work):
            self.order.end_turn()

    def key_added(self, key: str) -> None:
        trigger = current_trigger.get().for_key(key)
        self._triggers[key] = max(trigger, self._triggers.get(key, THE_CLOCK))
        if self._gate.is_open:
            self.wake_workers(1)
        elif self._gate.in_turn:
            self._gate.runaways.key_added(self.name, key)
        else:
            self._gate.on_held_work()

    def wake_workers(self, count: int) -> None:
        for _ in range(min(count, len(self._sleeping))):
            if not (sleeper := self._sleeping.popleft()).cancelled():
                sleeper.set_result(None)

    def _give_up(self, key: str) -> None:
        # The other keys would probably be stuck too. If the clock runs, the gate opens at a tick.
        self._gate.is_open = False
        self.order.end_turn()
        self.postponed.append(key)

    def _postpone(self, key: str) -> None:
        self._triggers.pop(key, None)  # A busy loop may have been ended inside `loop.add`.
        self.postponed.append(key)

    def _queue_postponed(self) -> None:
        with THE_CLOCK.as_current():
            for key in self.postponed:
                self.queue.add(key)
                self.key_added(key)
        self.postponed.clear()
