"""One line of the log of causes: who wrote what, what woke them, and why they say they did."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from aiohttp import web

from apiserver import errors
from apiserver.access import Actor
from apiserver.kinds import POD_REPORTS, SECRETS, Kind
from miniplane import protocol
from miniplane.protocol import Json
from store import Change

_MOST_CHANGES = 40
_MOST_TOLD = 100
_LONGEST_TEXT = 500
_LONGEST_VALUE = 2000
_NOISE = (
    *("metadata.resourceVersion", "metadata.annotations.kubectl.kubernetes.io/last-applied"),
    *("question", "asked", "latest"),  # of the Simulation
)


@dataclass(frozen=True, slots=True, eq=False)
class Cause:
    """One for each request."""

    actor: Actor
    why: str = ""
    loop: str = ""
    # The version of the write that woke the actor; 0 for a person or a timer.
    trigger: int = 0
    dry_run: bool = False

    @classmethod
    def of(cls, request: web.Request, actor: Actor) -> "Cause":
        def header(name: str) -> str:
            text = unquote(request.headers.get(name, ""))[:_LONGEST_TEXT]
            return text.encode(errors="replace").decode()

        dry_run, trigger = request.query.get("dryRun"), header(protocol.TRIGGER_HEADER)
        if dry_run not in (None, "All"):
            raise errors.bad_request("dryRun must be All")
        version = int(trigger) if trigger.isdecimal() else 0
        why, loop = header(protocol.WHY_HEADER), header(protocol.LOOP_HEADER)
        return cls(actor, why, loop, version, dry_run is not None)


# The API server's own chores. They are rewound like any write, but tell no story.
HOUSEKEEPING = Cause(Actor("apiserver"))


@dataclass(slots=True, eq=False)
class Write:
    kind: Kind
    change: Change
    subresource: str
    cause: Cause
    told: tuple[str, ...]
    time: str
    # Set by History.
    tick: int = 0
    entry: int = 0
    trigger: int = 0

    @property
    def version(self) -> int:
        return self.change.version

    @property
    def subject(self) -> Json:
        return self.change.new or self.change.old or {}

    @property
    def uid(self) -> str:
        return str(self.subject["metadata"]["uid"])

    @property
    def by_user(self) -> bool:
        return self.cause.actor.is_user

    @property
    def quiet(self) -> bool:
        return self.cause is HOUSEKEEPING or (self.kind.quiet and not self.by_user)

    @property
    def verb(self) -> str:
        old, new = self.change.old, self.change.new
        if old is None or new is None:
            return "create" if new else "delete"
        deadlines = {obj["metadata"].get("deletionTimestamp") for obj in (old, new)}
        return "delete" if len(deadlines) > 1 else "update"

    def note_told(self, name: str) -> None:
        if name not in self.told and len(self.told) < _MOST_TOLD:
            self.told += (name,)

    def to_json(self, *, with_changes: bool = True) -> Json:
        return {
            "version": self.version,
            "tick": self.tick,
            "time": self.time,
            "entry": self.entry,
            "actor": self.cause.actor.name,
            "loop": self.cause.loop,
            "user": self.by_user,
            "verb": self.verb,
            "subresource": self.subresource,
            "removed": self.change.new is None,
            "kind": self.kind.kind,
            "namespace": self.change.key.namespace,
            "name": self.change.key.name,
            "uid": self.uid,
            "why": self.cause.why,
            "trigger": self.trigger or None,
            "changes": self._changes() if with_changes else [],
            "told": self.told,
        }

    def _changes(self) -> list[Json]:
        # A report holds a log, and a log can hold a Secret.
        if not self.change.old or not self.change.new or self.kind is POD_REPORTS:
            return []
        changes = []
        for path, old, new in _differences(self.change.old, self.change.new, ""):
            if self.kind is SECRETS and path.startswith(("data", "metadata.annotations")):
                old, new = old and "(hidden)", new and "(hidden)"
            if not path.startswith(_NOISE):
                changes.append({"path": path, "from": _brief(old), "to": _brief(new)})
        return changes[:_MOST_CHANGES]


def _brief(value: Any) -> Any:
    return (
        f"{value[:_LONGEST_VALUE]}..."
        if isinstance(value, str) and value[_LONGEST_VALUE:]
        else value
    )


def _differences(old: Any, new: Any, path: str) -> Iterator[tuple[str, Any, Any]]:
    if old == new:
        return
    if isinstance(old or {}, dict) and isinstance(new or {}, dict) and (old or new):
        old, new = old or {}, new or {}
        for key in {**old, **new}:
            yield from _differences(old.get(key), new.get(key), f"{path}.{key}" if path else key)
    elif path == "status.conditions":
        before, after = ({each.get("type"): each for each in side or []} for side in (old, new))
        for type_ in {**before, **after}:
            yield from _differences(before.get(type_), after.get(type_), f"{path}[{type_}]")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from _differences(*pair, f"{path}[{index}]")
    else:
        yield path, old, new
