"""One student's way through the course. The terminal and the page both call this."""

import re
import secrets
import time
from pathlib import Path

from labs import obstacles, progress, questions, setup, views
from labs.checks import Inspector
from labs.format import Lab
from labs.grading import first_failure
from labs.incidents import generator
from labs.lab_file import RESERVED_NAMES, LabFile, course, read_lab, with_seed
from labs.obstacles import Obstacle
from labs.progress import Answer, Record, Start
from labs.report import Report
from miniplane.api.blocking import BlockingClient
from miniplane.api.errors import SetupError
from miniplane.protocol import Json
from miniplane.timestamps import format_time


class Student:
    """Made for one request. Where `name` is empty, it means the lab that was started last."""

    def __init__(self, client: BlockingClient, folder: Path) -> None:
        self._client, self._path = client, folder / "progress.json"
        self._progress = progress.load(self._path)
        self._handouts = {path.stem: path for path in sorted(folder.glob("handouts/*.yaml"))}

    def overview(self) -> Json:
        return {"current": self._progress.current, "labs": self.report("")["labs"]}

    def report(self, student: str) -> Json:
        labs = [self._file(name).lab for name in self._names()]
        results = [views.result(lab, self._progress.labs.get(lab.name)) for lab in labs]
        return Report(student=student, exported=_now(), labs=results).model_dump()

    def show(self, name: str) -> Json:
        return self._view(self._file(name).lab)

    def start(self, name: str, seed: str = "") -> Json:
        lab = self._file(name).lab
        if lab.name in generator.LABS and lab.name not in self._progress.own_labs:
            self._choose_incident(lab, seed)
        elif seed:
            raise SetupError(f"only these labs take a seed: {', '.join(generator.LABS)}")
        if name in self._handouts and name not in course():
            return self.start_file(name, self._handouts[name].read_text("utf-8"))
        return self._start(self._file(name))

    def _choose_incident(self, lab: Lab, seed: str) -> None:
        """Someone who is still working on an incident gets the same one, unless it is timed."""
        record = self._progress.labs.setdefault(lab.name, Record())
        if seed and not re.fullmatch(r"[0-9]{1,9}", seed):
            raise SetupError(f"a seed is a whole number of up to 9 digits, not {seed!r}")
        if seed or record.seed is None or record.passed or record.solution_seen or lab.minutes:
            record.change_incident(int(seed) if seed else generator.new_seed())

    def start_file(self, source: str, text: str) -> Json:
        file = read_lab(text.encode(errors="replace"), source)
        name, own_labs = file.lab.name, self._progress.own_labs
        # Two labs of one name would share their results.
        is_started = name in course() and name in self._progress.labs and name not in own_labs
        if name in RESERVED_NAMES or is_started:
            raise file.mistake("name", "the course has a lab of this name: choose another")
        own_labs[name] = text
        return self._start(file)

    def answer(self, name: str, typed: str, ask: str | None = None) -> Json:
        """`ask` guards against a page that still shows an earlier question."""
        lab, record = self._started(name)
        question = views.unanswered(lab, record)
        if not question or ask not in (None, question.ask):
            raise SetupError("you have answered that already, and an answer cannot be changed")
        given = questions.read_answer(question, typed, record.shuffle)
        late = bool(lab.tasks) and self._has_acted(lab, record)
        record.answers[question.ask] = Answer(given=given, late=late)
        if not lab.tasks and not views.unanswered(lab, record):
            self._finish(lab, record, passed=views.on_target(lab, record))
        return self._saved(lab)

    def check(self, name: str) -> Json:
        lab, record = self._started(name)
        if not lab.tasks or views.unanswered(lab, record):
            passed = not lab.tasks and views.on_target(lab, record)
            return {**self._view(lab), "passed": passed, "failure": None}
        too_late = views.seconds_left(record) == 0
        inspector = self._inspect(lab, record)
        record.checks += not record.passed
        if failure := first_failure(lab, inspector):
            report = {"task": failure.task + 1, **failure.report}
            return {**self._saved(lab), "passed": False, "failure": report}
        if too_late:
            return {**self._saved(lab), "passed": False, "failure": None}
        findings = [inspector.check(each) for each in lab.evidence]
        record.evidence = [finding.report for finding in findings if finding.holds]
        self._finish(lab, record, passed=True)
        return {**self._saved(lab), "passed": True, "failure": None}

    def hint(self, name: str) -> Json:
        """Opens the next hint of the first task that is not done."""
        lab, record = self._at_work(name)
        failure = first_failure(lab, self._inspect(lab, record))
        if not failure:
            return {**self._view(lab), "hinted": None}
        task, hints = failure.task + 1, len(lab.tasks[failure.task].hints)
        if record.hints.get(str(task), 0) < hints:
            record.hints[str(task)] = record.hints.get(str(task), 0) + 1
            record.hints_after_passing += bool(record.passed)
        return {**self._saved(lab), "hinted": {"task": task, "of": hints}}

    def solution(self, name: str) -> Json:
        lab, record = self._at_work(name)
        if not lab.solution:
            raise SetupError("your instructor handed this lab out without its solution")
        if record.passed:
            record.solution_after_passing = True
        else:
            record.solution_seen = True
        return self._saved(lab)

    def _start(self, file: LabFile) -> Json:
        lab = file.lab
        record = self._progress.labs.setdefault(lab.name, Record())
        self._progress.current = lab.name

        def save_start(start: Start) -> None:
            record.start = start
            record.deadline = lab.minutes and int(time.time()) + 60 * lab.minutes
            progress.save(self._progress, self._path)

        if lab.tasks:
            # A full disk should be noticed before the cluster's contents are replaced.
            progress.save(progress.load(self._path), self._path)
            setup.set_up(self._client, file, record=save_start)
            return self._view(lab)
        # An attempt that is under way goes on, so nobody can leave one that began badly.
        if not views.unanswered(lab, record) or not (record.answers or record.shuffle):
            record.best_points = views.best_points(lab, record)
            record.answers, record.shuffle = {}, secrets.token_hex(8)
        return self._saved(lab)

    def _finish(self, lab: Lab, record: Record, *, passed: bool) -> None:
        if record.first_points is None:
            record.first_points = views.points(lab, record)
        if passed and not record.passed:
            record.passed = _now()

    def _has_acted(self, lab: Lab, record: Record) -> bool:
        try:
            seen = setup.transcript_since(self._client, lab.name, _start_of(lab, record))
        except SetupError:  # whatever the cluster holds now is not this lab's experiment
            return False
        return any(write["user"] for write in seen["writes"])

    def _inspect(self, lab: Lab, record: Record) -> Inspector:
        return setup.inspect(self._client, self._file(lab.name), _start_of(lab, record))

    def _names(self) -> list[str]:
        return list(dict.fromkeys([*course(), *self._progress.own_labs, *self._handouts]))

    def _file(self, name: str) -> LabFile:
        name = name or self._progress.current or ""
        if name in self._progress.own_labs:
            return read_lab(self._progress.own_labs[name].encode(errors="replace"), name)
        if name in generator.LABS and name in self._progress.labs:
            return with_seed(course()[name].document, self._progress.labs[name].seed)
        if name in course():
            return course()[name]
        if name in self._handouts:
            return read_lab(self._handouts[name].read_bytes(), name)
        if name:
            raise obstacles.no_such_lab(name, self._names())
        raise SetupError(f"no lab is started: try `miniplane lab start {next(iter(course()))}`")

    def _started(self, name: str) -> tuple[Lab, Record]:
        lab = self._file(name).lab
        if lab.name not in self._progress.labs:
            raise obstacles.not_started(lab.name)
        return lab, self._progress.labs[lab.name]

    def _at_work(self, name: str) -> tuple[Lab, Record]:
        lab, record = self._started(name)
        if not lab.tasks:
            raise SetupError("a checkpoint has no hints or solution: each answer is explained")
        if views.unanswered(lab, record):
            raise obstacles.not_predicted()
        return lab, record

    def _saved(self, lab: Lab) -> Json:
        progress.save(self._progress, self._path)
        return self._view(lab)

    def _view(self, lab: Lab) -> Json:
        names = self._names()
        following = names[names.index(lab.name) + 1 :]
        view = views.lesson(lab, self._progress.labs.get(lab.name))
        return {
            **view,
            "next": following[0] if following else None,
            "obstacle": self._obstacle(lab),
        }

    def _obstacle(self, lab: Lab) -> Json | None:
        """Says so if the cluster is no longer the one in which the lab was started."""
        record = self._progress.labs.get(lab.name)
        try:
            if record and record.start:
                setup.transcript_since(self._client, lab.name, record.start, brief=True)
        except Obstacle as error:
            return {"terminal": str(error), "page": error.for_the_page}
        return None


def _start_of(lab: Lab, record: Record) -> Start:
    if not record.start:
        raise obstacles.not_started(lab.name)
    return record.start


def _now() -> str:
    return format_time(int(time.time()))
