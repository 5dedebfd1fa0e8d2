"""`GET /miniplane/v1/QUESTION`: components, history, causes, why and save. See docs/api.md."""

from itertools import chain

from aiohttp import web
from pydantic_core import to_json

from apiserver import errors
from apiserver.auth.identity import READ_ONLY
from apiserver.http.streams import Feed
from apiserver.http.wire import flag, number, reply
from apiserver.kind import Kind
from apiserver.kinds.event import EVENTS
from apiserver.kinds.simulation import without_exception_texts
from apiserver.simulation import snapshot
from apiserver.simulation.causes import Write
from apiserver.simulation.clock import ClusterClock
from apiserver.simulation.cluster import SimulatedCluster
from apiserver.simulation.components import API_SERVER, Components
from apiserver.simulation.network.why import explain_service
from apiserver.simulation.next_job import next_job_advice
from apiserver.simulation.why import explain
from miniplane.api.errors import ApiError
from miniplane.models import Service
from miniplane.models.cron_job import CronJob
from miniplane.protocol import JSON, ROUTES
from miniplane.timestamps import format_time
from network.hops import View


class Queries:
    def __init__(
        self, cluster: SimulatedCluster, components: Components, clock: ClusterClock, view: View
    ) -> None:
        self._cluster, self._components, self._clock = cluster, components, clock
        self._view = view

    def add_routes(self, app: web.Application) -> None:
        questions = self.components, self.history, self.causes, self.transcript, self.why, self.save
        for handler in questions:
            app.router.add_get(f"{ROUTES}/{handler.__name__}", handler)

    async def components(self, http: web.Request) -> web.Response:
        clock, components = self._clock, self._components
        # Ask every component first. Then the queues are current, and a frozen process is noticed.
        # A step that is under way asks them anyway, and this must not wait behind it.
        if not http.app[READ_ONLY] and not (clock.paused and clock.lock.locked()):
            async with clock.lock:
                await clock.ask(
                    [n for n in components.names() if components.state(n) != "starting"]
                )
        reports = [components.describe(name) for name in (API_SERVER, *components.names())]
        return reply([*map(without_exception_texts, reports)] if http.app[READ_ONLY] else reports)

    async def history(self, _: web.Request) -> web.Response:
        history = self._cluster.history
        entries = [
            {
                "id": entry.id,
                "type": entry.type,
                "label": entry.label,
                "tick": entry.tick,
                "time": format_time(self._cluster.began + entry.tick),
                "writes": len(entry.writes),
            }
            for entry in history.entries
        ]
        return reply({"present": history.present.id, "entries": entries})

    async def causes(self, http: web.Request) -> web.StreamResponse:
        after, last = number(http, "after") or 0, number(http, "last")
        kind, events = http.query.get("kind"), flag(http, "events", True)
        with_changes = flag(http, "changes", True)
        history, feed = self._cluster.history, Feed(http, "always")

        def wanted(write: Write) -> bool:
            return (
                write.version > after
                and (kind is None or kind in _names_of(write.kind))
                and http.query.get("group") in (None, write.kind.group)
                and (events or write.kind is not EVENTS)
            )

        def encode(write: Write) -> bytes:
            line = write.to_json(with_changes=with_changes, redacted=http.app[READ_ONLY])
            return to_json(line) + b"\n"

        def follow(write: Write) -> None:
            if wanted(write):
                feed.push(encode(write))

        past = list(filter(wanted, history.writes()))
        if last is not None:
            past = past[max(len(past) - last, 0) :]
        if not flag(http, "watch"):
            feed.end()
        with history.followed_by(follow):
            return await feed.stream(feed.batches(map(encode, past)))

    async def transcript(self, http: web.Request) -> web.Response:
        if http.app[READ_ONLY]:
            message = "the transcript holds the answers to requests, so it is not shared"
            raise ApiError(403, "Forbidden", message)
        body = self._cluster.history.encoded_transcript(brief=flag(http, "brief"))
        return web.Response(body=body, content_type=JSON)

    async def why(self, http: web.Request) -> web.Response:
        query = http.query
        kind = self._kind_named(query.get("kind", ""), query.get("group"))
        namespace = query.get("namespace") or "default"
        name, redacted = query.get("name", ""), http.app[READ_ONLY]
        answer = explain(self._cluster, kind, namespace, name, redacted=redacted)
        if kind.model is Service:
            explain_service(self._cluster, self._view, namespace, name, answer, redacted=redacted)
        elif kind.model is CronJob and not answer["gone"]:
            cron_job = CronJob.from_wire(self._cluster.find(kind, namespace, name))
            next_job = next_job_advice(cron_job, self._cluster.now)
            answer["advice"] = f"{next_job} {answer.get('advice', '')}".rstrip()
        return reply(answer)

    def _kind_named(self, name: str, group: str | None) -> Kind:
        """A kind whose definition has been deleted can still be asked about."""
        current = self._cluster.kinds.stored()
        for kind in chain(current, (write.kind for write in self._cluster.history.writes())):
            if kind.kind == name and group in (None, kind.group):
                return kind
        raise errors.bad_request(f"kind must be one of {', '.join(each.kind for each in current)}")

    async def save(self, http: web.Request) -> web.Response:
        if http.app[READ_ONLY]:
            raise ApiError(
                403, "Forbidden", "a saved cluster holds its Secrets, so it is not shared"
            )
        return reply(snapshot.save(self._cluster))


def _names_of(kind: Kind) -> tuple[str, ...]:
    return (kind.kind, kind.kind.lower(), kind.singular, kind.plural, *kind.short_names)
