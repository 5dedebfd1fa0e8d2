"""A whole cluster as one file, for `save`, `up --from` and checkpoints. It holds no history."""

import json
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field
from pydantic_core import from_json, to_json

from apiserver.decoding import check_schema, read, read_fields, validate
from apiserver.json_paths import dig, dig_map
from apiserver.kind import Kind
from apiserver.kinds.namespace import BUILT_IN_NAMESPACES
from apiserver.request import API_SERVER, Cause, Request
from apiserver.schema.defaults import fill_defaults
from apiserver.simulation.cluster import SimulatedCluster
from apiserver.simulation.transcript import NOTED, Transcript
from miniplane.api.errors import ApiError, SetupError
from miniplane.models.base import Int32, Model, Time
from miniplane.protocol import Json
from miniplane.saved_files import FORMAT, LOADED_FROM, VERSION

_NAME = ("namespace", "name")
_MOST_LOST_WRITES = 1_000_000


class Checkpoint(Model):
    """What a checkpoint holds besides a saved cluster and a transcript."""

    # The run of `up` that wrote it, and the number of edits until then.
    run: str
    edits: int
    resource_version: int
    paused: bool
    speed: Annotated[float, Field(ge=0.1, le=1000)]
    # It was written at exit, so nothing came after it.
    final: bool


class _Transcript(Model):
    label: str
    version: int
    time: str
    full: bool
    writes: list[dict[str, Any]]
    calls: list[dict[str, Any]] = []
    requests: list[dict[str, Any]] = []


class _Saved(Model):
    format: str
    version: int
    seed: int
    now: Time
    tick: Annotated[Int32, Field(ge=0)]
    stopped: list[str]
    counts: dict[str, int]
    objects: list[dict[str, Any]]
    # The rest came with version 2.
    components: dict[str, dict[str, Any]] = {}
    checksum: int | None = None
    checkpoint: Checkpoint | None = None
    transcript: _Transcript | None = None


def save(cluster: SimulatedCluster) -> Json:
    head, objects = contents(cluster)
    return {**head, "checksum": sum(map(checksum_of, objects)), "objects": objects}


def contents(cluster: SimulatedCluster) -> tuple[Json, list[Json]]:
    """The small fields, and the objects. Later writes to the cluster change neither."""
    head = {
        "format": FORMAT,
        "version": VERSION,
        "seed": cluster.names.seed,
        "now": cluster.timestamp,
        "tick": cluster.tick,
        "stopped": cluster.history.present.stopped,
        "components": dict(sorted(cluster.settings.by_component.items())),
        "counts": {counter: count for counter, count in cluster.names.counts.items() if count},
    }
    kinds = [kind for kind in cluster.kinds.stored() if kind.remembered]
    return head, [obj for kind in kinds for obj in cluster.store.list(kind.resource)]


def checksum_of(obj: Json) -> int:
    """Neither the order of the keys nor the resourceVersion counts."""
    plain = {**obj, "metadata": {**obj["metadata"], "resourceVersion": ""}}
    return zlib.crc32(json.dumps(plain, sort_keys=True).encode())


def load(
    cluster: SimulatedCluster, path: Path, *, is_checkpoint: bool = False
) -> Checkpoint | None:
    """Fill a new cluster from a file. Raises SetupError, naming the file, if anything is wrong."""
    try:
        return _load(cluster, path, is_checkpoint)
    except OSError as error:
        raise SetupError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, ApiError) as error:
        raise SetupError(f"{path} is damaged: {error}") from None


def _load(cluster: SimulatedCluster, path: Path, is_checkpoint: bool) -> Checkpoint | None:
    content = from_json(path.read_text("utf-8-sig"), allow_inf_nan=False)
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise SetupError(f"{path} is not a cluster that `miniplane save` wrote")
    if isinstance(content.get("version"), int) and content["version"] > VERSION:
        raise SetupError(
            f"{path} has format version {content['version']}, from a newer miniplane;"
            f" this one reads up to version {VERSION}"
        )
    saved = read(_Saved, content, "saved cluster", strict=True)
    objects = content["objects"]  # as they were written, since `read` drops each null
    if not all(dig_map(body, "metadata") for body in objects):
        raise ValueError("one of its objects has no metadata")
    is_intact = saved.checksum == sum(map(checksum_of, objects))
    if is_checkpoint and not (is_intact and saved.checkpoint):
        raise ValueError("its objects do not match its checksum")
    cluster.began = saved.now - saved.tick
    cluster.names.seed, cluster.names.counts = saved.seed, saved.counts
    start = cluster.history.present
    start.tick, start.stopped = saved.tick, tuple(saved.stopped)
    if saved.checkpoint:
        cluster.store.version = _next_safe_version(saved.checkpoint)
    cause = Cause(API_SERVER, LOADED_FROM + path.name)
    for body in objects:
        try:
            _restore(cluster, body, cause, is_intact)
        except (ValueError, ApiError) as error:
            name = "/".join(filter(None, (dig(body, f"metadata.{part}", "") for part in _NAME)))
            raise ValueError(f"{body.get('kind')} {name}: {error}") from None
    # Without a checksum, as in version 1, nothing shows that a file was edited.
    if saved.checksum is not None and not is_intact:
        _require_namespaces(objects)
    cluster.settings.restore(saved.components)
    if saved.transcript:
        cluster.history.begin_transcript(_restore_transcript(content["transcript"]))
    return saved.checkpoint


def _require_namespaces(objects: list[Json]) -> None:
    """In an edited file, a namespace that does not exist is nearly always misspelled."""
    defined = [body["metadata"]["name"] for body in objects if _is_namespace(body)]
    known = {"", *BUILT_IN_NAMESPACES, *defined}
    for body in objects:
        if (namespace := dig(body, "metadata.namespace", "")) not in known:
            name = body["metadata"]["name"]
            raise ValueError(f'{body["kind"]} {name}: the file has no Namespace "{namespace}"')


def _is_namespace(body: Json) -> bool:
    return (body.get("apiVersion"), body["kind"]) == ("v1", "Namespace")


def _next_safe_version(checkpoint: Checkpoint) -> int:
    """Clients may hold the versions of lost writes. A restored etcd skips ahead for this too."""
    return checkpoint.resource_version + (1 if checkpoint.final else _MOST_LOST_WRITES)


def _restore_transcript(saved: Json) -> Transcript:
    transcript = Transcript(saved["label"], saved["version"], saved["time"])
    for write in saved["writes"]:
        transcript.put(dig(write, "version", 0), to_json(write))
    for log in NOTED:
        for fields in saved.get(log) or []:
            transcript.note(0, log, fields)
    return transcript


def _kind_of(cluster: SimulatedCluster, body: Json) -> Kind:
    """Definitions come before their objects in the file, so their kinds are known by then."""
    group = str(body.get("apiVersion", "")).rpartition("/")[0]
    for kind in cluster.kinds.stored():
        if (kind.group, kind.kind) == (group, body.get("kind")) and kind.remembered:
            return kind
    raise ValueError("it has an unknown kind")


def _restore(cluster: SimulatedCluster, body: Json, cause: Cause, is_intact: bool) -> None:
    kind = _kind_of(cluster, body)
    # A cluster can hold what no client could create, such as a Pod that a binding made too large.
    # So only a file that someone has edited is validated.
    obj = body if is_intact else _validated(Request(kind, "create", cause), body)
    if is_intact and kind.is_custom:  # keep the fields that its definition hides at the moment
        kind = replace(kind, to_storage=lambda stored: stored)
    elif is_intact:  # this release may have more defaults than the one that saved it
        fill_defaults(kind.schema, obj)
        kind.default(obj)
    if cluster.store.get(kind.key(obj)):
        raise ValueError("it is there twice")
    cluster.write(kind, None, obj, cause)


def _validated(request: Request, body: Json) -> Json:
    kind = request.kind
    obj, found = read_fields(request, kind.from_storage(body))
    # A custom object may be older than a stricter version of its definition.
    check_schema(request, obj if kind.is_custom else None, obj, found)
    kind.default(obj)
    validate(request, None, obj)
    needed = {"name", "uid", "creationTimestamp"}
    needed |= {"generation"} if kind.desired_state else set()
    if kind.namespaced:
        needed.add("namespace")
    else:
        obj["metadata"].pop("namespace", None)
    if missing := needed - obj["metadata"].keys():
        raise ValueError(f"it lacks metadata.{min(missing)}")
    return obj
