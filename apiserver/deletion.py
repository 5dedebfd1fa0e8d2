"""Deletion. An object goes at once only if nothing has to happen first.

Otherwise it gets a deletionTimestamp and stays: a running Pod until its kubelet has stopped it,
and any object until its finalizers have been taken off. Dependents are not the API server's
business. The garbage collector deletes them.
"""

from dataclasses import replace
from typing import Literal

from apiserver import errors, limits
from apiserver.access import require_own_node
from apiserver.cluster import Cluster
from apiserver.kinds import EVENTS, NAMESPACES, POD_REPORTS, PODS, Kind
from apiserver.simulation.causes import HOUSEKEEPING, Cause
from miniplane import timings
from miniplane.models.base import Int32, Model
from miniplane.models.node import LEASE_NAMESPACE
from miniplane.protocol import Json
from miniplane.timestamps import format_time, parse_time
from store import stamped

BUILT_IN_NAMESPACES = ("default", LEASE_NAMESPACE, "kube-public", "kube-system")
_FINALIZER_FOR = {"Orphan": "orphan", "Foreground": "foregroundDeletion"}


class Preconditions(Model):
    uid: str | None = None
    resource_version: str | None = None


class DeleteOptions(Model):
    grace_period_seconds: Int32 | None = None
    propagation_policy: str | None = None
    orphan_dependents: bool | None = None
    preconditions: Preconditions | None = None
    dry_run: list[Literal["All"]] = []


def delete(
    cluster: Cluster, kind: Kind, old: Json, options: DeleteOptions, cause: Cause
) -> tuple[Json, bool]:
    """The object as it was left, and whether it is gone."""
    require_own_node(cause.actor, kind, old)
    check_options(kind, old, options)
    if _changes_nothing(old, options):
        return old, False
    cause = replace(cause, dry_run=True) if options.dry_run else cause
    meta = {key: value for key, value in old["metadata"].items() if key != "finalizers"}
    if finalizers := _finalizers(old, options):
        meta["finalizers"] = finalizers
    grace = _grace(old, options) if kind is PODS else 0
    if "deletionTimestamp" not in meta:
        meta["deletionTimestamp"] = format_time(cluster.now + grace)
        if kind is not NAMESPACES:
            meta["deletionGracePeriodSeconds"] = grace
        if "generation" in meta:
            meta["generation"] += 1
    elif meta.get("deletionGracePeriodSeconds"):
        began = parse_time(meta["deletionTimestamp"]) - meta["deletionGracePeriodSeconds"]
        meta["deletionTimestamp"] = format_time(began + grace)
        meta["deletionGracePeriodSeconds"] = grace
    new = {**old, "metadata": meta}
    if kind is NAMESPACES:
        new["status"] = {**old["status"], "phase": "Terminating"}
    return finish_if_free(cluster, kind, old, new, cause), _is_free(kind, new)


def finish_if_free(
    cluster: Cluster, kind: Kind, old: Json, new: Json, cause: Cause, subresource: str = ""
) -> Json:
    """Store `new`; or remove the object, if it is being deleted and nothing holds it any more."""
    if not _is_free(kind, new):
        return cluster.write(kind, old, new, cause, subresource)
    cluster.write(kind, old, None, cause, subresource)
    if cause.dry_run:
        return new
    removed = stamped(new, cluster.store.version)
    if kind is PODS and (report := cluster.store.get((POD_REPORTS.plural, *kind.key(old)[1:]))):
        cluster.write(POD_REPORTS, report, None, HOUSEKEEPING)
    return removed


def _is_free(kind: Kind, obj: Json) -> bool:
    meta = obj["metadata"]
    held = meta.get("finalizers") or (kind is NAMESPACES and obj["spec"].get("finalizers"))
    return "deletionTimestamp" in meta and not meta.get("deletionGracePeriodSeconds") and not held


def check_options(kind: Kind, old: Json, options: DeleteOptions) -> None:
    meta, given = old["metadata"], options.preconditions
    if options.propagation_policy not in (None, "Background", *_FINALIZER_FOR):
        rule = "must be Foreground, Background or Orphan"
        problem = errors.invalid("propagationPolicy", options.propagation_policy, rule)
        raise errors.unprocessable(kind, meta["name"], [problem])
    if kind is NAMESPACES and meta["name"] in BUILT_IN_NAMESPACES:
        raise errors.forbidden(kind, meta["name"], "this namespace may not be deleted")
    for what, expected, actual in (
        ("UID", given and given.uid, meta["uid"]),
        ("ResourceVersion", given and given.resource_version, meta["resourceVersion"]),
    ):
        if expected is not None and expected != actual:
            cause = f"the {what} in the precondition ({expected}) does not match"
            cause += f" the {what} in record ({actual})"
            raise errors.conflict(kind, meta["name"], cause, kind.kind)


def _changes_nothing(old: Json, options: DeleteOptions) -> bool:
    """While a Pod's grace period runs, deleting it again can only shorten that."""
    running, asked = old["metadata"].get("deletionGracePeriodSeconds"), options.grace_period_seconds
    return bool(running) and (asked is None or (1 if asked < 0 else asked) >= running)


def _finalizers(old: Json, options: DeleteOptions) -> list[str]:
    """A cascade other than Background is a finalizer, left for the garbage collector."""
    present: list[str] = old["metadata"].get("finalizers", [])
    legacy = {True: "Orphan", False: "Background", None: None}[options.orphan_dependents]
    policy = options.propagation_policy or legacy
    wanted = _FINALIZER_FOR.get(policy or "")
    if policy is None or wanted in present:
        return present
    others = [name for name in present if name not in _FINALIZER_FOR.values()]
    return [*others, wanted] if wanted else others


def _grace(pod: Json, options: DeleteOptions) -> int:
    """Only a Pod that may be running somewhere needs time to stop."""
    idle = not pod["spec"].get("nodeName") or pod["status"].get("phase") in ("Succeeded", "Failed")
    if idle and not pod["metadata"].get("deletionGracePeriodSeconds"):
        return 0
    grace: int = pod["spec"]["terminationGracePeriodSeconds"]
    if options.grace_period_seconds is not None:
        grace = options.grace_period_seconds
    return 1 if grace < 0 else grace


def expire_events(cluster: Cluster) -> None:
    oldest = format_time(cluster.now - timings.EVENT_LIFETIME)
    for event in cluster.store.list(EVENTS.plural):
        if _last_seen(event) < oldest:
            cluster.write(EVENTS, event, None, HOUSEKEEPING)


def make_room_for_event(cluster: Cluster) -> None:
    if cluster.store.count(EVENTS.plural) >= limits.EVENTS:
        events = sorted(cluster.store.list(EVENTS.plural), key=_last_seen)
        for event in events[: limits.EVENTS // 10]:
            cluster.write(EVENTS, event, None, HOUSEKEEPING)


def _last_seen(event: Json) -> str:
    return str(event.get("lastTimestamp") or event["metadata"]["creationTimestamp"])
