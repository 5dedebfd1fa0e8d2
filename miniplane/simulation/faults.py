"""What has gone wrong in a component's reconcilers, for `step`, `components` and the page."""

import asyncio
import sys
from collections.abc import Callable, Iterable, Iterator
from linecache import getline
from pathlib import Path
from traceback import walk_stack, walk_tb
from types import FrameType
from typing import Any

import structlog

from miniplane.api.errors import ApiError, Unreachable
from miniplane.models import Resource
from miniplane.models.simulation import Fault
from miniplane.simulation.causes import THE_CLOCK, Work

log = structlog.get_logger()

MOST_REPORTED = 10
_LONGEST_TEXT = 300
_MISSED_CHANGE = "That change was missed. Correct the function, and start your component again."


class Faults:
    """A key's fault is forgotten when a later call for that key goes well."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        # Each is called with the work, and with a line that describes the exception.
        self.on_raised: list[Callable[[Work, str], None]] = []
        self._on_change = on_change
        self._by_key: dict[tuple[str, str], Fault] = {}

    def add(self, work: Work, type_: str, message: str, advice: str = "", line: str = "") -> None:
        fault = Fault(
            type=type_,
            loop=_short(work.loop),
            key=_short(work.key),
            message=_short(message),
            advice=advice,
            line=_short(line),
        )
        if self._by_key.get((work.loop, work.key)) != fault:
            self._by_key[work.loop, work.key] = fault
            self._on_change()

    def note_result(self, work: Work) -> None:
        error = work.error
        if error and not _is_routine(error, work):
            line = line_of_reconciler(walk_tb(error.__traceback__))
            self.add(work, "Raised", f"raised {_describe(error)}", line=line)
            with work.as_current():
                for listener in self.on_raised:
                    listener(work, _short(_describe(error)))
        elif self._by_key.pop((work.loop, work.key), None):
            self._on_change()

    def note_failed_callback(self, obj: Resource, error: Exception) -> None:
        """A callback belongs to no loop. It is never tried again, so its fault is not forgotten."""
        work = Work("", THE_CLOCK, key=f"{obj.kind} {obj.key}")
        if (work.loop, work.key) not in self._by_key:
            log.error("a callback failed", object=work.key, exc_info=error)
        line = line_of_reconciler(walk_tb(error.__traceback__))
        self.add(work, "Raised", f"raised {_describe(error)}", _MISSED_CHANGE, line)

    def forget_all_but_exceptions(self) -> None:
        self._by_key = {key: each for key, each in self._by_key.items() if each.type == "Raised"}

    def summary(self) -> list[Fault]:
        """One fault for each line of code that fails, however many keys it fails for."""
        alike: dict[tuple[bool, str, str, str], list[Fault]] = {}
        for fault in list(self._by_key.values()):  # The watchdog's thread calls this too.
            place = (fault.type != "Stuck", fault.loop, fault.type, fault.line)
            alike.setdefault(place, []).append(fault)
        return [
            min(faults, key=lambda each: each.key).replace(other_keys=len(faults) - 1)
            for _, faults in sorted(alike.items())[:MOST_REPORTED]
        ]


def _describe(error: Exception) -> str:
    code = f" {error.code}" if isinstance(error, ApiError) else ""
    return f"{type(error).__name__}{code}: {error}".removesuffix(": ")


def line_of_reconciler(outermost_first: Iterable[tuple[FrameType, int]]) -> str:
    """The innermost line that the reconciler's author wrote, as `file.py:12: code`."""
    places = [
        (frame.f_code.co_filename, number)
        for frame, number in outermost_first
        if not _is_ours_or_pythons(frame)
    ]
    if not places:
        return ""
    not_installed = [place for place in places if "site-packages" not in place[0]]
    file, number = (not_installed or places[:1])[-1]
    path = Path(file)
    is_in_a_package = (path.parent / "__init__.py").exists()
    name = f"{path.parent.name}/{path.name}" if is_in_a_package else path.name
    return f"{name}:{number}: {getline(file, number).strip()}"


def awaiting_frames(task: "asyncio.Task[Any]") -> Iterator[tuple[FrameType, int]]:
    awaited: Any = task.get_coro()
    while frame := getattr(awaited, "cr_frame", None):
        yield frame, frame.f_lineno
        awaited = awaited.cr_await


def running_frames(innermost: FrameType) -> Iterable[tuple[FrameType, int]]:
    return reversed(list(walk_stack(innermost)))


def _is_ours_or_pythons(frame: FrameType) -> bool:
    package = frame.f_globals.get("__name__", "").partition(".")[0]
    return package == "miniplane" or package in sys.stdlib_module_names


def _is_routine(error: Exception, work: Work) -> bool:
    """While the clock runs, a cache may lag. In a turn it is current, so a 404 is a mistake."""
    if isinstance(error, ApiError):
        return error.reason == "Conflict" or (error.code in (404, 409) and not work.in_turn)
    return isinstance(error, Unreachable)


def _short(text: str) -> str:
    # A student's key or exception can hold anything, and the answer must still be valid JSON.
    line = " ".join(str(text).split()).encode(errors="replace").decode()
    return line if len(line) <= _LONGEST_TEXT else f"{line[: _LONGEST_TEXT - 3]}..."
