"""Event. Events expire, and the oldest are removed when there are too many."""

from apiserver import limits
from apiserver.cluster import Cluster
from apiserver.json_paths import dig, dig_time, selectable
from apiserver.kind import Kind
from apiserver.kinds.container_output import redact_event
from apiserver.printing.tables import Cells, Column, Printer, name_of, since, wide
from apiserver.request import HOUSEKEEPING, Request
from apiserver.validation.names import PATH_SEGMENT
from miniplane import timings
from miniplane.models import Event
from miniplane.protocol import Json
from miniplane.timestamps import format_time


def expire_events(cluster: Cluster) -> None:
    oldest = format_time(cluster.now - timings.EVENT_LIFETIME)
    for event in cluster.store.list(EVENTS.resource):
        if _last_seen(event) < oldest:
            cluster.write(EVENTS, event, None, HOUSEKEEPING)


def _make_room(cluster: Cluster, request: Request, old: Json | None, new: Json | None) -> None:
    if (
        not old
        and not request.cause.dry_run
        and cluster.store.count(EVENTS.resource) >= limits.EVENTS
    ):
        events = sorted(cluster.store.list(EVENTS.resource), key=_last_seen)
        for event in events[: limits.EVENTS // 10]:
            cluster.write(EVENTS, event, None, HOUSEKEEPING)


def _last_seen(event: Json) -> str:
    return str(event.get("lastTimestamp") or event["metadata"]["creationTimestamp"])


def _cells(event: Json, now: int) -> Cells:
    first = dig_time(event, "firstTimestamp") or dig_time(event, "eventTime")
    last = dig_time(event, "series.lastObservedTime") or dig_time(event, "lastTimestamp") or first
    kind, name = dig(event, "involvedObject.kind", ""), dig(event, "involvedObject.name", "")
    component = dig(event, "source.component", "") or dig(event, "reportingComponent", "")
    host = dig(event, "source.host", "") or dig(event, "reportingInstance", "")
    return [
        since(last, now),
        dig(event, "type", ""),
        dig(event, "reason", ""),
        f"{kind.lower()}/{name}" if name else kind.lower(),
        dig(event, "involvedObject.fieldPath", ""),
        f"{component}, {host}" if host else component,
        dig(event, "message", "").strip(),
        since(first, now),
        dig(event, "series.count", 0) or dig(event, "count", 0) or 1,
        name_of(event),
    ]


_COLUMNS: list[Column | str] = ["Last Seen", "Type", "Reason", "Object"]
_COLUMNS += [*wide("Subobject", "Source"), "Message", *wide("First Seen", "Count", "Name")]
_INVOLVED = ("kind", "namespace", "name", "uid", "apiVersion", "resourceVersion", "fieldPath")

EVENTS: Kind = Kind(
    Event,
    short_names=("ev",),
    printer=Printer(_COLUMNS, _cells),
    selectable={
        **selectable("reason", "type", "reportingComponent"),
        **selectable(*(f"involvedObject.{part}" for part in _INVOLVED)),
        "source": lambda event: dig(event, "source.component", ""),
    },
    name_syntax=PATH_SEGMENT,
    # Real components report more than our model has, and no controller acts on an Event.
    refuses_unknown_fields=False,
    admit=_make_room,
    redact=redact_event,
)
