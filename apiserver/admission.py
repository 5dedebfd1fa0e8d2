"""Turns a request's body into an object fit to store: parse, validate, default."""

from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from apiserver import errors
from apiserver.errors import Problem
from apiserver.fields import Findings, fill_defaults, sift, wrong_type
from apiserver.kinds import EVENTS, NODES, Kind
from apiserver.rules.common import check_metadata
from miniplane.models import Model
from miniplane.protocol import Json

M = TypeVar("M", bound=Model)

_EXPECTED = {
    "string_type": str,
    "int_type": int,
    "bool_type": bool,
    "list_type": list,
    "dict_type": dict,
    "model_type": dict,
}


@dataclass(frozen=True)
class Admitted:
    obj: Json
    warnings: list[str]


def admit(kind: Kind, body: Json, *, strict: bool, old: Json | None = None) -> Admitted:
    """The desired state in a body, with its defaults. Raises ApiError if it may not be stored."""
    # A pasted status is harmless: it is ignored, but for a new Node's.
    wanted = _parts(kind, body, leave="status")
    found = Findings()
    wanted = sift(kind.model, wanted, found, strict=strict and kind is not EVENTS)
    if kind is NODES and old is None and body.get("status"):
        wanted |= sift(kind.model, {"status": body["status"]}, found, strict=False)
    parsed = parse(kind.model, wanted, kind.kind, found)
    problems = [*found.refused, *check_metadata(parsed.metadata, kind.name_syntax)]
    problems += kind.check(parsed)
    obj = _filled(kind, parsed)
    kind.default(obj)
    if old:
        problems += kind.check_update(old, obj)
    if faults := [problem for problem in problems if problem.reason != "Warning"]:
        raise errors.unprocessable(kind, parsed.name, faults)
    if not strict:
        return Admitted(obj, [])
    known = Findings()
    if old and found.inert:
        sift(kind.model, old, known, strict=False)
    problems += [each for each, value in found.inert.items() if known.inert.get(each) != value]
    return Admitted(obj, list(map(str, problems)))


def admit_status(kind: Kind, body: Json) -> Json:
    """The status and metadata in a body. Its spec is not even read."""
    found = Findings()
    parts = {key: body[key] for key in ("metadata", "status") if key in body}
    parsed = parse(kind.model, sift(kind.model, parts, found, strict=False), kind.kind, found)
    problems = list(check_metadata(parsed.metadata, kind.name_syntax))
    obj = _filled(kind, parsed)
    problems += kind.check_status(obj["status"])
    if kind is NODES:
        problems += kind.check(parsed)
        kind.default(obj)
    if problems:
        raise errors.unprocessable(kind, parsed.name, problems)
    return obj


def read(model: type[M], body: Any, what: str, *, strict: bool = False) -> M:
    """A body that is no stored object: a Scale, a Binding, a command's arguments."""
    found = Findings()
    return parse(model, sift(model, body, found, strict=strict), what, found)


def parse(model: type[M], sifted: Any, what: str, found: Findings) -> M:
    try:
        parsed = model.model_validate(sifted)
    except ValidationError as error:
        problems = [_problem(each) for each in error.errors(include_url=False)[:50]]
        raise errors.unreadable(what, found.unreadable + problems) from None
    if found.unreadable:
        raise errors.unreadable(what, found.unreadable)
    return parsed


def _parts(kind: Kind, body: Json, leave: str) -> Json:
    for key, expected in (("kind", kind.kind), ("apiVersion", kind.api_version)):
        if (body.get(key) or expected) != expected:
            problem = Problem(key, f"must be {expected} here, not {errors.shown(body[key])}")
            raise errors.unreadable(kind.kind, [problem])
    return {key: value for key, value in body.items() if key not in ("kind", "apiVersion", leave)}


def _filled(kind: Kind, parsed: Model) -> Json:
    obj = parsed.to_wire()
    fill_defaults(kind.model, obj)
    obj["metadata"].pop("managedFields", None)
    return obj


def _problem(error: ErrorDetails) -> Problem:
    # pydantic adds the branch of a union to the path, as in `maxSurge.str`.
    steps = [step for step in error["loc"] if step not in ("str", "constrained-int")]
    where = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)[1:]
    if error["type"] in _EXPECTED:
        return wrong_type(where, _EXPECTED[error["type"]], error["input"])
    return Problem(where, error["msg"].removeprefix("Value error, "))
