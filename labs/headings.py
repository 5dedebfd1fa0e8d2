"""Turns the paths of a check's table into headings that a student can read."""

import re

_NAMES = {
    "tick": "second",
    "actor": "who",
    "told": "sent to",
    "nodeName": "node",
    "targetRef.name": "pod",
    "log.text": "log",
    "ownerReferences.name": "owner",
}
# Under these, the last step alone would not say what the value is.
_PARENTS = {"requests": "request", "limits": "limit", "labels": "label"}
_SIDES = {"from": "before", "to": "after"}


def headings(paths: list[str]) -> list[str]:
    """They are short, and no two are the same: CPU LIMIT, REPLICAS BEFORE, REPLICAS AFTER."""
    found = [_short(path, paths) for path in paths]
    steps = [path.split(".") for path in paths]
    for depth in range(2, max(map(len, steps), default=0) + 1):
        found = [
            f"{_spaced(own[-depth])} {text}"
            if found.count(text) > 1 and len(own) >= depth
            else text
            for text, own in zip(found, steps, strict=True)
        ]
    return [text.upper() for text in found]


def _short(path: str, paths: list[str]) -> str:
    *steps, last = path.split(".")
    parent = steps[-1] if steps else ""
    name = _NAMES.get(f"{parent}.{last}") or _NAMES.get(last) or _spaced(last)
    words = [name, _PARENTS.get(parent, "")]
    if steps[-2:-1] == ["conditions"] and last == "status":
        words = [_spaced(steps[-1])]
    side, _, field = path.partition(".")
    if field and side in _SIDES and (side == "from" or f"from.{field}" in paths):
        words.append(_SIDES[side])
    return " ".join(filter(None, words)).lower()


def _spaced(step: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", step).lower()
