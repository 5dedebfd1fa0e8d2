"""A process, told in advance: how long it lives, what it prints and when, and what it uses."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple


class Line(NamedTuple):
    # Milliseconds after the start: of the process or, in a loop, of one round.
    at: int
    text: str


class Burst(NamedTuple):
    """A stretch of load, in seconds after the start. An amount of 0 leaves the idle load."""

    first: int
    last: int | None
    cpu: int
    memory: int


class Loop(NamedTuple):
    """Rounds that repeat for ever, each printing at the same moments."""

    start: int
    period: int
    moments: list[int]
    texts_of_round: Callable[[int], list[str]]


@dataclass
class Process:
    # Seconds, or None if it runs until it is stopped.
    lifetime: int | None = None
    exit_code: int = 0
    obeys_sigterm: bool = False
    recognised: bool = True
    lines: list[Line] = field(default_factory=list)
    loop: Loop | None = None
    bursts: list[Burst] = field(default_factory=list)

    @property
    def has_a_future(self) -> bool:
        """Whether it does anything after its first second."""
        prints_later = self.loop or (self.lines and self.lines[-1].at)
        return bool(prints_later or self.bursts or (self.lifetime or 0) > 1)

    def count_lines(self, seconds: int) -> int:
        """How many lines it has printed by this many seconds after its start."""
        moment = seconds * 1000 + 999
        count = bisect_right(self.lines, moment, key=lambda line: line.at)
        if self.loop and moment >= self.loop.start:
            rounds, rest = divmod(moment - self.loop.start, self.loop.period)
            count += rounds * len(self.loop.moments) + bisect_right(self.loop.moments, rest)
        return count

    def second_of_line(self, index: int) -> int | None:
        """When it prints this line, if ever."""
        if index < len(self.lines):
            return self.lines[index].at // 1000
        if not self.loop:
            return None
        rounds, place = divmod(index - len(self.lines), len(self.loop.moments))
        return (self.loop.start + rounds * self.loop.period + self.loop.moments[place]) // 1000

    def read(self, first: int, end: int) -> list[tuple[int, str]]:
        """These lines, each with its second."""
        texts = [line.text for line in self.lines[first:end]]
        while self.loop and first + len(texts) < end:
            rounds, place = divmod(first + len(texts) - len(self.lines), len(self.loop.moments))
            texts += self.loop.texts_of_round(rounds)[place:]
        seconds = [self.second_of_line(index) or 0 for index in range(first, end)]
        return list(zip(seconds, texts, strict=False))
