"""Puts the API server together. Its counterpart is kube-apiserver."""

import asyncio
from collections.abc import Collection
from functools import partial
from pathlib import Path

from aiohttp import web

from apiserver import limits, rest
from apiserver.admission import chain
from apiserver.admission.container_warnings import Forecast, warn_of_assumptions
from apiserver.admission.object_limit import require_memory
from apiserver.auth.authentication import authenticate
from apiserver.auth.identity import READ_ONLY
from apiserver.auth.users import ANONYMOUS
from apiserver.built_in_objects import create_built_in_objects, restore_built_in_objects
from apiserver.compat import routes as compat
from apiserver.http import bookmarks, paths
from apiserver.http.guard import guard
from apiserver.http.streams import OPEN_FEEDS
from apiserver.kinds.built_in import BUILT_IN
from apiserver.kinds.custom_resource_definition.custom_kinds import CustomKinds
from apiserver.kinds.rbac.roles import restore_built_in_rules
from apiserver.registry import Registry
from apiserver.simulation import snapshot
from apiserver.simulation.answers import Answers
from apiserver.simulation.calls import note_calls
from apiserver.simulation.checkpoints import Checkpoints
from apiserver.simulation.clock import ClusterClock
from apiserver.simulation.cluster import SimulatedCluster
from apiserver.simulation.commands import Commands
from apiserver.simulation.components import Components
from apiserver.simulation.headers import add_header_handling
from apiserver.simulation.network.api_for_pods import ApiForPods
from apiserver.simulation.network.cable import Cable
from apiserver.simulation.network.requests import Requests
from apiserver.simulation.overview import handle_overview
from apiserver.simulation.queries import Queries
from apiserver.simulation.recovery import Recovery
from apiserver.simulation.sessions import Sessions
from apiserver.simulation.trials import Trials
from apiserver.streaming.session import OPEN_SESSION
from miniplane.protocol import ROUTES
from store.measured import MeasuredStore


class ApiServer:
    def __init__(
        self,
        *,
        paused: bool = False,
        speed: float | None = None,
        seed: int = 0,
        saved: Path | None = None,
        recovery: Recovery | None = None,
        forecast: Forecast = lambda _: [],
    ) -> None:
        """With no `recovery`, it neither reads nor writes checkpoints."""
        recovered = recovery and recovery.recover(partial(_new_cluster, seed, forecast))
        if recovery and recovered:
            cluster, checkpoint = recovered
            is_first_start = checkpoint.run != recovery.run  # only then do the flags count
            paused = checkpoint.paused or (paused and is_first_start)
            speed = speed if speed and is_first_start else checkpoint.speed
        else:
            cluster = _new_cluster(seed, forecast)
            if saved:
                snapshot.load(cluster, saved)
        # Not before the load: an observer must not react to a cluster that is only half there.
        cluster.observers += [partial(kind.observe, cluster) for kind in BUILT_IN if kind.observe]
        cluster.observers.append(partial(restore_built_in_objects, cluster))
        create_built_in_objects(cluster)
        restore_built_in_rules(cluster)
        self.cluster = cluster
        self._sessions = Sessions(cluster)
        self.components = Components(cluster)
        self._clock = ClusterClock(cluster, self.components, paused=paused, speed=speed or 1)
        self._cable = Cable(cluster, self.components, ApiForPods(self._application_for_pods))
        self._requests = Requests(cluster, self._cable)
        self._clock.after_each_second.append(self._requests.send_traffic)
        self._clock.has_traffic = self._requests.has_traffic
        self._commands = Commands(cluster, self.components, self._clock, self._requests)
        self._trials = Trials(cluster, self._clock, self._commands.jump_in_time)
        self._checkpoints = recovery and Checkpoints(
            cluster, self._clock, recovery.folder, recovery.tally, from_file=bool(saved)
        )

    def application(self, allowed_hosts: Collection[str], *, read_only: bool) -> web.Application:
        """One listener's routes."""
        cluster, components = self.cluster, self.components
        hosts = {"localhost", *map(str.lower, allowed_hosts)}
        middlewares = [guard(hosts), authenticate(cluster)]
        app = web.Application(middlewares=middlewares, client_max_size=limits.BODY_BYTES + 1)
        app[READ_ONLY], app[OPEN_FEEDS] = read_only, cluster.open_feeds
        app[OPEN_SESSION] = self._sessions.open
        self._trials.add_routes(app)
        add_header_handling(app, cluster, components)
        self._commands.add_routes(app)
        Answers(cluster, components, self._clock).add_routes(app)
        Queries(cluster, components, self._clock, self._cable.view).add_routes(app)
        app.router.add_get(f"{ROUTES}/overview", partial(handle_overview, cluster))
        app.router.add_post(f"{ROUTES}/settings", cluster.settings.receive)
        cluster.tunnels.add_routes(app)
        self._add_kubernetes_routes(app)
        return app

    def _application_for_pods(self) -> web.Application:
        """It lacks the simulation's own routes, and a caller without a token is anonymous."""
        middlewares = [guard({"localhost"}), authenticate(self.cluster, without_a_token=ANONYMOUS)]
        app = web.Application(middlewares=middlewares, client_max_size=limits.BODY_BYTES + 1)
        app[READ_ONLY], app[OPEN_SESSION] = False, self._sessions.open
        self._add_kubernetes_routes(app)
        return app

    def _add_kubernetes_routes(self, app: web.Application) -> None:
        app.middlewares.append(note_calls(self.cluster))
        for path in ("/healthz", "/livez", "/readyz"):
            app.router.add_get(path, _healthy)
        compat.add_routes(app, self.cluster)
        for route in paths.ROUTES:
            app.router.add_route("*", route, partial(rest.handle, self.cluster))

    async def run(self) -> None:
        """Keep time, for as long as the server lives."""
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._clock.keep_time())
            tasks.create_task(bookmarks.keep_watches_alive(self.cluster))
            if self._checkpoints:
                tasks.create_task(self._checkpoints.keep())


def _new_cluster(seed: int, forecast: Forecast) -> SimulatedCluster:
    store = MeasuredStore(limits.WATCH_LOG_BYTES)
    cluster = SimulatedCluster(store, Registry(BUILT_IN, CustomKinds(store)), seed)
    cluster.mutating_admission = [*chain.MUTATING, cluster.names.assign]
    cluster.validating_admission = [
        *chain.VALIDATING,
        partial(require_memory, store),
        cluster.settings.keep_absent_nodes_absent,
        partial(warn_of_assumptions, forecast),
    ]
    return cluster


async def _healthy(_: web.Request) -> web.Response:
    return web.Response(text="ok")
