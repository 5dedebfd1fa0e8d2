"""How a lab looks in the terminal. The page shows the same views, in its panels/labs.js."""

import shutil
import textwrap
from itertools import groupby
from string import ascii_lowercase

from cli import context
from cli.output.text import Painted, bold, dim, say, table
from miniplane.protocol import Json
from miniplane.words import counted

_DISCLAIMER = "The questions are model-written practice that no educator has reviewed."
_HOW_TO_ANSWER = {
    "choose": "Answer with one letter: `miniplane lab answer LETTER`.",
    "order": "Answer with all the letters, first to last: `miniplane lab answer LETTERS`.",
    "match": "Answer with a letter for each number, in order: `miniplane lab answer LETTERS`.",
    "number": "Answer with a number: `miniplane lab answer NUMBER`.",
}


def overview(view: Json) -> None:
    width = max(len(lab["name"]) for lab in view["labs"])
    for part, labs in groupby(view["labs"], key=lambda lab: lab["part"]):
        say(bold(part))
        for lab in labs:
            say("  ", _state(lab), f" {lab['name']:{width}}  {lab['title']}", dim(_score(lab)))
        say()
    current = next((lab for lab in view["labs"] if lab["name"] == view["current"]), None)
    fresh = next((lab for lab in view["labs"] if lab["state"] != "passed"), None)
    if current and current["state"] != "passed":
        _prose(f"You are in {current['name']}: `miniplane lab show`.")
    elif fresh:
        _prose(f"Next: `miniplane lab start {fresh['name']}`.")
    say(dim(_DISCLAIMER))


def started(view: Json) -> None:
    if not view["checkpoint"]:
        _prose(
            "The cluster now holds this lab and nothing else; `miniplane rewind` undoes that."
            " The clock is paused: `miniplane step` moves it one second,"
            " and `miniplane resume` lets it run.",
            style="dim",
        )
        say()
    # Someone who starts again wants the tasks, even if they once passed.
    lesson(view, debrief=False)


def lesson(view: Json, *, debrief: bool = True) -> None:
    say(bold(view["title"]), dim(f"  ({view['part']})"))
    say()
    _prose(view["intro"])
    if view["files"] and view["state"] != "new":
        say()
        names = ", ".join(view["files"])
        _prose(f"Files: {names}. To print one: `miniplane lab file {next(iter(view['files']))}`.")
    say()
    _time(view)
    if view["state"] == "new":
        _prose(f"To begin: `miniplane lab start {view['name']}`.")
    elif view["question"]:
        _question(view)
    elif view["checkpoint"]:
        for answer in view["answers"]:
            _marked(answer)
        _total(view)
    else:
        if not view["obstacle"]:
            _tasks(view)
        elif view["state"] != "passed":
            _prose(f"You cannot go on, because {view['obstacle']['terminal']}.", style="yellow")
        if view["state"] == "passed" and debrief:
            say()
            say(Painted("You have passed this lab.", "green"))
            say()
            _debrief(view)


def answered(view: Json) -> None:
    answer = view["answers"][-1]
    if view["checkpoint"]:
        _marked(answer, repeat=False)
    else:
        _prose(f"Your prediction: {'; '.join(answer['given'])}")
        if answer["late"]:
            _prose("You had already changed the cluster, so it is recorded as late.")
        say()
    if view["question"]:
        _question(view)
    elif view["checkpoint"]:
        _total(view)
    else:
        _tasks(view)


def checked(view: Json) -> None:
    if view["question"]:
        say(Painted("Not yet. ", "yellow"), "Answer this first.")
        say()
        _question(view)
    elif view["checkpoint"]:
        _total(view)
    elif failure := view["failure"]:
        for number in range(1, failure["task"]):
            say(Painted(f"Task {number} is done.", "green"))
        say(Painted(f"Task {failure['task']} is not done yet.", "yellow"))
        _prose(f"Looked for: {failure['that']}", "  ")
        _prose(failure["saw"], "  ")
        _table(failure, "    ")
        say()
        _prose("A paused cluster changes only at `miniplane step`. Stuck? `miniplane lab hint`.")
        _time(view)
    elif not view["passed"]:
        say(Painted("Every task is done, but too late to pass.", "yellow"))
        _time(view)
    else:
        say(Painted("Passed.", "green"))
        say()
        _debrief(view)


def hinted(view: Json) -> None:
    if not view["hinted"]:
        _prose("You need no hint: every task is done. Run `miniplane lab check`.")
        return
    task, total = view["hinted"]["task"], view["hinted"]["of"]
    hints = view["tasks"][task - 1]["hints"]
    if hints:
        say(bold(f"Task {task}, hint {len(hints)} of {total}"))
        _prose(hints[-1], "  ")
    if len(hints) == total:
        say()
        _prose("This task has no more hints. `miniplane lab solution` shows one way through.")


def solution(view: Json) -> None:
    say(bold("One way through, from the start of the lab"))
    for number, step in enumerate(view["solution"], 1):
        _prose(step, f"{number:>3}. ")


def _time(view: Json) -> None:
    if not view["minutes"]:
        return
    left = view["seconds_left"]
    if left is None:
        _prose(f"From its start, you have {counted(view['minutes'], 'minute')} to pass this lab.")
    elif left:
        _prose(f"Time left: {left // 60}:{left % 60:02}, by your own clock and not the cluster's.")
    else:
        _prose(f"The time is up. `miniplane lab start {view['name']}` tries again.")
    say()


def _question(view: Json) -> None:
    question = view["question"]
    place = f"{question['number']} of {view['questions']}"
    worth = counted(question["points"], "point")
    say(bold(f"Question {place} ({worth})" if view["checkpoint"] else f"Prediction {place}"))
    _prose(question["ask"])
    say()
    for labels, entries in ((range(1, 99), "items"), (ascii_lowercase, "choices")):
        for label, text in zip(labels, question[entries], strict=False):
            _prose(text, f"  {label}) ")
        if question[entries]:
            say()
    _prose(f"{_HOW_TO_ANSWER[question['form']]} You cannot change it afterwards.")


def _tasks(view: Json) -> None:
    for number, task in enumerate(view["tasks"], 1):
        say(bold(f"Task {number}"))
        _prose(task["do"], "  ")
        for hint in task["hints"]:
            say()
            _prose(f"Hint: {hint}", "  ")
        say()
    _prose("`miniplane lab check` says how far you are, and `miniplane lab hint` helps.")


def _debrief(view: Json) -> None:
    for answer in view["answers"]:
        _marked(answer)
    say(bold("What happened"))
    _prose(view["explanation"])
    say()
    for evidence in view["evidence"]:
        _prose(f"From your cluster: {evidence['that']}", style="bold")
        _table(evidence, "  ")
        say()
    _next(view)


def _marked(answer: Json, *, repeat: bool = True) -> None:
    marks = answer["marks"]
    right = marks["points"] == marks["out_of"]
    if repeat:
        _prose(answer["ask"], style="bold")
    verdict = "Right" if right else "Partly right" if marks["points"] else "Not so"
    score = f" ({marks['points']} of {marks['out_of']})" if marks["out_of"] > 1 else ""
    say("  ", Painted(f"{verdict}{score}.", "green" if right else "yellow"))
    for heading, lines in (("You said: ", answer["given"]), ("It is:    ", marks["key"])):
        for index, line in enumerate([] if right and lines is marks["key"] else lines):
            _prose(line, "  " + (" " * len(heading) if index else heading))
    if marks["explanation"]:
        _prose(marks["explanation"], "  ")
    say()


def _total(view: Json) -> None:
    percent = view["attempt_points"] * 100 // view["out_of"]
    met = percent >= view["target"]
    score = f"{view['attempt_points']} of {view['out_of']} points, {percent}%."
    say(Painted(score, "green" if met else "yellow"), f" The target is {view['target']}%.")
    if view["points"] > view["attempt_points"]:
        _prose(f"Your best score, {view['points']} of {view['out_of']}, is the one that counts.")
    if not met:
        _prose(f"`miniplane lab start {view['name']}` tries again. Your first score is kept too.")
    if view["state"] == "passed":
        _next(view)


def _next(view: Json) -> None:
    if view["next"]:
        _prose(f"Next: `miniplane lab start {view['next']}`.")
    else:
        _prose("That was the last lab. `miniplane lab report` exports your results.")


def _table(finding: Json, indent: str) -> None:
    if finding["rows"]:
        table(finding["columns"], finding["rows"], indent)
    if finding["omitted"]:
        say(indent, dim(f"and {finding['omitted']} more"))


def _state(lab: Json) -> Painted:
    marks = {"passed": ("[x]", "green"), "started": ("[.]", "yellow"), "new": ("[ ]", "dim")}
    return Painted(*marks[lab["state"]])


def _score(lab: Json) -> str:
    return (
        "" if lab["points"] is None or not lab["out_of"] else f"  {lab['points']}/{lab['out_of']}"
    )


def _prose(text: str, lead: str = "", style: str = "") -> None:
    """Paragraphs are wrapped. An indented one is commands, and is left whole for copying."""
    width = max(min(shutil.get_terminal_size().columns, 92), 40) - 1
    indent = " " * len(lead)
    text = text.replace("$SERVER", context.connection().server) if "$SERVER" in text else text
    for index, paragraph in enumerate(text.strip("\n").split("\n\n")):
        if index:
            say()
        if paragraph.startswith(" "):
            for line in paragraph.splitlines():
                say(indent, Painted(line, "cyan"))
            continue
        # What is in backticks stays on one line.
        parts = " ".join(paragraph.split()).split("`")
        parts[1::2] = [part.replace(" ", "\0") for part in parts[1::2]]
        wrapper = textwrap.TextWrapper(width, indent if index else lead, indent)
        wrapper.break_on_hyphens = wrapper.break_long_words = False
        for line in wrapper.wrap("`".join(parts)):
            say(Painted(line.replace("\0", " "), style))
