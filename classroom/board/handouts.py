"""The labs and saved clusters that the instructor has handed out: the files of one folder."""

import json
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from pydantic import ValidationError

from classroom.messages import FILE_BYTES, MOST_HANDOUTS, SUFFIXES, Handout
from labs.format import Lab
from labs.lab_file import LabFile, course, read_lab
from miniplane.api.errors import SetupError
from miniplane.files import write_atomically
from miniplane.protocol import Json
from miniplane.saved_files import FORMAT

_KINDS = {suffix: kind for kind, suffix in SUFFIXES.items()}


class Handouts:
    def __init__(self, class_folder: Path) -> None:
        self.folder = class_folder / "handouts"

    def all(self) -> list[Handout]:
        """The newest comes first."""
        found = []
        for path in self.folder.glob("*"):
            with suppress(ValidationError, OSError):  # some other file, such as an editor's backup
                named = {"kind": _KINDS.get(path.suffix), "name": path.stem}
                found.append(Handout(**named, version=str(path.stat().st_mtime_ns)))
        return sorted(found, key=lambda each: -int(each.version))[:MOST_HANDOUTS]

    def labs(self) -> dict[str, Lab]:
        """Those that were handed out, and those of the course."""
        labs = {name: file.lab for name, file in course().items()}
        for each in (each for each in self.all() if each.kind == "lab"):
            with suppress(SetupError, OSError):
                labs[each.name] = _read_lab(self.folder / each.file, each.version)
        return labs

    def add_course_lab(self, name: str) -> Handout:
        if name not in course():
            raise SetupError(f"the course has no lab {name!r}: `miniplane lab list` names them")
        return self._add(Handout(kind="course", name=name), "")

    def add_file(self, source: str, data: bytes) -> Handout:
        if len(data) > FILE_BYTES:
            raise SetupError(f"{source} is over a handout's limit of {FILE_BYTES >> 20} MiB")
        if cluster := _saved_cluster(data):
            name = "-".join(re.findall(r"[a-z0-9]+", Path(source).stem.lower()))[:50] or "cluster"
            return self._add(Handout(kind="cluster", name=name), json.dumps(cluster))
        file = read_lab(data, source)
        if file.lab.name in course():
            raise file.mistake("name", "the course has a lab of this name: choose another")
        return self._add(Handout(kind="lab", name=file.lab.name), students_edition(file))

    def _add(self, handout: Handout, text: str) -> Handout:
        if len(text) > FILE_BYTES:
            raise SetupError(f"{handout.name} is over a handout's limit of {FILE_BYTES >> 20} MiB")
        if len({each.file for each in self.all()} | {handout.file}) > MOST_HANDOUTS:
            raise SetupError(f"there are {MOST_HANDOUTS} handouts: delete some from {self.folder}")
        write_atomically(self.folder / handout.file, text, make_folder=True)
        return handout


def students_edition(file: LabFile) -> str:
    """The lab without its comments, and without all that only `lab test` performs."""
    body = {**_without(file.document.body, "solution", "wrong"), "edition": "student"}
    if "questions" in body:
        body["questions"] = [_without(question, "case") for question in body["questions"]]
    if "tasks" in body:
        body["tasks"] = [{**task, "checks": _checks(task["checks"])} for task in body["tasks"]]
    if "evidence" in body:
        body["evidence"] = _checks(body["evidence"])
    text = json.dumps(body, indent=1)  # JSON is YAML too, and means the same in every dialect
    read_lab(text.encode(), f"the student's edition of {file.document.source}")
    return text


def _checks(checks: list[Json]) -> list[Json]:
    """A stand-in does the work of the student's program, so it shows a solution."""
    kept = []
    for check in checks:
        actions = [each for each in check.get("try") or [] if not each.get("standIn")]
        kept.append({**check, "try": actions} if actions else check)
    return kept


def _without(mapping: Json, *keys: str) -> Json:
    return {key: value for key, value in mapping.items() if key not in keys}


def _saved_cluster(data: bytes) -> Json | None:
    """A checkpoint's transcript is left out, because it shows what the instructor did."""
    with suppress(ValueError, RecursionError):
        content = json.loads(data)
        if isinstance(content, dict) and content.get("format") == FORMAT:
            return _without(content, "checkpoint", "transcript")
    return None


@lru_cache(MOST_HANDOUTS)
def _read_lab(path: Path, version: str) -> Lab:
    return read_lab(path.read_bytes(), path.name).lab
