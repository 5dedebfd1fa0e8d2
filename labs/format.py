"""The lab file, as docs/labs.md describes it. It is data: nothing in it is ever executed."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    model_validator,
)

from labs import matching, patterns
from miniplane.protocol import Json

VERSION = 1

# What a `where` can ask of an entry in each log. docs/labs.md describes them.
_FIELDS = {
    "writes": (
        "actor", "loop", "user", "outside", "verb", "subresource", "removed", "namespace", "name",
        "uid", "version", "tick", "why", "told", "from", "to", "stopped",
    ),
    "calls": (
        "actor", "user", "outside", "as", "verb", "subresource", "namespace", "name",
        "resourceVersion", "code", "refused", "message", "version", "tick",
    ),
    "requests": (
        "sender", "from", "namespace", "protocol", "host", "port", "path", "ok", "status", "body",
        "failure", "hop", "pod", "times", "version", "tick",
    ),
}  # fmt: skip


def _pattern(text: str) -> str:
    patterns.split(text)
    return text


def _text(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("YAML reads yes, no, on and off as true or false: put the word in quotes")
    return str(value) if isinstance(value, int | float) else value


def _count(value: Any) -> Any:
    if type(value) is not int and not isinstance(value, dict):
        raise ValueError("a count is a whole number, {atLeast: N} or {atMost: N}")
    return matching.validate(value)


def _manifest(value: object) -> object:
    if not isinstance(value, str | dict):
        raise ValueError("apply takes a manifest, or the name of one of the lab's files")
    return value


Text = Annotated[str, BeforeValidator(_text), Field(min_length=1)]
Pattern = Annotated[str, AfterValidator(_pattern)]
Condition = Annotated[Any, AfterValidator(matching.validate)]
Choices = Annotated[list[Text], Field(min_length=2, max_length=12)]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    # A part has exactly one of these keys, and with it the further keys that it allows.
    forms: ClassVar[dict[str, tuple[str, ...]]] = {}

    @property
    def form(self) -> str:
        return next(form for form in self.forms if getattr(self, form) is not None)

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        given = [form for form in self.forms if getattr(self, form) is not None]
        if self.forms and len(given) != 1:
            raise ValueError(
                f"give exactly one of {', '.join(each.rstrip('_') for each in self.forms)}"
            )
        for form, keys in self.forms.items():
            for key in self.model_fields_set & set(keys) - set(self.forms[given[0]]):
                name = type(self).model_fields[key].alias or key
                raise ValueError(
                    f"{name} goes with {form.rstrip('_')}, not with {given[0].rstrip('_')}"
                )
        return self


class Action(Part):
    """One thing that a user could do."""

    forms = {
        "apply": (),
        "patch": ("with_", "with_version", "subresource", "where", "first"),
        "delete": ("where", "first"),
        "bind": ("to", "where", "first"),
        "evict": ("where", "first"),
        "get": ("namespace",),
        "exec": ("command", "container", "expect", "where", "first"),
        "request": ("from_", "namespace", "host"),
        "traffic": ("rate", "namespace"),
        "watch": ("during",),
        "load": (),
        "stop": (),
        "start": (),
        "step": (),
    }

    apply: Annotated[Any, AfterValidator(_manifest)] = None
    patch: Pattern | None = None
    with_: Json = Field({}, alias="with")
    with_version: bool = Field(False, alias="withVersion")
    subresource: Literal["", "status", "scale"] = ""
    delete: Pattern | None = None
    bind: Pattern | None = None
    to: str = ""
    evict: Pattern | None = None
    get: Pattern | None = None
    exec: Pattern | None = None
    command: str | list[Text] = ""
    container: str = ""
    expect: dict[Literal["exitCode", "output"], Condition] = {"exitCode": 0}
    request: Text | None = None
    from_: Pattern | None = Field(None, alias="from")
    namespace: str = "default"
    host: str = ""
    traffic: Text | None = None
    rate: Annotated[int, Field(ge=0)] = 10
    watch: Pattern | None = None
    during: "Actions" = []
    load: Json | None = None
    stop: str | None = None
    start: str | None = None
    step: Annotated[int, Field(ge=1, le=100)] | None = None

    where: dict[str, Condition] = {}
    first: bool = False
    by: Annotated[str, Field(pattern=r"^[a-z0-9-]{1,40}$")] = "lab"
    as_: Annotated[str, Field(pattern=r"^[!-~]{0,300}$")] = Field("", alias="as")
    stand_in: bool = Field(False, alias="standIn")
    why: Annotated[str, Field(max_length=300)] = ""
    refused: Annotated[int, Field(ge=400, le=499)] | None = None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.patch and not self.with_:
            raise ValueError("patch needs `with`: the fields to change")
        if self.bind and not self.to:
            raise ValueError("bind needs `to`: a node's name")
        if self.exec and not self.command:
            raise ValueError("exec needs `command`: a line for the shell, or a list of words")
        return self


Actions = Annotated[list[Action], Field(max_length=50)]


# One route, or several by name. lab_file.py leaves these two tags out of a mistake's path.
Routes = Annotated[
    Annotated[Actions, Tag("[one]")]
    | Annotated[
        dict[Text, Annotated[Actions, Field(min_length=1)]], Field(max_length=12), Tag("[named]")
    ],
    Discriminator(lambda given: "[named]" if isinstance(given, dict) else "[one]"),
]


class Query(Part):
    """Picks objects as they are now, or things that have happened since the lab began."""

    forms = {"objects": ("where",), **dict.fromkeys(_FIELDS, ("where", "after"))}

    objects: Pattern | None = None
    writes: Pattern | None = None
    calls: Pattern | None = None
    # A pattern for the host.
    requests: Text | None = None
    where: dict[str, Condition] = {}
    after: "Query | None" = None

    @property
    def target(self) -> str | None:
        return self.objects or self.writes or self.calls

    @model_validator(mode="after")
    def _asks_what_the_log_has(self) -> Self:
        if self.after and self.after.objects:
            raise ValueError("`after` picks writes, calls or requests, not objects")
        for path in self.where if self.form in _FIELDS else ():
            if path.partition(".")[0] in _FIELDS[self.form]:
                continue
            if self.writes:
                raise ValueError(f"a write has no {path}; for a field that it set, use to.{path}")
            raise ValueError(f"{self.form} have no {path}, only {', '.join(_FIELDS[self.form])}")
        return self


class Check(Query):
    forms = {
        **{form: (*keys, "count", "show") for form, keys in Query.forms.items()},
        "try_": ("then",),
    }

    that: Text
    count: Annotated[Any, AfterValidator(_count)] = {"atLeast": 1}
    show: list[str] = []
    try_: Annotated[Actions, Field(min_length=1)] | None = Field(None, alias="try")
    then: "Annotated[list[Check], Field(max_length=50)]" = []

    @model_validator(mode="after")
    def _is_one_trial(self) -> Self:
        if any(check.try_ for check in self.then):
            raise ValueError("a `try` cannot be inside another")
        if self.try_ and all(action.stand_in for action in self.try_):
            raise ValueError("a `try` needs an action that is no `standIn`, such as a step")
        return self


Checks = Annotated[list[Check], Field(min_length=1, max_length=50)]


class Case(Part):
    """The cluster that a question describes, so that `lab test` can confirm its key."""

    setup: Actions
    checks: Checks


class Question(Part):
    """The file gives the right answer first. Students see the choices in another order."""

    forms = {"choose": (), "order": (), "match": ("others",), "number": ()}

    ask: Text
    # An attempt at a checkpoint gets one of the questions that share a topic.
    topic: Text | None = None
    choose: Choices | None = None
    order: Choices | None = None
    match: Annotated[dict[Text, Text], Field(min_length=2, max_length=12)] | None = None
    others: Annotated[list[Text], Field(max_length=12)] = []
    number: Annotated[float, Field(gt=-1e15, lt=1e15)] | None = None
    points: Annotated[int, Field(ge=1, le=100)] = 1
    explanation: str = ""
    case: Case | None = None

    @model_validator(mode="after")
    def _has_distinct_choices(self) -> Self:
        choices = self.choose or self.order or []
        if len(set(choices)) != len(choices):
            raise ValueError("two choices are the same")
        return self


class Task(Part):
    do: Text
    checks: Checks
    hints: list[Text] = []


class Lab(Part):
    """With tasks, a lab, whose questions are its predictions. Without, a checkpoint."""

    version: Literal[1]
    name: Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9-]{0,49}$")]
    title: Text
    part: Text = "Your own labs"
    intro: Text
    files: dict[Annotated[str, Field(pattern=r"^\w[\w.-]*$")], str] = {}
    setup: Actions = []
    questions: Annotated[list[Question], Field(max_length=50)] = []
    minutes: Annotated[int, Field(ge=1, le=600)] | None = None
    target: Annotated[int, Field(ge=1, le=100)] = 70
    tasks: Annotated[list[Task], Field(max_length=20)] = []
    explanation: str = ""
    evidence: Annotated[list[Check], Field(max_length=20)] = []
    solution: Actions = []
    wrong: Routes = []
    # `miniplane class hand-out` sets it, and leaves out those two.
    edition: Literal["student"] | None = None

    @property
    def wrong_routes(self) -> dict[str, list[Action]]:
        """The name is empty if the file gives only one."""
        return self.wrong if isinstance(self.wrong, dict) else {"": self.wrong}

    @model_validator(mode="after")
    def _is_a_lab_or_a_checkpoint(self) -> Self:
        if self.tasks and not (self.solution and self.wrong) and not self.edition:
            raise ValueError("a lab with tasks needs a `solution` and a `wrong` route")
        if not self.tasks and not self.questions:
            raise ValueError("a lab needs `tasks`, `questions`, or both")
        of_a_lab = {"setup", "files", "evidence", "solution", "wrong", "minutes"}
        idle = {"target"} if self.tasks else of_a_lab
        for key in sorted(idle & self.model_fields_set):
            raise ValueError(f"`{key}` has no effect {'with' if self.tasks else 'without'} `tasks`")
        if len({question.ask for question in self.questions}) != len(self.questions):
            raise ValueError("two questions ask the same")
        return self

    @model_validator(mode="after")
    def _is_worth_the_same_at_each_attempt(self) -> Self:
        points: dict[str, int] = {}
        for question in self.questions:
            if question.topic and self.tasks:
                raise ValueError("`topic` has no effect with `tasks`")
            if (
                points.setdefault(question.topic or question.ask, question.points)
                != question.points
            ):
                raise ValueError(f"the questions on {question.topic} must have the same points")
        return self
