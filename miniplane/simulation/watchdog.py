"""A thread that still runs when a reconciler blocks the component's event loop.

It tells the API server that a long turn is still going well, so that the server keeps waiting. And
it sends a signal to the main thread, whose handler can see and end a busy loop or a blocking sleep.
"""

import asyncio
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from types import FrameType

import structlog

from miniplane.api.blocking import BlockingClient
from miniplane.api.connection import Connection
from miniplane.api.errors import ApiError, Unreachable
from miniplane.api.identity import component_headers
from miniplane.runtime.caches import Caches
from miniplane.simulation.calls import PATIENCE, Call, Calls
from miniplane.simulation.causes import current_work
from miniplane.simulation.effort import Stuck
from miniplane.simulation.faults import awaiting_frames, line_of_reconciler, running_frames

log = structlog.get_logger()

# These are real seconds. A report goes out in every second round.
_ROUND = 0.25
_IDLE_ROUND = 0.5
# For what is outside the reconcilers: `setup`, `on_start`, callbacks, and filling one cache.
_PATIENCE_OUTSIDE = 10.0
# A thread that uses less CPU than this in a round is not computing.
_NEXT_TO_NO_CPU = 0.01
# Programs ignore this signal unless they ask for it. Windows lacks it.
_SIGNAL = getattr(signal, "SIGURG", None)

_BUSY = (
    f"computed for {PATIENCE:g} seconds without returning",
    "It probably has a loop that never ends. A cache cannot change until the reconciler returns.",
)
_BLOCKED = (
    f"blocked its whole process for {PATIENCE:g} seconds",
    "Do not use time.sleep, input or another call that blocks. Return, and use loop.wake_at.",
)


class Watchdog:
    def __init__(self, name: str, connection: Connection) -> None:
        # These are the component's, while there is one.
        self.calls: Calls | None = None
        self.caches = Caches()
        self.task: asyncio.Task[None] | None = None
        headers = {**connection.headers, **component_headers(name)}
        self._api = BlockingClient(replace(connection, headers=headers))
        self._loop, self._thread = asyncio.get_running_loop(), threading.get_ident()
        self._ended = threading.Event()
        self._has_signal = False
        self._owes_an_answer = True
        self._loop_has_run = True
        # The API server has said that the cluster is paused, or that this component is stopped.
        self._must_yield = False
        self._spent_outside = 0.0
        self._filled_caches = 0
        # What the signal's handler saw the last time, and what it has concluded.
        self._last_progress: object = None
        self._last_place: object = None
        self._last_cpu = self._computed = 0.0
        self._is_in_a_call = self._is_stuck = False

    @contextmanager
    def watching(self) -> Iterator[None]:
        # Python runs signal handlers only in the main thread.
        if _SIGNAL and threading.current_thread() is threading.main_thread():
            signal.signal(_SIGNAL, self._look_at_main_thread)
            self._has_signal = True
        threading.Thread(target=self._watch, name="watchdog", daemon=True).start()
        try:
            yield
        finally:
            self.calls = None
            self._ended.set()

    @contextmanager
    def answering(self) -> Iterator[None]:
        """Inside this, the API server may be waiting for the component."""
        self._owes_an_answer = True
        try:
            yield
        finally:
            self._owes_an_answer = self._must_yield = False
            self._spent_outside = 0

    # The watchdog's thread.

    def _watch(self) -> None:
        silent_rounds, cpu, in_calls = 0, 0.0, False
        while not self._ended.wait(_ROUND if silent_rounds or in_calls else _IDLE_ROUND):
            calls = self.calls
            in_calls = bool(calls and calls.open)
            if self._loop_has_run and not self._owes_an_answer:
                silent_rounds = self._spent_outside = 0
                if not in_calls:
                    continue
            else:
                silent_rounds += 1
            before, cpu = cpu, time.process_time() - time.thread_time()
            if silent_rounds > 1:
                self._count_time_outside(calls, cpu - before)
            if silent_rounds and silent_rounds % 2 == 0:
                self._report(calls)
            self._loop_has_run, self._is_in_a_call = False, False
            with suppress(RuntimeError):  # The event loop has just been closed.
                self._loop.call_soon_threadsafe(self._note_loop_has_run)
            if in_calls and self._has_signal and _SIGNAL:
                signal.pthread_kill(threading.main_thread().ident or 0, _SIGNAL)

    def _count_time_outside(self, calls: Calls | None, cpu: float) -> None:
        filled = sum(cache.progress.version > 0 for cache in self.caches)
        has_filled_one, self._filled_caches = filled != self._filled_caches, filled
        is_in_a_turn = calls and calls.are_limited and self._loop_has_run
        if self._is_in_a_call or is_in_a_turn or has_filled_one:
            self._spent_outside = 0
        else:
            # A process that gets little CPU on a busy machine is charged only for what it got.
            before = self._spent_outside
            self._spent_outside += _ROUND if cpu < _NEXT_TO_NO_CPU else min(cpu, _ROUND)
            if before <= _PATIENCE_OUTSIDE < self._spent_outside and (line := self._line_of_hang()):
                log.error("this component hangs, so steps skip it", at=line)

    def _line_of_hang(self) -> str:
        """Either some code blocks the event loop, or the component's start waits for something."""
        if self._loop_has_run:
            return line_of_reconciler(awaiting_frames(self.task)) if self.task else ""
        return line_of_reconciler(running_frames(sys._current_frames()[self._thread]))

    def _report(self, calls: Calls | None) -> None:
        will_not_end = calls and any(call.interrupted for call in list(calls.open))
        working = not (will_not_end or self._is_stuck or self._spent_outside > _PATIENCE_OUTSIDE)
        faults = [each.to_wire() for each in calls.faults.summary()] if calls else []
        with suppress(ApiError, Unreachable):
            reply = self._api.command("progress", working=working, faults=faults)
            self._must_yield = reply["mustYield"]

    # The main thread.

    def _note_loop_has_run(self) -> None:
        self._loop_has_run, self._is_stuck = True, False
        if self.calls and not self.calls.are_limited:
            self.calls.wasted = 0

    def _look_at_main_thread(self, _: int, frame: FrameType | None) -> None:
        calls, call = self.calls, self._running_call()
        cpu = time.thread_time()
        used, self._last_cpu = cpu - self._last_cpu, cpu
        self._is_in_a_call = call is not None
        if not calls or not call or not frame or call.work.effort.open_waits:
            self._last_progress = self._last_place = None
            return
        progress, place = (call, call.work.effort.moves), (frame.f_code, frame.f_lasti)
        self._computed = self._computed + used if progress == self._last_progress else 0
        if place == self._last_place and used < _NEXT_TO_NO_CPU:
            calls.wasted += _ROUND
        self._last_progress, self._last_place = progress, place
        if max(self._computed, calls.wasted) < PATIENCE:
            return
        message, advice = _BUSY if self._computed >= PATIENCE else _BLOCKED
        line = line_of_reconciler(running_frames(frame))
        calls.faults.add(call.work, "Stuck", message, advice, line)
        # While the clock runs nobody waits for it, so it may take as long as it likes.
        if calls.are_limited or self._must_yield:
            call.interrupted, self._is_stuck = True, False
            raise Stuck(message)
        self._is_stuck = True

    def _running_call(self) -> Call | None:
        # Outside a task, this is a callback of asyncio's own, which must not be interrupted.
        work = current_work.get() if asyncio.current_task(self._loop) else None
        calls = self.calls.open if self.calls else []
        return next((call for call in calls if call.work is work), None)
