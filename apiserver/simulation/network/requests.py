"""`miniplane request` and `miniplane traffic`: requests that a person sends."""

from collections import Counter
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field

from apiserver import errors, limits
from apiserver.auth.identity import Actor
from apiserver.kinds.namespace import NAMESPACES
from apiserver.kinds.pod.rules import PODS
from apiserver.request import Cause
from apiserver.simulation.cluster import SimulatedCluster
from apiserver.simulation.network.cable import Cable, Result
from apiserver.validation.problems import shown
from miniplane.models import Model, Pod
from miniplane.models.network import Stream, Tally
from miniplane.protocol import Json
from miniplane.simulation.packets import Message
from network.arrival import status_text
from network.entrances import is_entrance
from network.hops import OUTSIDE, Peer, first_live_node

_Url = Annotated[str, Field(max_length=2000)]
_SECONDS_KEPT = 120


class OneRequest(Model):
    url: _Url
    namespace: str = "default"
    pod: str = ""
    host: _Url = ""


class TrafficChange(Model):
    url: _Url = ""
    namespace: str = "default"
    rate: Annotated[int, Field(ge=1, le=limits.REQUESTS_IN_A_SECOND)] = 10
    stop: bool = False


class Requests:
    def __init__(self, cluster: SimulatedCluster, cable: Cable) -> None:
        self._cluster, self._cable = cluster, cable

    async def send_one(self, asked: OneRequest, person: Actor) -> Json:
        cable, message = self._cable, _message(asked.url, asked.host)
        self._cluster.find(NAMESPACES, "", asked.namespace)
        caller = self._running_pod(asked) if asked.pod else self._caller(message, asked.namespace)
        # A request leaves a line in a server's log, so it is an edit, and can be rewound.
        number = cable.traffic.requests + 1
        cable.change_traffic(Cause(person, f"request {asked.url}"), requests=number)
        [(route, outcome, _)] = await cable.send("request", caller, message, [cable.draw(number)])
        sent = {
            "from": caller.description + f", on {caller.node}" * bool(caller.node),
            "hops": [hop._asdict() for hop in route.hops],
            "failure": outcome.failure,
            "reply": outcome.reply and outcome.reply.model_dump(),
        }
        return {"request": sent}

    async def change_traffic(self, change: TrafficChange, person: Actor) -> None:
        streams = self._cable.traffic.streams
        same_url = [s for s in streams if _with_scheme(s.url) == _with_scheme(change.url)]
        same = [s for s in same_url if s.namespace == change.namespace and s.rate]
        if change.stop:
            if change.url and not same_url:
                raise errors.bad_request(f"no stream goes to {shown(change.url)}")
            stopped = (same or same_url) if change.url else streams
            streams = [s.replace(rate=0) if s in stopped else s for s in streams]
            why = f"traffic: stop {change.url}".strip()
        else:
            _message(change.url)
            self._cluster.find(NAMESPACES, "", change.namespace)
            stream = Stream(url=change.url, namespace=change.namespace, rate=change.rate)
            others = [s for s in streams if s.rate and s not in same]
            if len(others) >= limits.STREAMS:
                raise errors.bad_request(f"{limits.STREAMS} streams may run at once: stop one")
            streams, why = [*others, stream], f"traffic: {change.rate} a second to {change.url}"
        self._cable.change_traffic(Cause(person, why), streams=streams)

    def has_traffic(self) -> bool:
        return any(stream.rate for stream in self._cable.traffic.streams)

    async def send_traffic(self) -> None:
        """This second's requests. They are sent once the nodes have done their work for it."""
        if self.has_traffic():
            streams = self._cable.traffic.streams
            sent = [await self._send(stream) if stream.rate else stream for stream in streams]
            self._cable.change_traffic(streams=sent)

    async def _send(self, stream: Stream) -> Stream:
        cable, message = self._cable, _message(stream.url)
        sent = stream.answered + stream.failed
        draws = [cable.draw(stream.url, sent + number) for number in range(stream.rate)]
        answered, failed = Counter[str](), Counter[str]()
        caller = self._caller(message, stream.namespace)
        for result in await cable.send("traffic", caller, message, draws):
            server = result.route.server
            if result.is_good and server and server.pod:
                answered[server.pod.name] += result.requests
            else:
                failed[_cause(result)] += result.requests
        tally = Tally(time=self._cluster.now, answered=dict(answered), failed=dict(failed))
        return stream.replace(
            seconds=[*stream.seconds, tally][-_SECONDS_KEPT:],
            answered=stream.answered + answered.total(),
            failed=stream.failed + failed.total(),
        )

    def _caller(self, message: Message, namespace: str) -> Peer:
        """A name that only the cluster knows is asked for from inside it."""
        view = self._cable.view
        if is_entrance(view, message.host):
            return OUTSIDE
        description = f"a Pod with no labels in namespace {namespace}"
        return Peer(description, "10.0.0.2", first_live_node(view), namespace)

    def _running_pod(self, asked: OneRequest) -> Peer:
        pod = Pod.model_validate(self._cluster.find(PODS, asked.namespace, asked.pod))
        if not pod.status.pod_ip or pod.finished or not self._cable.view.is_up(pod.spec.node_name):
            raise errors.bad_request(f"Pod {pod.name} is not running, so it cannot send anything")
        return Peer.of(pod)


def _cause(result: Result) -> str:
    outcome, server = result.outcome, result.route.server
    seen = outcome.failure or status_text(outcome.reply.status if outcome.reply else 0)
    if outcome.cause:
        return f"{seen}: {outcome.cause}"
    return f"{seen} from {server.description}" if server else seen


def _message(url: str, host_header: str = "") -> Message:
    headers = {"user-agent": "miniplane"} | ({"host": host_header} if host_header else {})
    try:
        parts = urlsplit(url)
        if parts.scheme == "tcp" and parts.hostname and parts.port and url.isprintable():
            return Message(host=parts.hostname, port=parts.port, protocol="tcp")
        return Message.for_url(_with_scheme(url), "GET", headers)
    except ValueError:
        message = f"{shown(url)} is not a URL such as http://web:8080/path or tcp://db:5432"
        raise errors.bad_request(message) from None


def _with_scheme(url: str) -> str:
    return url if "://" in url else f"http://{url}"
