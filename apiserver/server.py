"""Puts the API server together. Its counterpart is kube-apiserver."""

import asyncio
from collections.abc import Collection
from pathlib import Path

from aiohttp import web

from apiserver import limits
from apiserver.access import READ_ONLY
from apiserver.cluster import Cluster
from apiserver.compat import routes as compat
from apiserver.guard import guard
from apiserver.rest import Rest
from apiserver.simulation import snapshot
from apiserver.simulation.commands import Commands
from apiserver.simulation.director import Director
from apiserver.simulation.questions import Questions
from apiserver.simulation.roster import Roster
from apiserver.simulation.travel import furnish
from miniplane.protocol import BOOT_HEADER

# Real seconds between bookmarks. A client that gets none knows that its connection is dead.
_KEEP_ALIVE = 5


class ApiServer:
    def __init__(
        self, *, paused: bool = False, speed: float = 1, seed: int = 0, saved: Path | None = None
    ) -> None:
        self.cluster = Cluster(seed)
        if saved:
            snapshot.load(self.cluster, saved)
        furnish(self.cluster)
        self._roster = Roster(self.cluster)
        self._director = Director(self.cluster, self._roster, paused=paused, speed=speed)

    def application(self, allowed_hosts: Collection[str], *, read_only: bool) -> web.Application:
        """One listener's routes."""
        cluster, roster = self.cluster, self._roster
        hosts = {"localhost", *map(str.lower, allowed_hosts)}
        app = web.Application(
            middlewares=[guard(cluster, roster, hosts)], client_max_size=limits.BODY_BYTES + 1
        )
        app[READ_ONLY] = read_only
        app.on_response_prepare.append(self._add_headers)
        for path in ("/healthz", "/livez", "/readyz"):
            app.router.add_get(path, _healthy)
        Commands(cluster, roster, self._director).add_routes(app)
        Questions(cluster, roster, self._director).add_routes(app)
        compat.add_routes(app, cluster)
        Rest(cluster, roster).add_routes(app)
        return app

    async def run(self) -> None:
        """Keep time, for as long as the server lives."""
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._director.keep_time())
            while True:
                await asyncio.sleep(_KEEP_ALIVE)
                self.cluster.watches.keep_alive()

    async def _add_headers(self, _: web.Request, response: web.StreamResponse) -> None:
        response.headers[BOOT_HEADER] = self.cluster.boot
        response.headers["X-Content-Type-Options"] = "nosniff"


async def _healthy(_: web.Request) -> web.Response:
    return web.Response(text="ok")
