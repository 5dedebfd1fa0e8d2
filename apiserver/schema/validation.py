"""The third walk over a submitted object. It checks each value's type and constraints."""

import json
from collections.abc import Hashable
from typing import Any

from apiserver.json_paths import is_same
from apiserver.schema.constraints import check_constraints
from apiserver.schema.tree import INT_OR_STRING, Schema, field_path
from apiserver.validation.problems import Problem, Problems, duplicate, invalid, shown

_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    "object": ((dict,), "a map"),
    "array": ((list,), "a list"),
    "string": ((str,), "text"),
    "integer": ((int,), "a whole number"),
    "number": ((int, float), "a number"),
    "boolean": ((bool,), "true or false"),
    INT_OR_STRING: ((int, str), "a whole number or text"),
}
_ABSENT = object()


def validate(schema: Schema, value: Any, old: Any = _ABSENT, path: str = "") -> Problems:
    """An unchanged value passes, so an object stays editable if its Schema gets stricter."""
    if (type(value) is type(old) and is_same(value, old)) or (value is None and schema.nullable):
        return
    if schema.type and type(value) not in _TYPES[schema.type][0]:
        yield _wrong_type(path, schema.type, value)
        return
    if schema.constraints:
        yield from check_constraints(schema.constraints, value, path)
        yield from _check_alternatives(schema, value, path)
    if isinstance(value, dict):
        before = old if isinstance(old, dict) else {}
        for key, item in value.items():
            if type(item) is str and key in schema.plain_texts:
                continue
            if child := schema.child(key):
                yield from validate(child, item, before.get(key, _ABSENT), field_path(path, key))
    elif isinstance(value, list) and schema.items:
        keyed = old if isinstance(old, list) and schema.merging.keys else []
        before_by_key = {identity(schema, item): item for item in keyed}
        for index, item in enumerate(value):
            was = before_by_key.get(identity(schema, item), _ABSENT) if keyed else _ABSENT
            yield from validate(schema.items, item, was, f"{path}[{index}]")
        if schema.constraints.get("uniqueItems"):
            yield from _check_unique(schema, value, path)


def identity(schema: Schema, item: Any) -> Hashable:
    """What tells an item of this list from the others: its keys, or else its whole value."""
    return json.dumps(_keys_of(schema, item), sort_keys=True)


def _keys_of(schema: Schema, item: Any) -> Any:
    keys = schema.merging.keys
    return {key: item.get(key) for key in keys} if keys and isinstance(item, dict) else item


def _wrong_type(path: str, type_: str, value: object) -> Problem:
    message = f"must be {_TYPES[type_][1]}, not {shown(value)}"
    if type_ == "string" and isinstance(value, int | float):
        message += "; put it in quotes"
    return Problem(path, message, "FieldValueTypeInvalid")


def _check_unique(schema: Schema, items: list[Any], path: str) -> Problems:
    seen = set()
    for index, item in enumerate(items):
        if identity(schema, item) in seen:
            yield duplicate(f"{path}[{index}]", _keys_of(schema, item))
        seen.add(identity(schema, item))


def _check_alternatives(schema: Schema, value: Any, path: str) -> Problems:
    def passing(keyword: str) -> int:
        return sum(not any(validate(each, value)) for each in schema.constraints[keyword])

    for each in schema.constraints.get("allOf", ()):
        yield from validate(each, value, path=path)
    if "anyOf" in schema.constraints and not passing("anyOf"):
        yield invalid(path, value, "must validate at least one schema (anyOf)")
    if "oneOf" in schema.constraints and passing("oneOf") != 1:
        yield invalid(path, value, "must validate one and only one schema (oneOf)")
    if "not" in schema.constraints and passing("not"):
        yield invalid(path, value, "must not validate the schema (not)")
