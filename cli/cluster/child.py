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
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

# Windows cannot fork, and the system libraries of macOS may crash after a fork.
_CAN_FORK = sys.platform == "linux"
# The real seconds that a component gets to end by itself, once `up` is gone.
_GRACE = 5


@dataclass
class Child:
    name: str
    arguments: list[str]
    # The command receives this as click's `obj`.
    link: Connection | None = None


def prepare() -> None:
    """Call it early: the fork server then imports the libraries while `up` does other work."""
    os.environ.setdefault("MINIPLANE_LOG_LEVEL", "warning")
    # A student's own scheduler.py or cli.py in this folder must not be taken for ours.
    os.environ["PYTHONSAFEPATH"] = "1"
    # Components use plain HTTP. Reading certificates would take a tenth of their start-up time.
    os.environ["SSL_CERT_FILE"] = os.devnull
    if _CAN_FORK:
        from multiprocessing import forkserver, resource_tracker

        # The tracker would be one more process. It cleans up shared memory, and we make none.
        nowhere = os.open(os.devnull, os.O_WRONLY)
        resource_tracker.ensure_running, resource_tracker.getfd = lambda: None, lambda: nowhere
        forkserver.set_forkserver_preload(["cli.cluster.preload"])
        # Ctrl-C and a closing terminal are meant for `up`. A new process inherits what we ignore.
        handlers = {
            each: signal.signal(each, signal.SIG_IGN) for each in (signal.SIGINT, signal.SIGHUP)
        }
        forkserver.ensure_running()
        for number, handler in handlers.items():
            signal.signal(number, handler)


def start(child: Child, *, first: bool) -> tuple[BaseProcess, Connection]:
    """Returns the process, and a pipe with what it prints."""
    context: Any = multiprocessing.get_context("forkserver" if first and _CAN_FORK else "spawn")
    printed, output = context.Pipe(duplex=False)
    with output:
        process = context.Process(target=_become, args=(child.arguments, output, child.link))
        process.start()
    return process, printed


# The rest runs in the child.


def _become(arguments: list[str], output: Connection, link: Connection | None) -> None:
    from setproctitle import setproctitle

    from cli.main import main

    setproctitle(" ".join(["miniplane", *arguments]))  # a forked process has its parent's name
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
