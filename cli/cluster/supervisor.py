"""Keeps the components' processes running, and leaves none behind.

On a real cluster, systemd and the kubelet's static Pods do this.
"""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from queue import Empty, SimpleQueue

from cli.cluster.adoption import Adopted
from cli.cluster.child import Child, dismiss_fork_server, start
from cli.cluster.console import Console
from cli.cluster.signals import ending_signals
from miniplane.api.errors import SetupError

# Real seconds. A child that keeps failing is started less and less often.
_FIRST_DELAY, _LONGEST_DELAY = 0.5, 30
_HEALTHY_AFTER = 10
_LONGEST_WAIT = 1
# The API server writes a last checkpoint before it ends.
_LONGEST_SAVE = 5

Process = BaseProcess | Adopted


@dataclass
class Run:
    """One process of a child, from its start to its end."""

    child: Child
    process: Process
    # How long to wait before the next start, if this one ends early.
    delay: float
    began: float = field(default_factory=time.monotonic)
    last_lines: deque[str] = field(default_factory=partial(deque, maxlen=8))
    ended: bool = False


class Supervisor:
    """Threads and signals only put work in its inbox. `run` does it, on the main thread."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._runs: dict[str, Run] = {}
        self._inbox: SimpleQueue[Callable[[], None]] = SimpleQueue()
        # What children have printed, while it is not yet known whether the cluster will start.
        self._held: list[tuple[str, str]] | None = []
        self._stopping = False

    def take_signals(self) -> None:
        for number in ending_signals():
            signal.signal(number, lambda *_: self.soon(self._stop))

    def soon(self, action: Callable[[], None]) -> None:
        self._inbox.put(action)

    def spawn(self, child: Child, delay: float = _FIRST_DELAY) -> Run:
        process, printed = start(child, first=child.name not in self._runs)
        run = self._runs[child.name] = Run(child, process, delay)
        threading.Thread(target=self._watch, args=(run, printed), daemon=True).start()
        return run

    def adopt_children(self) -> None:
        """Call it once each child has been started for the first time."""
        if dismiss_fork_server():
            for run in self._runs.values():
                assert isinstance(run.process, BaseProcess)
                run.process = Adopted(run.process)

    def restart(self, name: str) -> Run:
        old = self._runs[name]
        self._console.notice(f"restarting {name}, with the code as it is now")
        _end([old.process], _LONGEST_SAVE if name == "apiserver" else _LONGEST_WAIT)
        return self.spawn(old.child)

    def pids(self) -> dict[str, int | None]:
        return {name: run.process.pid for name, run in self._runs.items()}

    def started(self) -> None:
        """From now on a child that ends is started again."""
        held, self._held = self._held or [], None
        for name, line in held:
            self._console.relay(name, line)

    def run(self) -> None:
        while not self._stopping:
            with suppress(Empty):  # Windows delivers Ctrl-C only between waits
                self._inbox.get(timeout=1)()

    def end_children(self) -> None:
        processes = [run.process for run in self._runs.values()]
        _end(processes[:1], _LONGEST_SAVE)  # the API server must not save the others' deaths
        _end(processes[1:], _LONGEST_WAIT)

    def _stop(self) -> None:
        self._stopping = True

    def _watch(self, run: Run, printed: Connection) -> None:
        with printed, suppress(EOFError, OSError):
            while True:
                for line in printed.recv_bytes().decode(errors="replace").splitlines():
                    self.soon(partial(self._printed, run, line))
        self.soon(partial(self._ended, run))

    def _printed(self, run: Run, line: str) -> None:
        run.last_lines.append(line)
        if self._held is None:
            self._console.relay(run.child.name, line)
        else:
            self._held.append((run.child.name, line))

    def _ended(self, run: Run) -> None:
        _wait_or_kill([run.process], _LONGEST_WAIT)
        run.ended = True
        name, status = run.child.name, run.process.exitcode or 0
        if self._runs[name] is not run:  # `restart` ended it
            return
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        if self._held is not None:
            last_line = run.last_lines[-1].strip() if run.last_lines else ""
            if last_line.startswith("error: "):
                raise SetupError(last_line.removeprefix("error: "))
            raise SetupError(f"{name} {how} while starting. {last_line}".strip())
        failed_early = status > 0 and time.monotonic() - run.began < _HEALTHY_AFTER
        delay = run.delay if failed_early else _FIRST_DELAY
        when = f" in {delay:g} seconds" * (delay > 1)
        self._console.notice(f"{name} {how}; restarting it{when}.")
        timer = threading.Timer(delay, self.soon, [partial(self._try_again, run, delay)])
        timer.daemon = True
        timer.start()

    def _try_again(self, run: Run, waited: float) -> None:
        if self._runs[run.child.name] is run:  # or `restart` has started it meanwhile
            self.spawn(run.child, min(2 * waited, _LONGEST_DELAY))


def _end(processes: list[Process], patience: float) -> None:
    for process in processes:
        process.terminate()
        if sys.platform != "win32" and process.pid and process.is_alive():
            with suppress(ProcessLookupError):  # after SIGSTOP, an API server can then still save
                os.kill(process.pid, signal.SIGCONT)
    _wait_or_kill(processes, patience)


def _wait_or_kill(processes: list[Process], patience: float) -> None:
    deadline = time.monotonic() + patience
    for process in processes:
        process.join(max(deadline - time.monotonic(), 0))
        if process.is_alive():  # frozen
            process.kill()
            process.join()
