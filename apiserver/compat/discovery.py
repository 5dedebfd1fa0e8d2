"""How a client learns which kinds exist, and what it may do with them."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from aiohttp import web

from apiserver.compat import metrics
from apiserver.compat.absent import ABSENT, Absent
from apiserver.kinds import KINDS, NAMESPACES, Kind
from apiserver.wire import reply
from miniplane.protocol import Json

READ_VERBS = ["get", "list", "watch"]
_WRITE_VERBS = ["create", "delete", "deletecollection", "patch", "update"]

# kubectl warns unless this is within one minor version of its own.
_VERSION = {
    "major": "1",
    "minor": "34",
    "gitVersion": "v1.34.0-miniplane",
    "gitTreeState": "clean",
    "platform": "simulated",
    **dict.fromkeys(["gitCommit", "buildDate", "goVersion", "compiler"], ""),
}
_EDIT = {"verbs": ["get", "patch", "update"]}
_SUBRESOURCES: dict[str, Json] = {
    "status": _EDIT,
    "scale": {**_EDIT, "group": "autoscaling", "version": "v1", "kind": "Scale"},
    "binding": {"verbs": ["create"], "kind": "Binding"},
    "eviction": {"verbs": ["create"], "group": "policy", "version": "v1", "kind": "Eviction"},
    "log": {"verbs": ["get"]},
    "finalize": {"verbs": ["update"]},
}


def add_routes(app: web.Application) -> None:
    for path, document in _documents():
        # The Python clients add a slash.
        for spelling in (path, f"{path}/"):
            app.router.add_get(spelling, partial(_serve, document))


async def _serve(document: Json, request: web.Request) -> web.Response:
    return reply(document)


def _documents() -> Iterator[tuple[str, Json]]:
    resources = _resources()
    versions = defaultdict(list)
    for api_version, entries in resources.items():
        group, _, version = api_version.rpartition("/")
        versions[group].append({"groupVersion": api_version, "version": version})
        path = f"/apis/{api_version}" if group else "/api/v1"
        yield path, _typed("APIResourceList", groupVersion=api_version, resources=entries)
    groups = {
        name: {"name": name, "versions": each, "preferredVersion": each[0]}
        for name, each in versions.items()
        if name
    }
    yield from ((f"/apis/{name}", _typed("APIGroup", **each)) for name, each in groups.items())
    yield "/apis", _typed("APIGroupList", groups=list(groups.values()))
    yield "/api", _typed("APIVersions", versions=["v1"], serverAddressByClientCIDRs=[])
    yield "/version", _VERSION


def _typed(kind: str, **fields: object) -> Json:
    return {"kind": kind, "apiVersion": "v1", **fields}


def _resources() -> dict[str, list[Json]]:
    resources: dict[str, list[Json]] = defaultdict(list)
    for kind in KINDS:
        resources[kind.api_version] += _entries(kind)
    resources[metrics.API_VERSION] = [
        {**_entry("nodes", "NodeMetrics", False), "verbs": ["get", "list"]},
        {**_entry("pods", "PodMetrics", True), "verbs": ["get", "list"]},
    ]
    for api_version, kinds in ABSENT.items():
        resources[api_version] += map(_absent_entry, kinds)
    return resources


def served() -> Iterator[tuple[str, Json]]:
    """Each resource and subresource that is simulated, with its group."""
    return ((kind.group, entry) for kind in KINDS for entry in _entries(kind))


def _entries(kind: Kind) -> Iterator[Json]:
    verbs = READ_VERBS + (_WRITE_VERBS if kind.writable else [])
    if kind is NAMESPACES:
        verbs.remove("deletecollection")
    yield {
        **_entry(kind.plural, kind.kind, kind.namespaced),
        "verbs": sorted(verbs),
        "shortNames": list(kind.short_names),
        "categories": ["all"] if kind.in_all else [],
    }
    for name in kind.subresources:
        entry = _entry(f"{kind.plural}/{name}", kind.kind, kind.namespaced)
        yield {**entry, "singularName": "", **_SUBRESOURCES[name]}


def _absent_entry(kind: Absent) -> Json:
    # With no verbs, `kubectl api-resources` and the real garbage collector pass it over. But
    # kubectl knows the name, so it sends the request, and shows our reason for refusing it.
    entry = _entry(kind.plural, kind.kind, kind.namespaced)
    return {**entry, "verbs": [], "shortNames": kind.short_name.split()}


def _entry(name: str, kind: str, namespaced: bool) -> Json:
    return {"name": name, "singularName": kind.lower(), "namespaced": namespaced, "kind": kind}
