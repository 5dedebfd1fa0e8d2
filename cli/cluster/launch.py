"""What `miniplane up` does: it starts each component as a process, and tells what they do."""

import multiprocessing
import os
import shlex
import threading
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click
import yaml

from cli import context, options
from cli.cluster import host
from cli.cluster.child import Child
from cli.cluster.console import Console
from cli.cluster.locks import API_SERVER, UP, lock_folder
from cli.cluster.nodes import DEFAULT_SIZE, NodePlan, equal_nodes, read_cluster_file
from cli.cluster.readiness import wait_for_ready
from cli.cluster.restart import answer_restarts
from cli.cluster.saved import (
    read_checkpoint,
    read_saved,
    resume_command,
    unpack_catalogs,
    where_the_work_is,
)
from cli.cluster.supervisor import Supervisor
from cli.output.text import Painted, Text, actor, bold, dim
from cli.simulation import cause_text
from miniplane.api.blocking import BlockingClient
from miniplane.api.connection import Connection, default_folder, kubeconfig_for_kubectl
from miniplane.api.errors import ApiError, Unreachable
from miniplane.files import write_atomically
from miniplane.saved_files import LOADED_FROM, existing_checkpoints


@dataclass(frozen=True)
class _Place:
    """Where the cluster can be found."""

    folder: Path
    port: int
    share_port: int | None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def kubeconfig(self) -> Path:
        return self.folder / "kubeconfig"


def launch(
    *,
    folder: Path | None,
    port: int,
    nodes: int | None,
    node_size: tuple[str, str, str] | None,
    cluster: Path | None,
    catalogs: tuple[Path, ...],
    scheduler_policy: str | None,
    without: tuple[str, ...],
    paused: bool,
    speed: float | None,
    seed: int,
    saved: Path | None,
    resume: bool,
    share: bool,
    share_port: int | None,
    allow_host: tuple[str, ...],
    log_format: str,
) -> None:
    if [nodes is not None or bool(node_size), bool(cluster), bool(saved), resume].count(True) > 1:
        raise click.UsageError(
            "nodes come from one of --cluster, --from, --resume or --nodes/--node-size"
        )
    folder = (folder or default_folder()).absolute()
    earlier = read_checkpoint(folder) if resume else read_saved(saved) if saved else None
    plans = earlier.plans if earlier else _plan_nodes(nodes, node_size, cluster)
    policy = scheduler_policy or (earlier.scheduler_policy if earlier else options.POLICIES[0])
    clients = {
        "controllers": ["controllers"],
        "scheduler": ["scheduler", f"--scheduler-policy={policy}"],
    }
    if resume and earlier:
        without += tuple(clients.keys() - earlier.components)
    run = os.urandom(8).hex()
    with lock_folder(folder, UP), closing(Console(log_format)) as console:
        lock_folder(folder, API_SERVER).close()  # a killed `up` can leave a frozen one behind
        (folder / "kubeconfig").unlink(missing_ok=True)  # left by a crash
        place = _find_place(folder, port, share, share_port)
        server = [f"--port={place.port}", f"--dir={folder}", f"--run={run}", f"--seed={seed}"]
        server += ["--paused"] * paused + ["--resume"] * resume
        server += [f"--allow-host={name}" for name in allow_host]
        optional = {"speed": speed, "from": saved, "share-port": place.share_port}
        server += [f"--{flag}={value}" for flag, value in optional.items() if value]
        children = [Child("apiserver", ["apiserver", *server])]
        saved_catalogs = unpack_catalogs(earlier, folder) if earlier else {}
        for plan in plans:
            images = [f"--catalog={f}" for f in (*saved_catalogs.get(plan.name, []), *catalogs)]
            clients[f"kubelet/{plan.name}"] = ["kubelet", *plan.arguments(), *images]
        for name, arguments in clients.items():
            if name not in without:
                children.append(Child(name, [*arguments, f"--server={place.url}"]))
        for child in children:
            child.arguments.append(f"--log-format={log_format}")
        if _run(children, place, console, offer_resume=not resume, is_new=not earlier):
            console.farewell(where_the_work_is(folder, run))


def _plan_nodes(
    count: int | None, size: tuple[str, str, str] | None, cluster: Path | None
) -> list[NodePlan]:
    if cluster:
        return read_cluster_file(cluster)
    return equal_nodes(2 if count is None else count, size or DEFAULT_SIZE)


def _find_place(folder: Path, port: int, share: bool, share_port: int | None) -> _Place:
    if share and share_port is None:
        share_port = port and (port + 1) % 65536
    if share_port is not None:
        share_port = host.free_port(share_port, "--share-port", "0.0.0.0")
    return _Place(folder, host.free_port(port, "--port"), share_port)


def _run(
    children: list[Child], place: _Place, console: Console, *, offer_resume: bool, is_new: bool
) -> bool:
    """Returns when the cluster has ended. False means that it ended before it was up."""
    supervisor = Supervisor(console)
    api = BlockingClient(Connection(place.url))
    announced = threading.Event()
    has_earlier_work = offer_resume and existing_checkpoints(place.folder)
    restarts, children[0].link = multiprocessing.Pipe()

    def announce(paused: bool) -> None:
        write_atomically(place.kubeconfig, yaml.safe_dump(kubeconfig_for_kubectl(place.url)))
        _banner(console, place, supervisor.pids(), paused, is_new)
        if has_earlier_work:
            console.notice(
                "this is a new cluster, and your earlier work is still kept."
                f" To carry on with that, press Ctrl-C and run {resume_command(place.folder)}"
            )
        supervisor.started()
        announced.set()

    def narrate() -> None:
        version, paused = _wait_for_all(api, [child.name for child in children], console)
        supervisor.soon(lambda: announce(paused))
        announced.wait()
        for each in cause_text.follow(api, version, events="false", changes="false"):
            if isinstance(each, dict) and not each["why"].startswith(LOADED_FROM):
                console.narrate(each)
            elif each is cause_text.Break.REWOUND:
                console.notice(each.value)

    try:
        # This waits for the fork server's imports, so Ctrl-C must still be able to interrupt it.
        supervisor.spawn(children[0])
        supervisor.take_signals()
        for child in children[1:]:
            supervisor.spawn(child)
        supervisor.adopt_children()
        for job in (narrate, partial(answer_restarts, restarts, place.folder, supervisor, api)):
            threading.Thread(target=job, daemon=True).start()
        supervisor.run()
    finally:
        console.mute()
        place.kubeconfig.unlink(missing_ok=True)
        supervisor.end_children()
    return announced.is_set()


def _wait_for_all(api: BlockingClient, names: list[str], console: Console) -> tuple[int, bool]:
    """Returns the latest version once every component runs, and whether the cluster is paused."""
    while True:
        ready = wait_for_ready(api, lambda ready: ready.keys() >= set(names))
        if missing := [name for name in names if name not in ready]:
            console.notice(f"still waiting for {', '.join(missing)}")
            continue
        with suppress(Unreachable, ApiError):
            return cause_text.latest_version(api), context.is_paused(api)


def _banner(
    console: Console, place: _Place, pids: dict[str, int | None], paused: bool, is_new: bool
) -> None:
    kubeconfig = shlex.quote(str(place.kubeconfig)) if os.name != "nt" else str(place.kubeconfig)
    addresses = host.network_addresses() if place.share_port else []
    shared = [f"http://{address}:{place.share_port}" for address in addresses]
    processes: list[Text] = [part for name in pids for part in (actor(name), "  ")]
    lines: list[list[Text]] = [
        [bold("miniplane is up"), ", and paused." if paused else ".", dim(" Ctrl-C ends it.")],
        [],
        ["  Dashboard   ", Painted(place.url, "bright_blue")],
    ]
    for url in shared:
        lines.append(["  Shared      ", Painted(url, "bright_blue"), dim("  (read-only)")])
    lines += [
        ["  Processes   ", *processes],
        ["  kubeconfig  ", str(place.kubeconfig)],
        ["  kubectl     ", f"kubectl --kubeconfig {kubeconfig} get nodes"],
        [],
        [bold("Try this in another terminal:")],
        [],
    ]
    if place.folder != default_folder():
        lines.append([f"  export MINIPLANE_KUBECONFIG={kubeconfig}"])
    step = ["step"] * paused
    first_steps = ["examples checkout | miniplane apply -f -", *step, "get pods", "lab list"]
    # A cluster that was loaded holds somebody's work, which an example could overwrite.
    commands = first_steps if is_new else ["get pods", "get events", *step]
    for command in commands:
        lines.append([f"  miniplane {command}"])
    lines.append([])
    where = {"dashboard": place.url, "kubeconfig": str(place.kubeconfig), "shared": shared}
    console.show(lines, event="miniplane is up", component="up", pids=pids, **where)
