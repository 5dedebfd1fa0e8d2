"""Answers `why`: an object's own writes, and for each the writes that led to it."""

from collections.abc import Iterator
from operator import attrgetter

from apiserver import errors
from apiserver.http.wire import decode
from apiserver.kind import Kind
from apiserver.simulation.causes import Write
from apiserver.simulation.cluster import SimulatedCluster
from apiserver.simulation.history import History
from apiserver.simulation.refused_pods import refusal_advice
from apiserver.simulation.stopped import stopped_advice
from apiserver.simulation.stuck_pods import stuck_advice
from miniplane.api.errors import ApiError
from miniplane.protocol import JSON, SCHEDULING_ANNOTATION, Json
from store import Key

_LATEST_DECISIONS = 8
_LATEST_REPORTS = 6
_LONGEST_TRAIL = 8
_ROLLOUT_LOOPS = ("deployment-controller", "daemonset-controller", "statefulset-controller")


def explain(
    cluster: SimulatedCluster, kind: Kind, namespace: str, name: str, *, redacted: bool
) -> Json:
    key = Key(kind.resource, namespace if kind.namespaced else "", name)
    log, living = list(cluster.history.writes()), cluster.store.get(key)
    own = [write for write in log if write.change.key == key]
    obj = living or (own[-1].subject if own else None)
    if obj is None:
        raise errors.not_found(kind, name)
    own = [write for write in own if write.uid == obj["metadata"]["uid"]]
    decisions = [write for write in own if write.subresource != "status"]
    reports = [write for write in own if write.subresource == "status"]
    chain: set[Write] = set()
    for write in [*decisions[:1], *decisions[-_LATEST_DECISIONS:]]:
        chain.update(trail(cluster.history, log, write))
    for write in reports[-_LATEST_REPORTS:]:
        chain.add(write)
    for write in reports:
        # Most reports follow from the one before. An older one is shown if a person caused it.
        woke = cluster.history.write_at(write.trigger)
        if woke and woke.by_user:
            chain.update((woke, write))
    advice = living and (refusal_advice(cluster, kind, living) or stuck_advice(cluster, living))
    return {
        "gone": living is None,
        "chain": [
            write.to_json(redacted=redacted) for write in sorted(chain, key=attrgetter("version"))
        ],
        "omitted": sum(write not in chain for write in own),
        "scheduling": _scheduling_table(obj),
        "stopped": stopped_advice(cluster, kind, obj, gone=living is None),
        **({"advice": advice} if advice else {}),
    }


def trail(history: History, log: list[Write], write: Write) -> Iterator[Write]:
    """This write, then the write that woke its writer, and so on, back to a person's edit."""
    step: Write | None = write
    follows_an_edit = write.verb == "create"
    for _ in range(_LONGEST_TRAIL):
        if step is None:
            break
        yield step
        if step.by_user:
            return
        follows_an_edit |= step.cause.loop in _ROLLOUT_LOOPS
        step = history.write_at(step.trigger)
    if not follows_an_edit:  # a timer was the whole cause, as with an eviction
        return
    # A timer broke the chain, as in the later steps of a rollout. Then the edit is the last one
    # that a person made to this object or to its owners.
    owners = {write.uid}
    for earlier in reversed(log):
        if earlier.version <= write.version and earlier.uid in owners:
            if earlier.by_user:
                yield earlier
                return
            references = earlier.subject["metadata"].get("ownerReferences", [])
            owners.update(reference["uid"] for reference in references)


def _scheduling_table(obj: Json) -> Json | None:
    try:
        table = decode(obj["metadata"]["annotations"][SCHEDULING_ANNOTATION].encode(), JSON)
    except (KeyError, ApiError):  # anyone can write an annotation
        return None
    return table if isinstance(table, dict) else None
