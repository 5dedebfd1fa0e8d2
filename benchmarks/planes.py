"""Starts either control plane, and reads its processes' memory and CPU time from Linux's /proc."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.real_control_plane import RealControlPlane
from miniplane.api.blocking import BlockingClient
from miniplane.api.connection import find_cluster

MINIPLANE = [sys.executable, "-P", "-m", "cli"]


@dataclass(frozen=True)
class Plane:
    client: BlockingClient
    kubeconfig: Path
    pids: list[int]


@contextmanager
def started(real: bool, pods_per_node: int = 600, nodes: int = 2) -> Iterator[Plane]:
    size = ("2", "2Gi", str(pods_per_node))
    start = _real if real else _ours
    with tempfile.TemporaryDirectory() as folder, start(folder, nodes, size) as plane:
        yield plane


@contextmanager
def _real(folder: str, nodes: int, size: tuple[str, str, str]) -> Iterator[Plane]:
    real = RealControlPlane(
        folder, nodes=nodes, node_size=size, controllers=True, scheduler=True, unthrottled=True
    )
    with closing(real):
        yield Plane(real.client, real.kubeconfig, list(real.pids.values()))


@contextmanager
def _ours(folder: str, nodes: int, size: tuple[str, str, str]) -> Iterator[Plane]:
    command = [
        *MINIPLANE,
        "up",
        "--dir",
        folder,
        "--port=0",
        f"--nodes={nodes}",
        "--node-size",
        *size,
    ]
    kubeconfig = Path(folder, "kubeconfig")
    # Without cached bytecode, every process would compile the project again.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment) as up:
        try:
            while not kubeconfig.exists():
                if up.poll() is not None:
                    raise RuntimeError("`miniplane up` ended while it was starting")
                time.sleep(0.005)
            client = BlockingClient(find_cluster(kubeconfig=kubeconfig))
            yield Plane(client, kubeconfig, _family(up.pid))
        finally:
            up.terminate()


def _family(pid: int) -> list[int]:
    """A process and all that descend from it."""
    lists = [each.read_text() for each in Path(f"/proc/{pid}/task").glob("*/children")]
    return [pid, *(each for child in " ".join(lists).split() for each in _family(int(child)))]


def mebibytes(processes: list[int]) -> float:
    """Proportional set size, so that memory which the processes share counts once."""
    reports = "".join(Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in processes)
    return sum(map(int, re.findall(r"^Pss: +(\d+)", reports, re.MULTILINE))) / 1024


def cpu_seconds(processes: list[int]) -> float:
    stats = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in processes]
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")
