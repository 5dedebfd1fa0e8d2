"""The dashboard's one connection: a list and a watch of every kind, and the log of causes.

A real client opens a watch for each kind. A browser opens its WebSockets one after another, so
fifty of them would make every rewind slow. The first line is a SNAPSHOT, and each later line is a
watch event or a WRITE. This form is not public, and may change.
"""

from collections.abc import AsyncIterator
from contextlib import ExitStack
from dataclasses import replace
from functools import lru_cache

from aiohttp import web

from apiserver.auth.identity import identify
from apiserver.http.encoding import Encoder, Form, event_line
from apiserver.http.selection import Selection
from apiserver.http.streams import Feed
from apiserver.kind import Kind
from apiserver.kinds.event import EVENTS
from apiserver.registry import Registry
from apiserver.simulation.causes import Write
from apiserver.simulation.cluster import SimulatedCluster
from apiserver.watch import Watch
from miniplane.protocol import GROUP, Json

_WRITES_IN_A_SNAPSHOT = 80
# The fields of a kubelet's reports that hold files, processes and logs.
_BULKY = ("state", "blocks", "log", "previousLog", "environment")


async def handle_overview(cluster: SimulatedCluster, http: web.Request) -> web.StreamResponse:
    actor, feed, kinds = identify(http), Feed(http), _one_version_of_each(cluster.kinds)
    form = Form(table=True, include_object="Object", redacted=actor.read_only)

    def follow(write: Write) -> None:
        if write.kind is not EVENTS:
            feed.push(event_line("WRITE", write.to_json(redacted=form.redacted)))

    async def until_the_kinds_change(snapshot: bytes) -> AsyncIterator[bytes]:
        async for batch in feed.batches([snapshot]):
            yield batch
            if _one_version_of_each(cluster.kinds) != kinds:
                return

    # Nothing is awaited between the snapshot and the watches, so no change falls between them.
    with ExitStack() as stack:
        for kind in kinds:
            watch = Watch(actor, Selection(kind), Encoder(_lighter(kind), form), feed)
            stack.enter_context(cluster.watches.opened(watch))
        stack.enter_context(cluster.history.followed_by(follow))
        return await feed.stream(until_the_kinds_change(_snapshot(cluster, kinds, form)))


def _one_version_of_each(kinds: Registry) -> list[Kind]:
    first: dict[str, Kind] = {}
    for kind in kinds.served():
        first.setdefault(kind.resource, kind)
    return list(first.values())


def _snapshot(cluster: SimulatedCluster, kinds: list[Kind], form: Form) -> bytes:
    def table(kind: Kind) -> Json:
        objects = cluster.store.list(kind.resource)
        return Encoder(_lighter(kind), form).many(objects, {}, cluster.now)

    writes = [write for write in cluster.history.writes() if write.kind is not EVENTS]
    content = {
        "lists": [{"resource": _describe(kind), "table": table(kind)} for kind in kinds],
        "writes": [
            write.to_json(redacted=form.redacted) for write in writes[-_WRITES_IN_A_SNAPSHOT:]
        ],
    }
    return event_line("SNAPSHOT", content)


def _describe(kind: Kind) -> Json:
    """What discovery says of a kind, and which of its objects every cluster has."""
    built_in = (*kind.built_in_objects, *kind.in_every_namespace)
    return {
        "apiVersion": kind.api_version,
        "group": kind.group,
        "kind": kind.kind,
        "plural": kind.plural,
        "shortNames": kind.short_names,
        "namespaced": kind.namespaced,
        "verbs": kind.verbs,
        "subresources": list(kind.subresources),
        "custom": kind.is_custom,
        "builtIn": [each["metadata"] for each in built_in],
        "restoresBuiltIn": kind.restores_built_in_objects,
    }


# Watchers share an encoded event only if they have the same Kind, so we keep these copies.
@lru_cache(maxsize=256)
def _lighter(kind: Kind) -> Kind:
    """The same kind, whose objects lack the large fields that the page does not draw."""

    def lighten(stored: Json) -> Json:
        obj = kind.from_storage(stored)
        metadata = {key: value for key, value in obj["metadata"].items() if key != "managedFields"}
        is_report = kind.group == GROUP and kind.kind.endswith("Report")
        return (_without_bulk(obj) if is_report else obj) | {"metadata": metadata}

    return replace(kind, from_storage=lighten)


def _without_bulk(report: Json) -> Json:
    light = {key: value for key, value in report.items() if key not in _BULKY}
    if "containers" in light:
        light["containers"] = [_without_bulk(each) for each in light["containers"]]
    return light
