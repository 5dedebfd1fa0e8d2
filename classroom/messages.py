"""What a student's cluster and the board say to each other, and how much of it.

A student sends their whole status each time, and never an event. So a message that is lost needs
no repair: the next one holds everything.
"""

import unicodedata
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, ValidationError, model_validator

from labs.report import Result

ROUTES = "/class/v1"
# The board sets it on each answer, which tells it apart from an API server.
BOARD_HEADER = "Miniplane-Board"

STATUS_BYTES = 256 << 10
# A cluster that comes with a request for help, or a handout.
FILE_BYTES = 8 << 20
MOST_HANDOUTS = 100
LONGEST_NAME, LONGEST_TEXT = 60, 500

# Persian and several scripts of India need these two invisible characters inside a name.
_JOINERS = "\u200c\u200d"


def _name(typed: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not any(each.isalnum() for each in name) or len(name) > LONGEST_NAME:
        raise ValueError(f"a name needs a letter or digit, and at most {LONGEST_NAME} characters")
    if not all(each.isprintable() or each in _JOINERS for each in name):
        raise ValueError("a name cannot hold control characters")
    if name.upper() == "YOUR NAME":  # as the board prints it
        raise ValueError("put your own name in place of YOUR NAME")
    return name


Name = Annotated[str, AfterValidator(_name)]
Text = Annotated[str, Field(max_length=LONGEST_TEXT)]
# Seconds since 1970, by the wall clock.
Seconds = Annotated[int, Field(ge=0, lt=2**36)]


class Joining(BaseModel):
    student: Name
    # The student's cluster chooses it, so a request whose answer was lost can be sent again.
    token: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


class Position(BaseModel):
    """Where a student is in the course."""

    lab: Text
    stage: Literal["questions", "tasks", "passed", "below target"]
    # The first task that was not done at the latest check or hint.
    task: Annotated[int, Field(ge=1, le=1000)] = 1
    # What the latest check looked for, if it failed.
    looked_for: Text = ""
    # When the student last got further.
    since: Seconds


class Status(BaseModel):
    position: Position | None = None
    results: Annotated[list[Result], Field(max_length=200)] = []
    # For each lab and each of its questions, the choices that the student gave.
    predictions: dict[str, dict[str, list[str]]] = {}
    # The student's clock, which may differ from the board's.
    now: Seconds = 0

    @model_validator(mode="after")
    def _has_plausible_results(self) -> Self:
        for value in (value for each in self.results for value in each.model_dump().values()):
            if isinstance(value, int) and not 0 <= value <= 10**6:
                raise ValueError("a result has a number that is out of range")
            if isinstance(value, str) and len(value) > LONGEST_TEXT:
                raise ValueError(f"a result has a text of over {LONGEST_TEXT} characters")
        return self


class Handout(BaseModel):
    # A `course` handout only names a lab that every student has already.
    kind: Literal["lab", "cluster", "course"]
    name: Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9-]{0,49}$")]
    # It changes when the instructor hands the same name out again.
    version: Text = ""

    @property
    def file(self) -> str:
        return self.name + SUFFIXES[self.kind]


SUFFIXES = {"lab": ".yaml", "cluster": ".json", "course": ".course"}


class News(BaseModel):
    """The board's answer to a student. It says nothing of any other student."""

    handouts: Annotated[list[Handout], Field(max_length=MOST_HANDOUTS)]
    waits_for_help: bool


class HelpRequest(BaseModel):
    message: Text
    cluster: dict[str, object]


def first_mistake(error: ValidationError) -> str:
    first = error.errors()[0]
    where = ".".join(map(str, first["loc"]))[:100]
    return f"{where}: {first['msg'].removeprefix('Value error, ')}".removeprefix(": ")
