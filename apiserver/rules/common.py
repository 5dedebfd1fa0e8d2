"""Rules that many kinds share: names, labels, selectors and metadata."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

from apiserver.errors import Problem, duplicate, invalid, not_allowed, required, shown
from miniplane.models.meta import Expression, LabelSelector, ObjectMeta

T = TypeVar("T")
Problems = Iterator[Problem]

_STANDARD_FINALIZERS = ("kubernetes", "orphan", "foregroundDeletion")
_ANNOTATION_BYTES = 256 * 1024
_LABEL = r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
_SUBDOMAIN = rf"{_LABEL}(?:\.{_LABEL})*"
_WORD = r"[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_ENDS = "and must start and end with an alphanumeric character"


@dataclass(frozen=True)
class Syntax:
    pattern: str
    longest: int
    rule: str

    def check(self, field: str, text: str) -> Problems:
        if len(text) > self.longest:
            yield invalid(field, text, f"must be no more than {self.longest} characters")
        elif not re.fullmatch(self.pattern, text):
            yield invalid(field, text, self.rule) if text else required(field)


DNS_LABEL = Syntax(
    _LABEL, 63, f"must consist of lower case alphanumeric characters or '-', {_ENDS}"
)
DNS_SUBDOMAIN = Syntax(
    _SUBDOMAIN, 253, f"must consist of lower case alphanumeric characters, '-' or '.', {_ENDS}"
)
PATH_SEGMENT = Syntax(
    r"(?!\.\.?$)[^/%\x00-\x1f]+", 512, "may not be '.' or '..', or contain '/', '%' or controls"
)
_WORD_RULE = f"must be up to 63 alphanumeric characters, '-', '_' or '.', {_ENDS}"
QUALIFIED_NAME = Syntax(
    rf"(?:{_SUBDOMAIN}/)?{_WORD}", 317, f"after an optional prefix (example.com/), {_WORD_RULE}"
)
LABEL_VALUE = Syntax(rf"(?:{_WORD})?", 63, _WORD_RULE)
DATA_KEY = Syntax(
    r"(?!\.$|\.\.)[-._a-zA-Z0-9]+", 253, "must consist of alphanumeric characters, '-', '_' or '.'"
)


def each(field: str, items: Iterable[T]) -> Iterator[tuple[str, T]]:
    return ((f"{field}[{index}]", item) for index, item in enumerate(items))


def one_of(field: str, value: str, *allowed: str) -> Problems:
    """An empty string among the allowed values means that the field may be left out."""
    if value not in allowed:
        supported = ", ".join(shown(each) for each in allowed if each)
        message = f"Unsupported value: {shown(value)}: supported values: {supported}"
        yield Problem(field, message, "FieldValueNotSupported")


def not_negative(field: str, value: int | None) -> Problems:
    if value is not None and value < 0:
        yield invalid(field, value, "must be greater than or equal to 0")


def between(field: str, value: int, lowest: int, highest: int) -> Problems:
    if not lowest <= value <= highest:
        yield invalid(field, value, f"must be between {lowest} and {highest}, inclusive")


def unique(fields_and_values: Iterable[tuple[str, object]]) -> Problems:
    seen = set()
    for field, value in fields_and_values:
        if value in seen:
            yield duplicate(field, value)
        seen.add(value)


def check_labels(field: str, labels: Mapping[str, str]) -> Problems:
    for key, value in labels.items():
        yield from QUALIFIED_NAME.check(field, key)
        yield from LABEL_VALUE.check(field, value)


def check_labels_and_annotations(field: str, meta: ObjectMeta) -> Problems:
    yield from check_labels(f"{field}.labels", meta.labels)
    for key in meta.annotations:
        yield from QUALIFIED_NAME.check(f"{field}.annotations", key.lower())
    if sum(len(key) + len(value) for key, value in meta.annotations.items()) > _ANNOTATION_BYTES:
        message = f"Too long: may not be more than {_ANNOTATION_BYTES} bytes"
        yield Problem(f"{field}.annotations", message, "FieldValueTooLong")


def check_metadata(meta: ObjectMeta, name_syntax: Syntax) -> Problems:
    if meta.name:
        yield from name_syntax.check("metadata.name", meta.name)
    elif meta.generate_name:
        yield from name_syntax.check("metadata.generateName", meta.generate_name[:58] + "x")
    else:
        yield required("metadata.name", "name or generateName is required")
    yield from check_labels_and_annotations("metadata", meta)
    for owner in meta.owner_references:
        parts = {"apiVersion": owner.api_version, "kind": owner.kind}
        for part, value in {**parts, "name": owner.name, "uid": owner.uid}.items():
            if not value:
                yield invalid(f"metadata.ownerReferences.{part}", "", "must not be empty")
    controllers = [owner.name for owner in meta.owner_references if owner.controller]
    if len(controllers) > 1:
        rule = "Only one reference can have Controller set to true"
        yield invalid("metadata.ownerReferences", controllers, rule)
    for where, finalizer in each("metadata.finalizers", meta.finalizers):
        yield from QUALIFIED_NAME.check("metadata.finalizers", finalizer)
        if "/" not in finalizer and finalizer not in _STANDARD_FINALIZERS:
            yield invalid(where, finalizer, "must have a prefix, as in example.com/clean-up")
    if {"orphan", "foregroundDeletion"} <= set(meta.finalizers):
        rule = "finalizer orphan and foregroundDeletion cannot be both set"
        yield invalid("metadata.finalizers", meta.finalizers, rule)


def check_expression(field: str, expression: Expression, *numeric: str) -> Problems:
    operator, values = expression.operator, expression.values
    yield from QUALIFIED_NAME.check(f"{field}.key", expression.key)
    operators = ("In", "NotIn", "Exists", "DoesNotExist", *numeric)
    if operator not in operators:
        yield invalid(f"{field}.operator", operator, f"must be one of {', '.join(operators)}")
    elif operator in ("In", "NotIn") and not values:
        yield required(f"{field}.values", "must be specified when `operator` is 'In' or 'NotIn'")
    elif operator in ("Exists", "DoesNotExist") and values:
        yield not_allowed(f"{field}.values", f"may not be specified when `operator` is {operator}")
    elif operator in numeric and len(values) != 1:
        yield required(f"{field}.values", "must be a single value when `operator` is 'Lt' or 'Gt'")
    for where, value in each(f"{field}.values", values):
        yield from LABEL_VALUE.check(where, value)


def check_selector(field: str, selector: LabelSelector | None) -> Problems:
    if selector:
        yield from check_labels(f"{field}.matchLabels", selector.match_labels)
        for where, expression in each(f"{field}.matchExpressions", selector.match_expressions):
            yield from check_expression(where, expression)
