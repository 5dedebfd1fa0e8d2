"""One component in the foreground. `up` and compose run these same commands."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

import miniplane
from cli import context, options
from miniplane.api.connection import default_folder
from miniplane.api.errors import ApiError
from miniplane.protocol import ROUTES, Json

# The most that macOS gives.
_OPEN_FILES = 10_240


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=options.PORT, metavar="N", default=8080, help="[default: 8080]")
@options.allow_host
@click.option("--share-port", type=options.PORT, metavar="N", help="Also listen here, read-only.")
@options.folder
@options.paused
@options.speed
@options.seed
@options.saved
@options.resume
@click.option("--run", hidden=True, help="The same for each API server that one `up` starts.")
@options.log_format
def apiserver(
    host: str,
    port: int,
    allow_host: tuple[str, ...],
    share_port: int | None,
    folder: Path | None,
    paused: bool,
    speed: float | None,
    seed: int,
    saved: Path | None,
    resume: bool,
    run: str | None,
    log_format: str,
) -> None:
    """Run the API server, with the store and the dashboard."""
    _begin("apiserver", log_format)
    from cli.cluster.serve import serve_api

    serve_api(
        host=host,
        port=port,
        allowed_hosts=list(allow_host),
        paused=paused,
        speed=speed,
        seed=seed,
        restore_from=saved,
        resume=resume,
        run=run or os.urandom(8).hex(),
        share_port=share_port,
        folder=folder or default_folder(),
        up=click.get_current_context().obj,
    )


@click.command()
@options.log_format
def controllers(log_format: str) -> None:
    """Run the controllers. They wait for the API server."""
    _begin("controllers", log_format)
    from controllers.main import setup

    _run("controllers", setup, {})


@click.command()
@options.scheduler_policy
@options.log_format
def scheduler(scheduler_policy: str | None, log_format: str) -> None:
    """Run the scheduler. It waits for the API server."""
    _begin("scheduler", log_format)
    from scheduler.main import setup

    policy = scheduler_policy or options.POLICIES[0]
    _run("scheduler", partial(setup, policy=policy), {"policy": policy})


@click.command()
@click.argument("name")
@options.node_size
@click.option("--label", "labels", multiple=True, metavar="KEY=VALUE", help="A label of the node.")
@click.option("--taint", "taints", multiple=True, metavar="KEY=VALUE:EFFECT", help="A taint.")
@click.option(
    "--resource", "resources", multiple=True, metavar="NAME=N", help="Such as example.com/gpu=2."
)
@options.catalogs
@options.log_format
def kubelet(
    name: str,
    node_size: tuple[str, str, str] | None,
    labels: tuple[str, ...],
    taints: tuple[str, ...],
    resources: tuple[str, ...],
    catalogs: tuple[Path, ...],
    log_format: str,
) -> None:
    """Run the kubelet of the node NAME. It registers the node, so it can join a running cluster."""
    _begin("kubelet", log_format)
    from cli.cluster.nodes import DEFAULT_SIZE, NodePlan, TaintPlan
    from cli.cluster.saved import kubelet_settings
    from kubelet.machine import Machine
    from kubelet.main import setup
    from kubelet.runtime.images.catalog import load_catalog
    from miniplane.models import Taint

    plan = NodePlan(
        name,
        *(node_size or DEFAULT_SIZE),
        labels=dict(label.partition("=")[::2] for label in labels),
        taints=[TaintPlan.parse(taint) for taint in taints],
        resources=dict(resource.partition("=")[::2] for resource in resources),
    ).checked()
    machine = Machine(
        name,
        cpu=plan.cpu,
        memory=plan.memory,
        pods=int(plan.pods),
        labels=plan.labels,
        taints=[Taint(**taint._asdict()) for taint in plan.taints],
        resources=plan.resources,
    )
    set_up = partial(setup, machine=machine, catalog=load_catalog(catalogs))
    _run(f"kubelet/{name}", set_up, kubelet_settings(plan, catalogs))


def import_quickly() -> None:
    """Call it before the libraries are imported."""
    gc.disable()  # `run_until_signalled` turns the collector back on
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"  # or it searches every installed package
    sys.modules["rich"] = None  # type: ignore[assignment]  # structlog would import it, unused


def _begin(name: str, log_format: str) -> None:
    # A component keeps no state of its own, so it can exit at once.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    with suppress(OSError):  # the short name in `ps` and `top`, on Linux
        Path("/proc/self/comm").write_text(name)
    _allow_many_connections()
    import_quickly()
    from miniplane.runtime.logs import configure_logs

    configure_logs(log_format)


def _allow_many_connections() -> None:
    """Each watch is an open file, and macOS starts a process with room for only 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _OPEN_FILES:
            allowed = hard if 0 <= hard < _OPEN_FILES else _OPEN_FILES
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))


def _run(name: str, setup: Callable[["miniplane.Component"], object], settings: Json) -> None:
    """The API server saves `settings` with the cluster, so that `up` can use them again."""

    def setup_and_report(component: "miniplane.Component") -> None:
        async def report() -> None:
            try:
                await component.client.request("POST", f"{ROUTES}/settings", settings)
            except ApiError as error:
                click.echo(f"a saved cluster will lack the settings of {name}: {error}", err=True)

        setup(component)
        if component.simulated:
            component.on_start(report)

    miniplane.run(name, setup_and_report, context.connection())
