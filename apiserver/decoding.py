"""Turns a request's body into an object, by walking its kind's Schema, and validates the result."""

from itertools import islice
from typing import Any, TypeVar

from pydantic import ValidationError

from apiserver import errors
from apiserver.auth.access import is_built_in_component
from apiserver.http.wire import check_size
from apiserver.kind import Kind
from apiserver.request import API_SERVER, Request
from apiserver.schema import validation
from apiserver.schema.defaults import fill_defaults
from apiserver.schema.from_model import schema_of
from apiserver.schema.pruning import Findings, UnknownField, prune
from apiserver.validation.metadata import check_metadata
from apiserver.validation.problems import Problem, shown
from miniplane.models import Model
from miniplane.protocol import Json

M = TypeVar("M", bound=Model)


def decode(request: Request, body: Json, old: Json | None = None) -> Json:
    """The desired state in a body, with its defaults. Raises ApiError if it cannot be read."""
    kind = request.kind
    if "status" in kind.subresources and (old or not kind.created_with_status):
        body = {key: value for key, value in body.items() if key != "status"}
        body |= {"status": old["status"]} if old and "status" in old else {}
    obj, found = read_fields(request, body)
    check_schema(request, old, obj, found)
    kind.default(obj)
    return obj


def read_fields(request: Request, body: Json) -> tuple[Json, Findings]:
    """Prune a body, and fill in its defaults. Pass the result to `check_schema` before using it."""
    kind, found = request.kind, Findings()
    names = {"apiVersion": kind.api_version, "kind": kind.kind}
    for key, expected in names.items():
        if (body.get(key) or expected) != expected:
            problem = Problem(key, f"must be {expected} here, not {shown(body[key])}")
            raise errors.unreadable(kind.kind, [problem], kind.version)
    obj = prune(kind.schema, {**names, **body, **names}, found)
    fill_defaults(kind.schema, obj)
    if kind.is_custom:  # its defaults can be of any size
        check_size(obj)
    return obj, found


def check_schema(request: Request, old: Json | None, new: Json, found: Findings) -> None:
    """Refuse what has the wrong form, and warn about what has no effect."""
    kind, unknown = request.kind, _unknown_fields(request, found.unknown)
    broken = list(islice(validation.validate(kind.schema, new, old), errors.MOST_PROBLEMS))
    # Kubernetes reads a built-in kind into a Go struct, so it cannot even read a wrong type.
    is_mistyped = any(not kind.is_custom or _is_mistyped_metadata(each) for each in broken)
    if unknown or found.unreadable or is_mistyped:
        raise errors.unreadable(kind.kind, unknown + found.unreadable + broken, kind.version)
    if invalid := found.refused + broken:
        raise errors.unprocessable(kind, new["metadata"].get("name", ""), invalid)
    if found.inert and not is_built_in_component(request.cause.actor):
        known = Findings()
        prune(kind.schema, old, known)
        changed = [each for each, value in found.inert.items() if known.inert.get(each) != value]
        request.warnings.extend(map(str, changed))


def _is_mistyped_metadata(problem: Problem) -> bool:
    """The metadata of a custom object is read into a Go struct too."""
    return (
        problem.field.partition(".")[0] == "metadata" and problem.reason == "FieldValueTypeInvalid"
    )


def _unknown_fields(request: Request, unknown: list[UnknownField]) -> list[Problem]:
    """The unknown fields that refuse the write. The others have been pruned."""
    kind = request.kind
    if not unknown or not kind.refuses_unknown_fields or is_built_in_component(request.cause.actor):
        return []
    if not kind.is_custom:  # real components report more in a status than our models have
        unknown = [each for each in unknown if not each.path.startswith("status.")]
        unknown = [] if request.subresource == "status" else unknown
    problems = [each.problem() for each in unknown[: errors.MOST_PROBLEMS]]
    # Operators rely on pruning, so for a custom resource the caller chooses, as on Kubernetes.
    policy = request.query.get("fieldValidation", "Warn") if kind.is_custom else "Strict"
    if policy == "Warn":
        request.warnings.extend(map(str, problems))
    return problems if policy == "Strict" else []


def validate(request: Request, old: Json | None, new: Json) -> None:
    """Apply the rules that all kinds share, and the kind's own."""
    kind = request.kind
    parsed = _parse(kind.model, new, kind.kind)
    problems = [
        *check_metadata(parsed.metadata, kind.name_syntax, is_custom=kind.is_custom),
        *kind.validate(parsed),
        *(kind.validate_update(old, new) if old else ()),
    ]
    if request.cause.actor is API_SERVER:
        problems = [each for each in problems if not each.excused_if_saved]
    refuse_faults(kind, parsed.name, problems)
    if not is_built_in_component(request.cause.actor):
        request.warnings.extend(map(str, problems))


def refuse_faults(kind: Kind, name: str, problems: list[Problem]) -> None:
    if faults := [problem for problem in problems if problem.reason != "Warning"]:
        raise errors.unprocessable(kind, name, faults)


def read(model: type[M], body: Any, what: str, *, strict: bool = False) -> M:
    """Read a body that is not stored: a Scale, a Binding, or a command's arguments."""
    schema, found = schema_of(model), Findings()
    pruned = prune(schema, body, found)
    problems = [each.problem() for each in found.unknown[: errors.MOST_PROBLEMS] if strict]
    problems += found.unreadable
    problems += islice(validation.validate(schema, pruned), errors.MOST_PROBLEMS)
    if problems:
        raise errors.unreadable(what, problems)
    return _parse(model, pruned, what)


def _parse(model: type[M], obj: Any, what: str) -> M:
    try:
        return model.model_validate(obj)
    except ValidationError as error:  # a model can have rules that its Schema does not
        problems = [
            Problem(".".join(map(str, each["loc"])), each["msg"].removeprefix("Value error, "))
            for each in error.errors(include_url=False)
        ]
        raise errors.unreadable(what, problems) from None
