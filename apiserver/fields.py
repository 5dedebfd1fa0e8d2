"""Holds each field of a submitted object to its class: simulated, inert or refused.

The classes are declared on the models; see miniplane/models/base.py.
"""

from copy import copy
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from typing import Any, get_args

from apiserver.errors import Problem, not_allowed, shown, warning
from miniplane.models.base import ALWAYS_SENT, Model, Quantity, Shape, Unsimulated
from miniplane.protocol import Json
from miniplane.quantity import canonical

_TYPE_NAMES: dict[Any, str] = {
    str: "text",
    int: "a whole number",
    bool: "true or false",
    int | str: "a whole number or text",
    list: "a list",
    dict: "a map",
}
_SUGGESTIONS = 20


@dataclass
class Findings:
    unreadable: list[Problem] = field(default_factory=list)
    refused: list[Problem] = field(default_factory=list)
    # Each with its value, so that an update warns only of what it changes.
    inert: dict[Problem, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class _Layout:
    # Each simulated field by its name on the wire, with the model inside it, if any.
    inner: dict[str, type[Model] | None]
    # What the API server fills in when a field is absent.
    defaults: Json


@cache
def _layout(model: type[Model]) -> _Layout:
    inner: dict[str, Any] = {}
    defaults: Json = {}
    for name, info in model.model_fields.items():
        key = info.alias or name
        candidates = (info.annotation, *get_args(info.annotation))
        inner[key] = next((c for c in candidates if Model in getattr(c, "__mro__", ())), None)
        if inner[key] and info.default_factory is inner[key]:
            defaults[key] = {}
        elif not info.default_factory and (info.default or ALWAYS_SENT in info.metadata):
            defaults[key] = info.default
    defaults |= {key: each.default for key, each in model.unsimulated.items() if each.filled}
    return _Layout(inner, defaults)


def sift(model: type[Model], value: Any, found: Findings, *, strict: bool, path: str = "") -> Any:
    """A copy without its nulls. What is unknown, refused or inert is noted in `found`."""
    if isinstance(value, list):
        return [
            sift(model, item, found, strict=strict, path=f"{path}[{index}]")
            for index, item in enumerate(value)
        ]
    if not isinstance(value, dict):
        return value  # pydantic will say what is wrong with it
    layout, kept = _layout(model), {}
    for key, item in value.items():
        if item is None or (item == "" and layout.defaults.get(key)):
            continue
        where = f"{path}.{key}" if path else key
        if key in layout.inner:
            inner = layout.inner[key]
            kept[key] = sift(inner, item, found, strict=strict, path=where) if inner else item
        elif key in model.unsimulated:
            if item not in ("", []):
                kept[key] = _unsimulated(model.unsimulated[key], item, found, where)
        elif strict:  # otherwise it is dropped, as a real API server drops it
            _unknown(where, key, [*layout.inner, *model.unsimulated], found)
    return kept


def fill_defaults(model: type[Model], obj: Json) -> None:
    layout = _layout(model)
    for key, default in layout.defaults.items():
        if key not in obj:
            obj[key] = copy(default)
    for key, value in obj.items():
        if inner := layout.inner.get(key):
            for item in value if isinstance(value, list) else (value,):
                fill_defaults(inner, item)


def wrong_type(where: str, expected: Any, value: object) -> Problem:
    message = f"must be {_TYPE_NAMES[expected]}, not {shown(value)}"
    if expected is str and isinstance(value, int | float):
        message += "; put it in quotes"
    return Problem(where, message, "FieldValueTypeInvalid")


def _unsimulated(declared: Unsimulated, value: Any, found: Findings, where: str) -> Any:
    if value == declared.default and type(value) is type(declared.default):
        return value
    if declared.treatment == "refused":
        found.refused.append(not_allowed(where, f"a real field, but not simulated. {declared.doc}"))
    elif declared.treatment == "inert":
        found.inert[warning(where, f"has no effect here. {declared.doc}")] = value
    return _shaped(declared.shape, value, found, where)


def _shaped(shape: Shape, value: Any, found: Findings, where: str) -> Any:
    """Even an inert field must have its real shape, or real clients could not read it back."""
    if shape is Any:
        return value
    if shape is Quantity:
        try:
            return canonical(str(value))
        except ValueError as error:
            found.unreadable.append(Problem(where, str(error)))
            return value
    expected = type(shape) if isinstance(shape, list | dict) else shape
    if type(value) not in (get_args(expected) or (expected,)):
        found.unreadable.append(wrong_type(where, expected, value))
    elif type(value) is int and abs(value) >= 2**31:
        found.unreadable.append(Problem(where, f"{shown(value)} is too large"))
    elif isinstance(shape, list):
        return [_shaped(shape[0], item, found, f"{where}[{i}]") for i, item in enumerate(value)]
    elif isinstance(shape, dict):
        for key in value.keys() - shape.keys() if str not in shape else ():
            _unknown(f"{where}.{key}", key, list(shape), found)
        return {
            key: _shaped(shape.get(key, shape.get(str, Any)), item, found, f"{where}.{key}")
            for key, item in value.items()
            if item is not None
        }
    return value


def _unknown(where: str, key: str, known: list[str], found: Findings) -> None:
    if len(found.unreadable) < _SUGGESTIONS:
        by_lower_case = {name.lower(): name for name in known}
        nearest = get_close_matches(key[:100].lower(), by_lower_case, n=1)
        hint = f'; did you mean "{by_lower_case[nearest[0]]}"?' if nearest else ""
        found.unreadable.append(Problem(where[:300], f"unknown field {shown(where)}{hint}"))
