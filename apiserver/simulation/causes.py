"""One line of the log of causes: who wrote what, what woke them, and why they say they did."""

from dataclasses import dataclass, replace
from typing import Any

from apiserver.auth.identity import Actor
from apiserver.json_paths import differences
from apiserver.kind import Kind
from apiserver.kinds.container_output import without_output
from apiserver.kinds.event import EVENTS
from apiserver.kinds.simulation import SIMULATIONS
from apiserver.request import HOUSEKEEPING, Cause
from miniplane.protocol import Json
from store import Change

_MOST_CHANGES = 40
_MOST_TOLD = 100
_LONGEST_VALUE = 2000
_NOISE = (
    *("metadata.resourceVersion", "metadata.annotations.kubectl.kubernetes.io/last-applied"),
    "metadata.managedFields",
)
_NOISE_OF_THE_SIMULATION = ("question", "asked", "latest")


@dataclass(slots=True, eq=False)
class Write:
    kind: Kind
    change: Change
    subresource: str
    cause: Cause
    told: tuple[Actor, ...]
    time: str
    # Set by History.
    tick: int = 0
    entry: int = 0
    trigger: int = 0
    # The writer was not told of its trigger. It found that object in a list, when it started.
    listed: bool = False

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

    def note_resumed(self, watcher: Actor) -> None:
        name = f"{watcher.name} (resumed)"
        if len(self.told) < _MOST_TOLD and all(each.name != name for each in self.told):
            self.told += (replace(watcher, name=name),)

    def to_json(self, *, with_changes: bool = True, redacted: bool = False) -> Json:
        """The shared listener asks for it `redacted`."""
        return {
            "version": self.version,
            "tick": self.tick,
            "time": self.time,
            "entry": self.entry,
            "actor": self.cause.actor.name,
            "loop": self.cause.loop,
            "user": self.by_user,
            "outside": self.cause.actor.is_outside_program,
            "verb": self.verb,
            "subresource": self.subresource,
            "removed": self.change.new is None,
            "kind": self.kind.kind,
            "group": self.kind.group,
            "namespace": self.change.key.namespace,
            "name": self.change.key.name,
            "uid": self.uid,
            "why": self._redacted_why() if redacted else self.cause.why,
            "trigger": self.trigger or None,
            "listed": self.listed,
            "changes": self._changes(redacted) if with_changes else [],
            "told": [each.name for each in self.told],
            "toldOutside": [each.name for each in self.told if each.is_outside_program],
        }

    def _redacted_why(self) -> str:
        why = self.cause.why
        if self.kind is EVENTS:  # the reason for writing an Event is its message
            return why and str(self.kind.redact(self.subject).get("message", ""))
        is_a_kubelet = self.cause.actor.name.startswith("kubelet/")
        return without_output(why) if is_a_kubelet and self.kind.kind == "Pod" else why

    def _changes(self, redacted: bool) -> list[Json]:
        before, after = self.change.old, self.change.new
        if not before or not after:
            return []
        if redacted:
            before, after = self.kind.redact(before), self.kind.redact(after)
        changes, noise = [], _NOISE + _NOISE_OF_THE_SIMULATION * (self.kind is SIMULATIONS)
        for path, old, new in differences(before, after, ""):
            if path.startswith(self.kind.secret_paths):
                old, new = old and "(hidden)", new and "(hidden)"
            if not path.startswith(noise):
                changes.append({"path": path, "from": _brief(old), "to": _brief(new)})
        return changes[:_MOST_CHANGES]


def _brief(value: Any) -> Any:
    return (
        f"{value[:_LONGEST_VALUE]}..."
        if isinstance(value, str) and value[_LONGEST_VALUE:]
        else value
    )
