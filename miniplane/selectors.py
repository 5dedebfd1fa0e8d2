"""Label and field selectors: `app=web,tier in (a,b),!canary` and `spec.nodeName=worker-01`."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

_NAME = r"[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_KEY = rf"(?:[-a-z0-9.]{{1,253}}/)?{_NAME}"
_VALUE = rf"\s*(?:{_NAME}\s*)?"
_TERM = re.compile(
    rf"\s*(?:!\s*(?P<absent>{_KEY})|(?P<key>{_KEY})(?:"
    rf"\s*(?P<sign>==|!=|=|<|>)(?P<value>{_VALUE})"
    rf"|\s+(?P<word>in|notin)\s*\((?P<values>{_VALUE}(?:,{_VALUE})*)\)"
    r")?)\s*(?:,(?!\s*\Z)|\Z)"
)
_OPERATORS = {
    "=": "In",
    "==": "In",
    "in": "In",
    "!=": "NotIn",
    "notin": "NotIn",
    "<": "Lt",
    ">": "Gt",
}
MAX_LENGTH = 2048


class Requirement(NamedTuple):
    key: str
    operator: str
    values: tuple[str, ...] = ()

    def matches(self, labels: Mapping[str, str]) -> bool:
        value = labels.get(self.key)
        match self.operator:
            case "In":
                return value in self.values
            case "NotIn":
                return value not in self.values
            case "Exists":
                return value is not None
            case "DoesNotExist":
                return value is None
        try:
            actual, bound = int(value or ""), int(self.values[0])
        except (ValueError, IndexError):
            return False
        return actual > bound if self.operator == "Gt" else actual < bound

    def __str__(self) -> str:
        key, operator, values = self
        if operator in ("Exists", "DoesNotExist"):
            return key if operator == "Exists" else f"!{key}"
        if operator in ("Gt", "Lt"):
            return f"{key}{'>' if operator == 'Gt' else '<'}{''.join(values)}"
        if len(values) == 1:
            return f"{key}{'=' if operator == 'In' else '!='}{values[0]}"
        return f"{key} {operator.lower()} ({','.join(sorted(values))})"


def matches(requirements: Iterable[Requirement], labels: Mapping[str, str]) -> bool:
    return all(requirement.matches(labels) for requirement in requirements)


def parse_labels(text: str) -> list[Requirement]:
    """Raises ValueError if the text is not a label selector. An empty one matches everything."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"a selector may be {MAX_LENGTH} characters long at most")
    text = " ".join(text.split())
    requirements, position = [], 0
    while position < len(text):
        term = _TERM.match(text, position)
        if not term or (term["sign"] in ("<", ">") and not term["value"].strip().isdigit()):
            raise ValueError(f"{text!r} is not a label selector such as app=web,tier in (a,b)")
        requirements.append(_requirement(term))
        position = term.end()
    return requirements


def _requirement(term: re.Match[str]) -> Requirement:
    if term["absent"]:
        return Requirement(term["absent"], "DoesNotExist")
    if operator := term["sign"] or term["word"]:
        values = (term["value"] or term["values"] or "").split(",")
        return Requirement(term["key"], _OPERATORS[operator], tuple(v.strip() for v in values))
    return Requirement(term["key"], "Exists")


def parse_fields(text: str) -> list[Requirement]:
    """Raises ValueError if the text is not a field selector."""
    requirements = []
    for term in filter(None, text.split(",")):
        parts = re.fullmatch(r"([^=!]+)(==|!=|=)([^=]*)", term)
        if not parts:
            raise ValueError(f"{text!r} is not a field selector such as status.phase=Running")
        requirements.append(Requirement(parts[1].strip(), _OPERATORS[parts[2]], (parts[3],)))
    return requirements
