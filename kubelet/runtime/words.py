"""Turns a word as it was typed into what a command is given: quotes, $NAME, $(date), $((i+1))."""

import re
from collections.abc import Callable, Mapping

from kubelet.runtime.syntax import SUBSTITUTION

LONGEST_WORD = 8193
_DOLLAR = rf"{SUBSTITUTION}|\$\{{[^}}]*+\}}?|\$[A-Za-z_]\w*+|\$[\d?$#@*!-]"
_UNQUOTED = re.compile(rf"""'[^']*+'|"(?:\\.|{SUBSTITUTION}|[^"\\])*+"|\\.|{_DOLLAR}|.""", re.S)
_QUOTED = re.compile(rf"""\\[$`"\\\n]|{_DOLLAR}|.""", re.S)
_NAME = r"[A-Za-z_]\w*"
_TERM = rf"\s*(\d{{1,15}}|\$?{_NAME})\s*"


class NotSimulated(Exception):
    """Names the first thing in a command that is not recognised."""


def expand(word: str, variables: Mapping[str, str], capture: Callable[[str], str]) -> list[str]:
    """Unquoted, a value with spaces in it becomes several words. `capture` serves $(...)."""
    fields: list[str | None] = [None]
    size = 0

    def add(text: str) -> None:
        nonlocal size
        size += len(text)
        if size > LONGEST_WORD:
            raise NotSimulated("a word this long")
        fields[-1] = (fields[-1] or "") + text

    for piece in _UNQUOTED.findall(word):
        if piece in "*?{":  # file names, or a list in braces
            raise NotSimulated(word)
        if len(piece) == 1:
            add(piece)
        elif piece[0] == "'":
            add(piece[1:-1])
        elif piece[0] == '"':
            add("")
            for part in _QUOTED.findall(piece[1:-1]):
                add(part if len(part) == 1 else _value(part, variables, capture))
        elif piece[0] == "\\":
            add(_value(piece, variables, capture))
        else:
            for index, part in enumerate(re.split(r"\s+", _value(piece, variables, capture))):
                fields += [None] if index else []
                if part:
                    add(part)
    return [each for each in fields if each is not None]


def _value(piece: str, variables: Mapping[str, str], capture: Callable[[str], str]) -> str:
    if piece[0] == "\\":
        return piece[1:].replace("\n", "")
    if piece.startswith("$(("):
        return _sum(piece[3:-2], variables)
    if piece.startswith(("$(", "`")):
        return capture(piece.removeprefix("$")[1:-1])
    if named := re.fullmatch(rf"\$({_NAME})|\$\{{({_NAME})(?::-([^$`'\"]*))?\}}", piece):
        return variables.get(named[1] or named[2]) or named[3] or ""
    raise NotSimulated(piece)


def _sum(expression: str, variables: Mapping[str, str]) -> str:
    total = 0
    for term in re.split(r"(?=[+-])", expression):
        parts = re.fullmatch(rf"([+-]?){_TERM}", term.strip())
        value = parts and (variables.get(parts[2].lstrip("$"), "0") or "0")
        value = parts[2] if parts and parts[2][0].isdigit() else value
        if not parts or not value or not is_number(value):
            raise NotSimulated(f"$(({expression}))")
        total += -int(value) if parts[1] == "-" else int(value)
    return str(total)


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"-?[0-9]{1,15}", text))
