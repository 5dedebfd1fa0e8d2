"""The API server's process: its listeners, with the dashboard mounted on each."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack
from multiprocessing.connection import Connection as Pipe
from pathlib import Path

import structlog
from aiohttp import web

from apiserver.server import ApiServer
from apiserver.simulation.recovery import Recovery
from classroom.student import routes as class_routes
from cli.cluster import restart_route
from cli.cluster.host import EVERY_ADDRESS, listen, own_names, own_url
from cli.cluster.listener import accept_connections
from cli.cluster.locks import API_SERVER, lock_folder
from dashboard.routes import mount
from miniplane.api.blocking import BlockingClient
from miniplane.api.connection import Connection
from miniplane.api.errors import SetupError
from miniplane.models import Container
from miniplane.runtime.process import run_until_signalled

log = structlog.get_logger()


def serve_api(
    *,
    host: str,
    port: int,
    allowed_hosts: Sequence[str],
    paused: bool,
    speed: float | None,
    seed: int,
    restore_from: Path | None,
    resume: bool,
    run: str,
    share_port: int | None,
    folder: Path,
    up: Pipe | None,
) -> None:
    async def serve(recovery: Recovery | None, notices: list[str]) -> None:
        server = ApiServer(
            paused=paused,
            speed=speed,
            seed=seed,
            saved=restore_from,
            recovery=recovery,
            forecast=_forecast,
        )
        beginning = _beginning(recovery, restore_from)
        listeners = [(host, port, False)]
        if share_port is not None:
            listeners.append((EVERY_ADDRESS, share_port, True))
        async with AsyncExitStack() as stack:
            for address, wanted_port, read_only in listeners:
                listener = stack.enter_context(listen(address, wanted_port))
                url = own_url(listener)
                names = [host, *allowed_hosts, *(own_names() if read_only else [])]
                app = server.application(names, read_only=read_only)
                restart_route.add_route(app, up)
                client = BlockingClient(Connection(url), "dashboard")
                mount(app, client, folder, read_only=read_only, beginning=beginning)
                if not read_only:
                    class_routes.mount(app, client, folder)
                # Cancelling a handler when its client leaves is how a dead component is noticed.
                runner = web.AppRunner(
                    app, handler_cancellation=True, shutdown_timeout=0.05, access_log=None
                )
                await runner.setup()
                stack.push_async_callback(runner.cleanup)
                assert runner.server
                accepting = asyncio.create_task(accept_connections(listener, runner.server))
                stack.callback(accepting.cancel)
                log.info("listening", url=url, read_only=read_only)
            for notice in notices:
                log.warning(notice)
            await server.run()

    try:
        lock = lock_folder(folder, API_SERVER)
    except SetupError as error:
        if resume or up:
            raise
        run_until_signalled(serve(None, [f"this cluster is not being saved: {error}"]))
    else:
        with lock:
            recovery = Recovery(folder, run, resume)
            run_until_signalled(serve(recovery, recovery.notices))


def _beginning(recovery: Recovery | None, saved: Path | None) -> str:
    """It names no file, because a whole class may read it."""
    if recovery and recovery.resumed_at is not None:
        origin = f"It carries on from a checkpoint, at second {recovery.resumed_at}."
    else:
        origin = "It starts from a saved cluster." if saved else "It starts with an empty cluster."
    return f"{origin} {recovery.lost if recovery else ''}".strip()


def _forecast(container: Container) -> list[str]:
    """This is imported at the first Pod, so that the API server starts sooner."""
    from kubelet.runtime.forecast import forecast

    return forecast(container)
