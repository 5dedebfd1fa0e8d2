"""The first walk over a submitted object. It keeps only what the Schema names."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, NamedTuple

from apiserver.schema.tree import Schema, field_path
from apiserver.validation.problems import Problem, not_allowed, shown, warning


class UnknownField(NamedTuple):
    path: str
    key: str
    parent: Schema

    def problem(self) -> Problem:
        by_lower_case = {name.lower(): name for name in self.parent.properties}
        nearest = get_close_matches(self.key[:100].lower(), by_lower_case, n=1)
        hint = f'; did you mean "{by_lower_case[nearest[0]]}"?' if nearest else ""
        return Problem(self.path[:300], f"unknown field {shown(self.path)}{hint}")


@dataclass
class Findings:
    """What pruning noticed. The caller decides which of these refuse the write."""

    unknown: list[UnknownField] = field(default_factory=list)
    unreadable: list[Problem] = field(default_factory=list)
    refused: list[Problem] = field(default_factory=list)
    # Each warning has its field's value, so that an update warns only about what it changes.
    inert: dict[Problem, Any] = field(default_factory=dict)


def prune(schema: Schema, value: Any, found: Findings, path: str = "") -> Any:
    """A copy in canonical form, without nulls and without unknown fields."""
    value = schema.null_means if value is None else value
    for rule in schema.unchecked:
        found.inert[warning(path or "the object", f"{rule} is not checked here")] = value
    if schema.canonical:
        try:
            return schema.canonical(value)
        except ValueError as error:
            found.unreadable.append(Problem(path, str(error)))
            return ""
    if isinstance(value, list) and schema.items:
        return [prune(schema.items, item, found, f"{path}[{i}]") for i, item in enumerate(value)]
    if not isinstance(value, dict) or not _describes_a_map(schema):
        return value  # if it has the wrong type, validation will say so
    kept = {}
    for key, item in value.items():
        if item and key in schema.plain_texts:
            kept[key] = item
        elif (child := schema.child(key)) is None:
            if schema.preserves_unknown:
                kept[key] = item
            elif item is not None:
                found.unknown.append(UnknownField(field_path(path, key), key, schema))
        elif item or not _means_absent(child, item):
            where = field_path(path, key)
            if child.treatment != "simulated":
                _note_treatment(child, item, found, where)
            kept[key] = prune(child, item, found, where)
    return kept


def _describes_a_map(schema: Schema) -> bool:
    return bool(schema.type == "object" or schema.properties or schema.values)


def _means_absent(schema: Schema, empty: Any) -> bool:
    if empty is None:
        return not schema.nullable and schema.null_means is None
    return type(empty) in schema.omitted_if_empty


def _note_treatment(schema: Schema, value: Any, found: Findings, path: str) -> None:
    if value == schema.harmless and type(value) is type(schema.harmless):
        return
    if schema.treatment == "refused":
        rule = f"a real field, but not simulated. {schema.description}"
        found.refused.append(not_allowed(path, rule))
    elif schema.treatment == "inert":
        found.inert[warning(path, f"has no effect here. {schema.description}")] = value
