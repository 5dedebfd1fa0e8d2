"""A Pod's `log`. A real API server asks the kubelet; ours reads the kubelet's PodReport."""

from base64 import b64decode
from collections.abc import AsyncIterator

from aiohttp import web

from apiserver import errors
from apiserver.cluster import Cluster
from apiserver.http.encoding import Encoder
from apiserver.http.selection import Selection
from apiserver.http.streams import Feed
from apiserver.http.wire import flag, number
from apiserver.json_paths import dig_map
from apiserver.kinds.node import is_silent
from apiserver.kinds.pod.choice import container_name, container_status
from apiserver.kinds.pod_report import POD_REPORTS
from apiserver.kinds.secret import SECRETS
from apiserver.request import Request
from apiserver.watch import Watch
from miniplane.models import Pod
from miniplane.models.simulation import ContainerReport, LogLine, PodReport
from miniplane.selectors import Requirement
from miniplane.timestamps import format_time, parse_time

_TEXT = "text/plain; charset=utf-8"
_SECRET_MASK = b"[a Secret's value]"
# A shorter value would also be found where it stands by chance.
_SHORTEST_MASKED = 4


async def handle_log(cluster: Cluster, request: Request, http: web.Request) -> web.StreamResponse:
    pod = Pod.model_validate(cluster.find(request.kind, request.namespace, request.name))
    actor = request.cause.actor
    if actor.read_only and _reads_secrets(pod):
        raise errors.forbidden(
            request.kind, pod.name, "its log could show a Secret, so it is not shared"
        )
    name = container_name(pod, http.query.get("container", ""))
    if not pod.spec.node_name:
        return web.Response(status=204)
    if is_silent(cluster, pod.spec.node_name):
        raise errors.bad_request(
            f"the log is on {pod.spec.node_name}, whose kubelet does not answer"
        )
    previous = flag(http, "previous")
    report = _report(cluster, pod, name)
    lines = _recent(_lines(pod, name, report, previous), http, cluster.now)

    def text_of(lines: list[LogLine]) -> bytes:
        return _masked(cluster, _text(lines, http)) if actor.read_only else _text(lines, http)

    first = text_of(lines)[: number(http, "limitBytes")]
    if previous or not flag(http, "follow"):
        return web.Response(body=first, headers={"Content-Type": _TEXT})

    feed, named = Feed(http), (Requirement("metadata.name", "In", (pod.name,)),)
    of_pod, of_report = (
        Watch(actor, Selection(kind, pod.namespace, fields=named), Encoder(kind), feed)
        for kind in (request.kind, POD_REPORTS)
    )

    async def follow() -> AsyncIterator[bytes]:
        yield first
        sent = report.lines_dropped + len(report.log)
        async for _ in feed.batches(iter([b""])):
            latest = _report(cluster, pod, name)
            if latest.run != report.run and sent:
                return
            fresh = latest.log[max(sent - latest.lines_dropped, 0) :]
            sent = max(sent, latest.lines_dropped + len(latest.log))
            yield text_of(fresh)
            if not _still_runs(cluster, pod, name):
                return

    with cluster.watches.opened(of_pod), cluster.watches.opened(of_report):
        return await feed.stream(follow(), _TEXT)


def _report(cluster: Cluster, pod: Pod, name: str) -> ContainerReport:
    stored = cluster.store.get((POD_REPORTS.resource, pod.namespace, pod.name))
    report = PodReport.model_validate(stored or {})
    containers = report.containers if report.pod_uid == pod.uid else []
    return next((each for each in containers if each.name == name), ContainerReport())


def _still_runs(cluster: Cluster, pod: Pod, name: str) -> bool:
    latest = Pod.model_validate(
        cluster.store.get((Pod.resource_name(), pod.namespace, pod.name)) or {}
    )
    return latest.uid == pod.uid and container_status(latest, name).state.running is not None


def _lines(pod: Pod, name: str, report: ContainerReport, previous: bool) -> list[LogLine]:
    status, subject = container_status(pod, name), f'container "{name}" in pod "{pod.name}"'
    has_run = status.state.running or status.state.terminated
    if previous and not status.last_state.terminated:
        raise errors.bad_request(f"previous terminated {subject} not found")
    if not has_run and not status.last_state.terminated:
        reason = status.state.waiting.reason if status.state.waiting else "no kubelet has taken it"
        raise errors.bad_request(f"{subject} is waiting to start: {reason}")
    # During a back-off, the latest run is also the previous one.
    return report.previous_log if previous and has_run else report.log


def _recent(lines: list[LogLine], http: web.Request, now: int) -> list[LogLine]:
    seconds, tail = number(http, "sinceSeconds"), number(http, "tailLines")
    try:
        since = parse_time(http.query.get("sinceTime") or format_time(0))
    except ValueError as error:
        raise errors.bad_request(f"sinceTime: {error}") from None
    lines = [each for each in lines if each.time >= (since if seconds is None else now - seconds)]
    return lines if tail is None or tail < 0 else lines[max(len(lines) - tail, 0) :]


def _text(lines: list[LogLine], http: web.Request) -> bytes:
    stamp = flag(http, "timestamps")
    return "".join(
        f"{format_time(each.time)} {each.text}\n" if stamp else f"{each.text}\n" for each in lines
    ).encode()


def _reads_secrets(pod: Pod) -> bool:
    """Another Pod may have left a Secret in a volume that they share."""
    parts = [part for v in pod.spec.volumes if v.projected for part in v.projected.sources]
    in_volumes = [
        *(v.secret or v.host_path or v.persistent_volume_claim or v.nfs for v in pod.spec.volumes),
        *(part.secret for part in parts),
    ]
    return any(in_volumes) or any(
        any(source.secret_ref for source in container.env_from)
        or any(each.value_from and each.value_from.secret_key_ref for each in container.env)
        for container in pod.spec.all_containers
    )


def _masked(cluster: Cluster, text: bytes) -> bytes:
    """A Pod that names no Secret can still get one from the API server, or from another Pod."""
    secrets = cluster.store.list(SECRETS.resource)
    encoded = {value.encode() for each in secrets for value in dig_map(each, "data").values()}
    lines = {line.strip() for value in encoded for line in b64decode(value).splitlines()}
    for value in sorted(encoded | lines, key=lambda each: (-len(each), each)):
        if len(value) >= _SHORTEST_MASKED:
            text = text.replace(value, _SECRET_MASK)
    return text
