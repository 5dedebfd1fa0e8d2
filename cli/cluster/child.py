"""One process that `up` starts: how it is started, and what it does before its own command.

At first, every component is forked from one process that has already imported the libraries
(`preload.py`). That saves most of the time and memory. A later start is a new interpreter, so it
reads the code from the disk again.
"""

import io
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import forkserver, resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from cli.cluster.adoption import adopting
from cli.cluster.signals import ending_signals, handling

# Windows cannot fork, and the system libraries of macOS may crash after a fork.
_CAN_FORK = sys.platform == "linux"
# The standard library has no public way to end its fork server.
_FORK_SERVER: Any = vars(forkserver)["_forkserver"]
# The real seconds that a component gets to end by itself, once `up` is gone.
_GRACE = 5


@dataclass
class Child:
    name: str
    arguments: list[str]
    # The command receives this as click's `obj`.
    link: Connection | None = None


@contextmanager
def prepared() -> Iterator[None]:
    """Enter it early: the fork server then imports the libraries while `up` does other work."""
    os.environ.setdefault("MINIPLANE_LOG_LEVEL", "warning")
    # A student's own scheduler.py or cli.py in this folder must not be taken for ours.
    os.environ["PYTHONSAFEPATH"] = "1"
    # Components use plain HTTP. Reading certificates would take a tenth of their start-up time.
    os.environ["SSL_CERT_FILE"] = os.devnull
    try:
        if _CAN_FORK:
            with suppress(OSError):  # its socket needs a temporary folder with a short path
                _start_fork_server()
        yield
    finally:
        _end_fork_server()


def start(child: Child, *, first: bool) -> tuple[BaseProcess, Connection]:
    """Returns the process, and a pipe with what it prints."""
    printed, output = multiprocessing.Pipe(duplex=False)

    def start_by(method: str) -> tuple[BaseProcess, Connection]:
        context: Any = multiprocessing.get_context(method)
        process = context.Process(target=_become, args=(child.arguments, output, child.link))
        process.start()
        return process, printed

    with output:
        if first and _fork_server_pid():
            try:
                return start_by("forkserver")
            except (OSError, EOFError):  # it has died, perhaps of a student's code
                _end_fork_server()
        return start_by("spawn")


def dismiss_fork_server() -> bool:
    """It holds 10 MiB that nobody needs any more. True means that its children are now ours."""
    if not _fork_server_pid():
        return False
    with adopting() as is_allowed:
        if is_allowed:
            _end_fork_server()
        return is_allowed


def _start_fork_server() -> None:
    # The tracker would be one more process. It cleans up shared memory, and we make none.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    resource_tracker.ensure_running, resource_tracker.getfd = lambda: None, lambda: nowhere
    forkserver.set_forkserver_preload(["cli.cluster.preload"])
    # These can reach our whole process group, but they are for `up` alone. A new process inherits
    # what we ignore.
    with handling(signal.SIG_IGN, ending_signals()):
        forkserver.ensure_running()


def _fork_server_pid() -> int | None:
    return _FORK_SERVER._forkserver_pid  # type: ignore[no-any-return]


def _end_fork_server() -> None:
    """By itself it would end only after its imports, and a student's code may never end those."""
    if pid := _fork_server_pid():
        os.kill(pid, signal.SIGKILL)
        with suppress(FileNotFoundError):  # somebody has emptied the temporary folder
            _FORK_SERVER._stop()


# The rest runs in the child.


def _become(arguments: list[str], output: Connection, link: Connection | None) -> None:
    from setproctitle import setproctitle

    from cli.main import main

    setproctitle(" ".join(["miniplane", *arguments]))  # a forked process has its parent's name
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # the fork server ignores it
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for `up`, which then ends us
    if sys.platform != "win32":
        os.setsid()  # and so is a terminal that closes
    sys.stdout = sys.stderr = io.TextIOWrapper(
        io.BufferedWriter(_Output(output)), encoding="utf-8", line_buffering=True
    )
    threading.Thread(target=_end_with_up, daemon=True).start()
    main(arguments, prog_name="miniplane", obj=link)


class _Output(io.RawIOBase):
    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        with suppress(OSError):  # `up` is gone, and the API server still has a checkpoint to write
            self._pipe.send_bytes(data)
        return len(data)


def _end_with_up() -> None:
    """This also works when `up` is killed, and has no chance to tell us."""
    up = multiprocessing.parent_process()
    assert up
    up.join()
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_GRACE)
    os._exit(0)
