"""Notices a control loop whose turn would never end, although each call of it does.

This counts calls, and never seconds. So the same commands end a turn at the same call.
"""

from collections import Counter, deque
from dataclasses import dataclass

from miniplane.simulation.causes import Work
from miniplane.simulation.faults import Faults
from miniplane.simulation.turns import MOST_ROUNDS

# How many calls may create an object because of an object that the same loop created in this turn.
_MOST_SELF_CAUSED = 100
# The longest chain of keys in which each key queued the next one.
_LONGEST_CHAIN = 1_000
# Calls go round in a circle if they have this few keys among them.
_KEYS_IN_A_CIRCLE = 10
_MOST_RESTLESS_KEYS = 5
# Another loop is part of that circle if it made this many of the recent calls.
_CALLS_OF_A_PARTNER = 10

_FEEDS_ITSELF = (
    f"created objects {_MOST_SELF_CAUSED} times because of objects that it had just created",
    "It probably makes a new object for each one that it sees. Skip those that it made itself.",
)
_ENDLESS_CHAIN = (
    f"ended a chain of {_LONGEST_CHAIN:,} keys, in which each queued a new one",
    "It probably makes up a new key in every call. A key should name an object that exists.",
)
_RESTLESS = (
    f"was called {MOST_ROUNDS} times in one turn",
    "Each call probably writes something new, such as a counter, and that queues the key again."
    " Write only when the object is not yet as it should be."
    " loop.add, or loop.wake_at with a time that has come, also queues the key at once.",
)


@dataclass
class _Origin:
    """How a key first came to be queued in this turn."""

    chain: int = 0
    # The loops that created an object somewhere along that chain.
    creators: frozenset[str] = frozenset()


class Runaways:
    """One of these follows one turn."""

    def __init__(self, faults: Faults) -> None:
        self._faults = faults
        self._origins: dict[tuple[str, str], _Origin] = {}
        self._latest: Work | None = None
        self._recent: deque[tuple[str, str]] = deque(maxlen=MOST_ROUNDS)
        self._rounds: Counter[tuple[str, str]] = Counter()
        self._self_caused: Counter[str] = Counter()
        self._restless: Counter[str] = Counter()

    def key_added(self, loop: str, key: str) -> None:
        if (loop, key) in self._origins:
            return
        origin = _Origin()
        if cause := self._latest:
            before = self._origin_of(cause)
            creators = before.creators | ({cause.loop} if cause.effort.has_created else set())
            origin = _Origin(before.chain + 1, creators)
        self._origins[loop, key] = origin

    def call_began(self, work: Work) -> None:
        self._latest = work
        self._recent.append((work.loop, work.key))
        self._rounds[work.loop, work.key] += 1

    def must_end_loop(self, work: Work) -> bool:
        """Ask after each call. If True, the loop's other keys must wait for the next step."""
        loop, origin = work.loop, self._origin_of(work)
        self._self_caused[loop] += loop in origin.creators and work.effort.has_created
        is_restless = (
            self._rounds[loop, work.key] == MOST_ROUNDS
            and len(set(self._recent)) <= _KEYS_IN_A_CIRCLE
        )
        self._restless[loop] += is_restless
        if self._self_caused[loop] >= _MOST_SELF_CAUSED:
            self._faults.add(work, "Stuck", *_FEEDS_ITSELF)
        elif origin.chain >= _LONGEST_CHAIN:
            self._faults.add(work, "Stuck", *_ENDLESS_CHAIN)
        elif self._restless[loop] >= _MOST_RESTLESS_KEYS:
            self._faults.add(work, "Stuck", *self._why_restless(loop))
        else:
            if is_restless:
                self._faults.add(work, "Restless", *self._why_restless(loop))
            return False
        return True

    def _why_restless(self, loop: str) -> tuple[str, str]:
        """A correct loop is restless too, if it follows the writes of one that is not correct."""
        message, advice = _RESTLESS
        calls = Counter(name for name, _ in self._recent if name != loop)
        if others := sorted(name for name in calls if calls[name] >= _CALLS_OF_A_PARTNER):
            advice = f"It took turns with {', '.join(others)}, so look there too. {advice}"
        return message, advice

    def _origin_of(self, work: Work) -> _Origin:
        return self._origins.get((work.loop, work.key)) or _Origin()
