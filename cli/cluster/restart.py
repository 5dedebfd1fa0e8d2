"""`miniplane restart NAME`, which travels from the command, through the API server, to `up`.

Only `up` can replace a process, and only it can end one that is stuck. The API server passes the
name on through a pipe, and passes the answer back. A frozen API server cannot do that, so the
command asks for a new API server by leaving a file in the folder of `up`.
"""

from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue

from cli.cluster.readiness import LONGEST_START, wait_for_ready
from cli.cluster.supervisor import Run, Supervisor
from miniplane.api.blocking import BlockingClient

REQUEST_FILE = "restart-apiserver"
# Real seconds.
_BETWEEN_LOOKS = 1


def answer_restarts(
    link: Connection, folder: Path, supervisor: Supervisor, api: BlockingClient
) -> None:
    """Runs in a thread of `up`. Each answer says what went wrong, or is empty."""
    request = folder / REQUEST_FILE
    request.unlink(missing_ok=True)  # it was meant for an earlier `up`
    while True:
        if not link.poll(_BETWEEN_LOOKS):
            if request.exists():
                request.unlink()
                _restart(supervisor, "apiserver")
        elif (name := link.recv()) not in supervisor.pids():
            link.send(f"`up` did not start {name}: end it with Ctrl-C, and run it again")
        elif name == "apiserver":
            link.send("")  # now, because afterwards nobody is there to hear it
            _restart(supervisor, name)
        else:
            link.send(_wait_for(_restart(supervisor, name), api))


def _restart(supervisor: Supervisor, name: str) -> Run:
    started: SimpleQueue[Run] = SimpleQueue()
    supervisor.soon(lambda: started.put(supervisor.restart(name)))
    return started.get()


def _wait_for(run: Run, api: BlockingClient) -> str:
    name, pid = run.child.name, run.process.pid
    ready = wait_for_ready(api, lambda ready: run.ended or ready.get(name) == pid)
    if run.ended:
        return "\n".join([f"{name} ended while it was starting:", *run.last_lines])
    if ready.get(name) != pid:
        return f"{name} has not started after {LONGEST_START} seconds: does its code wait or loop?"
    return ""
