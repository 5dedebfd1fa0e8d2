"""What can stop a student from going on, with advice for the terminal and for the page."""

from difflib import get_close_matches

from miniplane.api.errors import SetupError


class Obstacle(SetupError):
    """Its text names a command. `for_the_page` names a button instead."""

    def __init__(self, problem: str, command: str, button: str) -> None:
        super().__init__(f"{problem}: {command}")
        self.for_the_page = f"{problem[0].upper()}{problem[1:]}: {button}."


def not_started(name: str) -> Obstacle:
    return Obstacle("that lab is not started", _start(name), "press Start")


def no_such_lab(name: str, names: list[str]) -> Obstacle:
    nearest = get_close_matches(name.lower(), names, n=1, cutoff=0.75)
    advice = f"did you mean {nearest[0]}?" if nearest else "`miniplane lab list` names them"
    return Obstacle(f"there is no lab {name!r}", advice, "see All labs")


def not_predicted() -> Obstacle:
    return Obstacle("predict first", "`miniplane lab show` has the question", "answer the question")


def too_many_writes(name: str) -> Obstacle:
    problem = "more has been written since this lab began than can be graded. Your answers are kept"
    return Obstacle(problem, _start(name), "press Start again")


def rewound(name: str) -> Obstacle:
    return Obstacle(
        "the cluster was rewound to before this lab began",
        f"`miniplane forward`, or {_start(name)}",
        "go forward on the timeline, or press Start again",
    )


def another_lab(name: str) -> Obstacle:
    return Obstacle(
        "the cluster now holds another lab",
        f"rewind to this one, or {_start(name)}",
        "go back to this one on the timeline, or press Start again",
    )


def gone(name: str) -> Obstacle:
    problem = (
        "the cluster no longer remembers how this lab began, as after a reset, or a start without"
        " `--resume`. Your answers are kept"
    )
    # Starting the lab again is an edit, and after an edit `--resume` no longer has the old cluster.
    resume = "if you have just started `up`, end it and add `--resume`. Otherwise"
    return Obstacle(problem, f"{resume}, {_start(name)}", f"{resume}, press Start again")


def _start(name: str) -> str:
    return f"`miniplane lab start {name}`"
