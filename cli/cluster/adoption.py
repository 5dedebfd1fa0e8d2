"""Lets `up` wait for the processes that the fork server made, after that server has ended."""

import ctypes
import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

_PR_SET_CHILD_SUBREAPER = 36
_POLL_SECONDS = 0.005


@contextmanager
def adopting() -> Iterator[bool]:
    """Meanwhile Linux gives us each descendant whose parent ends. False means that it refuses."""
    prctl = ctypes.CDLL(None).prctl
    try:
        yield prctl(_PR_SET_CHILD_SUBREAPER, 1) == 0
    finally:
        prctl(_PR_SET_CHILD_SUBREAPER, 0)


class Adopted:
    """Stands in for a process of multiprocessing, which would still ask the fork server."""

    def __init__(self, process: BaseProcess) -> None:
        assert process.pid
        self.pid = process.pid
        self.exitcode: int | None = None
        # It holds the pipe that tells the child that `up` is alive.
        self._process = process

    def is_alive(self) -> bool:
        if self.exitcode is None:
            try:
                ended, status = os.waitpid(self.pid, os.WNOHANG)
                self.exitcode = os.waitstatus_to_exitcode(status) if ended else None
            except ChildProcessError:  # it ended before the fork server did
                self.exitcode = self._process.exitcode
        return self.exitcode is None

    def join(self, timeout: float = float("inf")) -> None:
        deadline = time.monotonic() + timeout
        while self.is_alive() and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)

    def terminate(self) -> None:
        if self.is_alive():
            os.kill(self.pid, signal.SIGTERM)

    def kill(self) -> None:
        if self.is_alive():
            os.kill(self.pid, signal.SIGKILL)
