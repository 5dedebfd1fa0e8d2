"""Runs a lab's checks on the cluster's objects and its transcript, and says what they saw."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import groupby

from labs import matching
from labs.actions import ActionFailed, Performer, as_tried
from labs.format import Check, Query
from labs.headings import headings
from labs.lab_file import LabFile
from labs.matching import Fields
from labs.patterns import ObjectPattern, split
from miniplane.api.blocking import BlockingClient
from miniplane.api.discovery import EVENT, UnknownKind, is_built_in
from miniplane.protocol import GROUP, ROUTES, TRIAL_HEADER, Json
from miniplane.words import counted

_MOST_ROWS, _MOST_LINES = 12, 3
_TRIED = "This was tried on your cluster, and then undone:"
_ITEM = re.compile(r"\[([^]]*)]")
_COLUMNS = {
    "writes": ("tick", "actor", "name"),
    "calls": ("tick", "actor", "verb", "name", "code"),
    "requests": ("tick", "host", "port", "pod", "status", "failure", "times"),
}


@dataclass(frozen=True)
class Finding:
    holds: bool
    # `that`, a sentence in `saw`, and a table in `columns`, `rows` and `omitted`.
    report: Json


class Inspector:
    """Runs checks on a cluster. `stopped` names the components that were, as the transcript began.

    With `stand_ins`, a trial's actions also do the work of the student's own program.
    """

    def __init__(
        self,
        client: BlockingClient,
        file: LabFile,
        transcript: Json,
        stopped: list[str],
        *,
        stand_ins: bool = False,
    ) -> None:
        self._client, self._file, self._stand_ins = client, file, stand_ins
        self._patterns: dict[str, ObjectPattern | None] = {}
        self._logs = {**transcript, "writes": _with_stopped(transcript["writes"], stopped)}
        self._since = "in the trial" if transcript["label"] == "trial" else "since the lab began"

    def check(self, check: Check) -> Finding:
        if check.try_:
            return self._try(check)
        candidates = self._candidates(check)
        found = [each for each in candidates if matching.meets(each, check.where)]
        # One line of the transcript stands for all the requests of a second that ended alike.
        count = sum(int(each["times"][0]) for each in found) if check.requests else len(found)
        holds = matching.holds(check.count, [str(count)])
        too_few = _is_too_few(count, check)
        # An object or a request that does not match shows what is wrong. A write is only noise.
        shown = candidates if too_few and (check.objects or check.requests) else found
        saw = _saw(check, count, len(candidates), self._since)
        if not check.objects and not holds and not too_few and self._logs["label"] != "trial":
            saw += " To take that back, rewind to before it, or start the lab again."
        return Finding(holds, {"that": check.that, "saw": saw, **_table(check, shown, holds)})

    def _try(self, check: Check) -> Finding:
        """The report is that of the first check that fails, or else of the last."""
        actions = [each for each in check.try_ or [] if self._stand_ins or not each.stand_in]
        # In `lab test`, the student's program is not there to be stopped or started.
        absent = {each.by for each in actions if each.stand_in}
        actions = [each for each in actions if (each.stop or each.start) not in absent]
        saw = f"{_TRIED} {' '.join(as_tried(each) for each in actions if not each.stand_in)}"
        report = {"that": check.that, "saw": saw, "columns": [], "rows": [], "omitted": 0}
        with _trial(self._client) as client:
            [clock] = ObjectPattern.resolve(client, f"simulations.{GROUP}").fetch(client)
            try:
                Performer(client, self._file).perform(actions, "try")
            except ActionFailed as error:
                return Finding(False, {**report, "saw": f"{_TRIED} {error.reason}"})
            transcript = client.get(f"{ROUTES}/transcript")
            inspector = Inspector(client, self._file, transcript, clock.get("stopped", []))
            for finding in map(inspector.check, check.then):
                outcome = "Then we looked for: {that}. {saw}".format(**finding.report)
                report = {**finding.report, "that": check.that, "saw": f"{saw}\n\n{outcome}"}
                if not finding.holds:
                    return Finding(False, report)
        return Finding(True, report)

    def _candidates(self, query: Query) -> list[Fields]:
        if query.requests:
            entries = [it for it in self._log(query) if fnmatchcase(it["host"], query.requests)]
        elif not (pattern := self._pattern(query.target or "")):
            return []
        elif query.objects:
            return [matching.flatten(("", obj)) for obj in pattern.fetch(self._client)]
        else:
            entries = [each for each in self._log(query) if pattern.covers(each)]
        return [_fields_of(each) for each in entries]

    def _log(self, query: Query) -> list[Json]:
        """The entries of the query's log that follow the first one that its `after` picks."""
        # A call or a request has the version of the last write before it.
        entries = [
            {**entry, "place": [entry["version"], 0 if query.writes else number]}
            for number, entry in enumerate(self._logs[query.form], 1)
        ]
        if not query.after:
            return entries
        for first in self._candidates(query.after):
            if matching.meets(first, query.after.where):
                place = [int(each) for each in first["place"]]
                return [entry for entry in entries if entry["place"] > place]
        return []

    def _pattern(self, text: str) -> ObjectPattern | None:
        """None until the student has defined the kind. `require_kinds` catches a misspelt one."""
        if text not in self._patterns:
            try:
                self._patterns[text] = ObjectPattern.resolve(self._client, text)
            except UnknownKind:
                self._patterns[text] = None
        return self._patterns[text]


@contextmanager
def _trial(client: BlockingClient) -> Iterator[BlockingClient]:
    """All that the client that this yields does is undone afterwards."""
    with closing(client.lines(f"{ROUTES}/trial", method="POST")) as lines:
        headers = {**client.connection.headers, TRIAL_HEADER: next(lines)}
        yield replace(client, connection=replace(client.connection, headers=headers))
    client.get("/api")  # It is answered only once the trial has been undone.


def require_kinds(
    client: BlockingClient, file: LabFile, checks: list[Check], path: str, *, finished: bool
) -> None:
    """Raises SetupError at a check whose kind the cluster lacks.

    Until the lab is `finished`, a kind that is written with its group may still be to come.
    """
    for index, check in enumerate(checks):
        query: Query | None = check
        here = f"{path}[{index}]"
        require_kinds(client, file, check.then, f"{here}.then", finished=finished)
        while query:
            text = query.target or ""
            try:
                if text:
                    ObjectPattern.resolve(client, text)
            except UnknownKind as error:
                if finished or is_built_in(split(text)[0].partition(".")[2]):
                    raise file.mistake(f"{here}.{query.form}", str(error)) from None
            query, here = query.after, f"{here}.after"


def _with_stopped(log: list[Json], stopped: list[str]) -> list[Json]:
    """Each write, with the components that were stopped when it was made."""
    marked = []
    for write in log:
        is_clock = write["kind"] == "Simulation" and is_built_in(write["group"])
        for change in write["changes"] if is_clock else []:
            if change["path"] == "stopped":
                stopped = change["to"] or []
        marked.append({**write, "stopped": stopped})
    return marked


def _fields_of(write: Json) -> Fields:
    """A write's own fields, and under `from` and `to` the part of the object that it changed."""
    parts: list[tuple[str, object]] = [("", {**write, "changes": None})]
    for change in write.get("changes", []):
        plain = _ITEM.sub("", change["path"])
        named = _ITEM.sub(lambda item: "" if item[1].isdigit() else f".{item[1]}", change["path"])
        for side in ("from", "to"):
            parts += [(f"{side}.{path}", change[side]) for path in {plain, named}]
    return matching.flatten(*parts)


def _is_too_few(found: int, check: Check) -> bool:
    least = check.count.get("atLeast", 0) if isinstance(check.count, dict) else check.count
    return not matching.holds({"atLeast": least}, [str(found)])


def _saw(check: Check, found: int, candidates: int, since: str) -> str:
    wanted = f"Wanted: {matching.in_words(check.count)}."
    if check.count == 0:
        return "But these say otherwise." if found else "Nothing says otherwise."
    if not check.objects and not found:
        return f"That has not happened {since}."
    if not check.objects:
        return f"The log has {counted(found, f'such {check.form[:-1]}')} {since}. {wanted}"
    if not candidates:
        return f"There is no {check.objects}."
    if not found:
        return "That is not so." if candidates == 1 else "That is so for none of these."
    return f"That is so for {found} of {candidates}. {wanted}"


def _table(check: Check, items: list[Fields], holds: bool) -> Json:
    if not check.objects:
        paths = [*_COLUMNS[check.form], *check.show]
        if check.requests and items:  # one that was answered has no failure, and so on
            paths = [path for path in paths if any(path in item for item in items)]
    else:
        name = [] if EVENT.is_called(split(check.objects or "")[0]) else ["metadata.name"]
        paths = [*name, *([] if holds and check.show else check.where), *check.show]
    paths = list(dict.fromkeys(paths))
    rows = [[_cell(item, path) for path in paths] for item in items[:_MOST_ROWS]]
    columns = headings(paths)
    return {"columns": columns, "rows": rows, "omitted": len(items) - len(rows)}


def _cell(item: Fields, path: str) -> str:
    values = item.get(path, ["-"])
    if path.endswith("log.text"):  # a program that loops says the same again and again
        lines = [line for line, _ in groupby(values)]
        values = ["..."] * (len(lines) > _MOST_LINES) + lines[-_MOST_LINES:]
    text = ", ".join(values)
    by_person = matching.meets(item, {"user": True, "outside": {"not": True}})
    return f"you ({text})" if path == "actor" and by_person else text
