"""Walks through a script on paper: it keeps a clock, variables and output, and touches nothing."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from kubelet.runtime.process import Burst, Line, Loop, Process
from kubelet.runtime.syntax import Statement, parse
from kubelet.runtime.words import NotSimulated, expand, is_number

LONGEST_LINE = 1000
# Bounds the walk, whatever the script. Each command, word and line costs one, and a long one more.
_EFFORT = 5000
_EFFORT_FOR_A_LINE = 100
_TOO_MUCH = "a script that does this much"
_UNSTEADY = "a loop whose rounds differ"
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)


class Exit(Exception):
    """The script has ended."""


class Forever(Exception):
    """The script has reached something that never returns."""


@dataclass
class Shell:
    # Gives the exit status of one command: see commands.py.
    perform: Callable[["Shell", list[str]], int]
    variables: dict[str, str]
    exported: set[str]
    started: int
    process: Process = field(default_factory=Process)
    # Milliseconds since the start.
    clock: int = 0
    status: int = 0
    stop_on_error: bool = False
    silent: bool = False
    # When the last job in the background ends, or None if it never does.
    jobs_end: int | None = 0
    effort: int = 0
    depth: int = 0
    _open_line: bool = False

    def run(self, statements: Sequence[Statement]) -> None:
        for statement in statements:
            if statement.before == ("&&" if self.status else "||"):
                continue
            self.spend(1)
            if statement.kind == "unknown":
                raise NotSimulated(statement.words[0])
            if statement.after == "&":
                self._run_in_background(statement)
            elif statement.kind == "forever":
                self._repeat(statement.body)
            elif statement.kind == "for":
                for value in self._expand(statement.words[2:]):
                    self.variables[statement.words[0]] = value
                    self.run(statement.body)
            else:
                self._command(statement)
            if self.status and self.stop_on_error and statement.after not in ("&&", "||"):
                raise Exit

    def write(self, text: str) -> None:
        """Print. Text without a final newline is continued by what is printed in that moment."""
        if self.silent or not text:
            return
        lines = self.process.lines
        if self._open_line and lines and lines[-1].at == self.clock:
            text = lines.pop().text + text
        self._open_line = not text.endswith("\n")
        for line in text.removesuffix("\n").split("\n"):
            self.spend(1)
            lines.append(Line(self.clock, line[:LONGEST_LINE]))

    def note(self, text: str) -> None:
        """A line from the simulation itself."""
        self.process.lines.append(Line(self.clock, f"miniplane: {text}"))
        self._open_line = False

    def spend(self, effort: int) -> None:
        self.effort += effort
        if self.effort > _EFFORT or self.depth > 8:
            raise NotSimulated(_TOO_MUCH)

    def _command(self, statement: Statement) -> None:
        assignments = [_ASSIGNMENT.fullmatch(word) for word in statement.words]
        if all(assignments):
            for each in filter(None, assignments):
                self.variables[each[1]] = " ".join(self._expand([each[2]]))
            self.status = 0
            return
        words, was_silent = self._expand(statement.words), self.silent
        self.silent = was_silent or statement.silent
        self.status = self.perform(self, words) if words else 0
        self.silent = was_silent

    def _expand(self, words: Sequence[str]) -> list[str]:
        fields = []
        for word in words:
            expanded = expand(word, self.variables, self._capture)
            self.spend(len(expanded) + (len(word) + sum(map(len, expanded))) // 20)
            fields += expanded
        return fields

    def _capture(self, script: str) -> str:
        inner = self._fork(self.clock, dict(self.variables))
        try:
            inner.run(parse(script))
        except (Exit, Forever):
            raise NotSimulated(f"$({script})") from None
        self.clock, self.effort = inner.clock, inner.effort
        return "\n".join(line.text for line in inner.process.lines)

    def _run_in_background(self, statement: Statement) -> None:
        """Only for `sleep N & wait`, the usual way to wait and still hear a signal."""
        if statement.kind != "command" or statement.words[:1] != ("sleep",):
            raise NotSimulated("&")
        job = self._fork(self.clock, self.variables)
        try:
            job._command(statement)
            self.jobs_end = None if self.jobs_end is None else max(self.jobs_end, job.clock)
        except Forever:
            self.jobs_end = None
        self.effort, self.status = job.effort, 0

    def _repeat(self, body: Sequence[Statement]) -> None:
        """Walk a few rounds of an endless loop, and from them foretell any later one."""
        self.run(body)
        start, first = self.clock, dict(self.variables)
        trial = self._round(body, start, first)
        busy = trial.clock == start
        # A loop that never sleeps burns a core. It is shown at one round a second.
        start, period = (start + 1000, 1000) if busy else (start, trial.clock - start)
        steps = {
            name: int(value) - int(first[name])
            for name, value in trial.variables.items()
            if is_number(value) and is_number(first.get(name, ""))
        }

        def foretell(number: int) -> Shell:
            counters = {name: str(int(first[name]) + number * by) for name, by in steps.items()}
            return self._round(body, start + number * period, first | counters)

        actual = foretell(0)
        moments = [line.at - start for line in actual.process.lines]
        for number in (1, 2):
            actual = self._round(body, start + number * period, actual.variables)
            steady = busy or actual.clock == start + (number + 1) * period
            if not steady or actual.process != foretell(number).process or actual.process.bursts:
                raise NotSimulated(_UNSTEADY)

        def texts(number: int) -> list[str]:
            try:
                printed = [line.text for line in foretell(number).process.lines]
            except NotSimulated:
                printed = []
            return (printed + [""] * len(moments))[: len(moments)]

        if moments:
            self.process.loop = Loop(start, period, moments, texts)
        if busy:
            self.process.bursts.append(Burst(self.clock // 1000, None, 1000, 0))
        raise Forever

    def _round(self, body: Sequence[Statement], clock: int, variables: dict[str, str]) -> "Shell":
        shell = self._fork(clock, dict(variables))
        shell.silent = self.silent
        try:
            shell.run(body)
        except (Exit, Forever):
            raise NotSimulated(_UNSTEADY) from None
        # Rounds are walked again whenever the log grows, so each line must come cheaply.
        if 0 < len(shell.process.lines) * _EFFORT_FOR_A_LINE < shell.effort - self.effort:
            raise NotSimulated(_TOO_MUCH)
        return shell

    def _fork(self, clock: int, variables: dict[str, str]) -> "Shell":
        fresh = replace(self, process=Process(), silent=False, depth=self.depth + 1)
        fresh.clock, fresh.variables = clock, variables
        fresh.spend(len(variables) // 100)
        return fresh
