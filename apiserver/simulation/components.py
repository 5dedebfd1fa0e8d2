"""Which components there are, and their states. One is alive while it watches the Simulation."""

import asyncio
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field

from apiserver import limits
from apiserver.auth.identity import Process
from apiserver.http.bookmarks import send_bookmark
from apiserver.kinds.simulation import COMPONENTS, SIMULATIONS
from apiserver.request import HOUSEKEEPING
from apiserver.simulation.cluster import SimulatedCluster
from apiserver.watch import Watch
from miniplane.api.errors import ApiError
from miniplane.protocol import Json

API_SERVER = "apiserver"
# A component is skipped after this many real seconds of silence, or sooner if it was the last time.
# One that needs longer reports its progress within 0.75 seconds, and then twice a second.
_PATIENCE, _SECOND_CHANCE = 3.0, 1.25
# Silence is counted in pieces of this length, so that a stall of our own is not blamed on others.
_LONGEST_LOOK = 0.25


@dataclass
class Report:
    """What a component says about itself."""

    queue: list[str] = field(default_factory=list)
    queued: int = 0
    faults: list[Json] = field(default_factory=list)


@dataclass(eq=False)
class Member:
    name: str
    process: Process = field(default_factory=Process)
    # Its open watches of the Simulation. For a moment, a broken one can overlap with the next.
    connections: int = 0
    # The last question that it was asked, and the last that it answered (None until it starts).
    asked: int = 0
    answered: int | None = None
    # A rewind has just closed its watches, and it will soon connect again.
    returning: bool = False
    unresponsive: bool = False
    # Counts its answers and its reports of progress.
    signs_of_life: int = 0
    # How many of its calls wait for another component. It is not to blame for that silence.
    open_calls: int = 0
    report: Report = field(default_factory=Report)

    @property
    def alive(self) -> bool:
        return bool(self.connections) or self.returning

    @property
    def patience(self) -> float:
        return _SECOND_CHANCE if self.unresponsive else _PATIENCE

    @property
    def is_late(self) -> bool:
        # One that reported itself as stuck may owe nothing. Only an answer shows that it is back.
        return self.owes(self.asked) or (self.alive and self.unresponsive)

    def owes(self, question: int) -> bool:
        return self.alive and (self.answered is None or self.answered < question)


def _turn_order(name: str) -> tuple[int, str]:
    """Controllers, then anything that a student wrote, then the scheduler, then the kubelets."""
    return {"controllers": 0, "scheduler": 2, "kubelet": 3}.get(name.partition("/")[0], 1), name


class Components:
    def __init__(self, cluster: SimulatedCluster) -> None:
        self._cluster = cluster
        self._members: dict[str, Member] = {}
        self._itself = Member(API_SERVER, Process(os.getpid()), connections=1)
        self._activity = asyncio.Event()
        self._watches: dict[str, list[Watch]] = {}
        self._unpublished: set[str] = set()
        cluster.watches.observers.append(self._observe_watch)
        self._publish(API_SERVER)

    def names(self) -> list[str]:
        return sorted(self._members, key=_turn_order)

    def state(self, name: str) -> str:
        member = self._members.get(name)
        if not member or not member.alive:
            return "dead"
        if member.unresponsive:
            return "unresponsive"
        if member.answered is None:
            return "starting"
        return "stopped" if name in self._cluster.history.present.stopped else "running"

    def describe(self, name: str) -> Json:
        member = self._itself if name == API_SERVER else self._members[name]
        watches = self._watches.get(name, [])
        return {
            "name": name,
            "pid": member.process.pid if member.alive else None,
            "state": "running" if name == API_SERVER else self.state(name),
            "watches": sorted(str(watch.selection) for watch in watches),
            **asdict(member.report if member.alive else Report()),
        }

    def faults(self, name: str) -> list[Json]:
        member = self._members.get(name)
        return member.report.faults if member and member.alive else []

    @contextmanager
    def _observe_watch(self, watch: Watch) -> Iterator[None]:
        """This is entered for as long as the watch is open."""
        name, process, member = watch.actor.name, watch.actor.process, None
        if watch.actor.is_user:
            yield
            return
        if watch.actor.takes_turns and watch.selection.kind is SIMULATIONS and name != API_SERVER:
            member = self._enrol(name, process)
            member.connections += 1
            member.returning = False
        self._watches.setdefault(name, []).append(watch)
        send_bookmark(watch, self._cluster.store.version)
        self._watches_changed(name)
        try:
            yield
        finally:
            self._watches[name].remove(watch)
            if not self._watches[name]:
                del self._watches[name]
            if member:
                member.connections -= 1
            self._watches_changed(name)

    def _watches_changed(self, name: str) -> None:
        """A component opens and closes dozens of watches together. One write tells of them all."""

        def publish() -> None:
            self._unpublished.remove(name)
            self._changed(name)

        if name not in self._unpublished:
            self._unpublished.add(name)
            asyncio.get_running_loop().call_soon(publish)

    def bring_up_to_date(self, name: str, resource: str | None = None) -> None:
        """Send bookmarks, which tell a component that its caches have missed no change."""
        store, by_collection = self._cluster.store, self._cluster.watches.by_collection
        for watch in by_collection[resource] if resource else self._watches.get(name, []):
            latest = store.latest.get(watch.selection.kind.resource, 0)
            if watch.version < latest and watch.actor.name == name and not watch.actor.is_user:
                send_bookmark(watch, store.version)

    def require_free_name(self, name: str, process: Process) -> None:
        """Two processes with one name would both act, and would answer for each other."""
        member = self._itself if name == API_SERVER else self._members.get(name)
        if member and member.connections and member.process != process:
            message = (
                f"a component named {name} is already running, as process {member.process.pid}:"
                " end that process first, or give this one another name"
            )
            raise ApiError(409, "AlreadyExists", message)

    def note_progress(self, name: str, process: Process, working: bool, faults: list[Json]) -> None:
        """A component has no answer yet. It says whether one will come."""
        member = self._members.get(name)
        if member and member.process == process:
            member.signs_of_life += working
            member.unresponsive, member.report.faults = not working, faults
            self._changed(name)

    @contextmanager
    def excused(self, name: str) -> Iterator[None]:
        """For as long as this component waits for another one."""
        member = self._members.get(name) or Member(name)
        member.open_calls += 1
        try:
            yield
        finally:
            member.open_calls -= 1

    def note_silence(self, name: str) -> None:
        """Nobody need wait for it again, until it is heard from."""
        if member := self._members.get(name):
            member.unresponsive = True
            self._changed(name)

    def note_answer(self, name: str, process: Process, question: int, report: Report) -> None:
        # The first answer of a new process can arrive before its watch does, and is not sent again.
        member = self._enrol(name, process)
        has_news = member.answered is None or member.unresponsive or member.report != report
        member.answered, member.unresponsive, member.report = question, False, report
        member.signs_of_life += 1
        self._activity.set()
        if has_news and member.alive:
            self._publish(name)

    def note_question(self, names: list[str], question: int) -> list[str]:
        """Returns who must answer: these, and those that we have been waiting to hear from."""
        late = [name for name, each in self._members.items() if each.is_late]
        for name in self._members.keys() & names:
            self._members[name].asked = question
        return list(dict.fromkeys(names + late))

    async def wait_for_answers(self, names: list[str], question: int) -> None:
        """Return once each has answered, died, or been silent for too long."""
        members = [self._members[name] for name in names if name in self._members]
        silence = dict.fromkeys(members, 0.0)
        while silence := {each: time_ for each, time_ in silence.items() if each.owes(question)}:
            signs, began = {each: each.signs_of_life for each in silence}, time.monotonic()
            self._activity.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(_LONGEST_LOOK):
                    await self._activity.wait()
            waited = min(time.monotonic() - began, _LONGEST_LOOK)
            for member, before in signs.items():
                is_heard = member.signs_of_life != before or member.open_calls
                silence[member] = 0 if is_heard else silence[member] + waited
                if silence[member] >= member.patience:
                    del silence[member]
                    member.unresponsive, member.returning = True, False
                    self._changed(member.name)

    def expect_restart(self) -> None:
        for member in self._members.values():
            member.returning, member.answered = member.alive, None

    def publish_all(self) -> None:
        for name in self._members:
            self._publish(name)

    def forget_the_dead(self) -> None:
        for name in [name for name, member in self._members.items() if not member.alive]:
            del self._members[name]
            if old := self._cluster.store.get((COMPONENTS.resource, "", _object_name(name))):
                self._cluster.write(COMPONENTS, old, None, HOUSEKEEPING)

    def _enrol(self, name: str, process: Process) -> Member:
        self.require_free_name(name, process)
        if name not in self._members and len(self._members) >= limits.COMPONENTS:
            self.forget_the_dead()
        member = self._members.setdefault(name, Member(name))
        if process != member.process:  # This is another process, which knows nothing yet.
            member.process, member.answered, member.unresponsive = process, None, False
            member.report = Report()
        return member

    def _changed(self, name: str) -> None:
        if name in self._members:
            self._activity.set()
            self._publish(name)

    def _publish(self, name: str) -> None:
        cluster, described = self._cluster, self.describe(name)
        old = cluster.store.get((COMPONENTS.resource, "", _object_name(name)))
        meta = {
            "name": _object_name(name),
            "uid": cluster.names.uid_for(f"components/{name}", 0),
            "creationTimestamp": cluster.timestamp,
        }
        new = {
            "apiVersion": COMPONENTS.api_version,
            "kind": COMPONENTS.kind,
            "metadata": old["metadata"] if old else meta,
            "component": described.pop("name"),
            **described,
        }
        cluster.write(COMPONENTS, old, new, HOUSEKEEPING)


def _object_name(component: str) -> str:
    return component.replace("/", ".")
