"""Reads the little of the shell's language that tutorials use: sequences, `while` and `for`."""

import re
from collections import deque
from functools import lru_cache
from typing import NamedTuple

LONGEST_SCRIPT = 8192
_DEEPEST = 4

SUBSTITUTION = r"\$\(\([^()]*+\)\)|\$\([^()]*+\)|`[^`]*+`"
_WORD = (
    rf"""(?:'[^']*+'|"(?:\\.|{SUBSTITUTION}|[^"\\])*+"|\\.|{SUBSTITUTION}|[^\s;&|<>()'"\\`])++"""
)
_TOKEN = re.compile(rf"(?:[ \t\r]|\\\n|#[^\n]*+)*+(&&|\|\||[\d&]?>[>&]?|{_WORD}|.|\Z)", re.DOTALL)
_REDIRECTION = re.compile(r"[\d&]?>[>&]?")
_SEPARATORS = (";", "\n", "&&", "||", "&")
_TERMINALS = ("/dev/stdout", "/dev/stderr", "/proc/1/fd/1", "/proc/1/fd/2")


class Statement(NamedTuple):
    # command, forever, for, or unknown. Nothing is read after an unknown one.
    kind: str
    # As they were typed, quotes and all.
    words: tuple[str, ...] = ()
    body: tuple["Statement", ...] = ()
    # The separators before and after it.
    before: str = ";"
    after: str = ";"
    # Its output goes to a file, and so is lost.
    silent: bool = False


@lru_cache(maxsize=128)
def parse(script: str) -> tuple[Statement, ...]:
    if len(script) > LONGEST_SCRIPT:
        return (Statement("unknown", (f"a script of over {LONGEST_SCRIPT} characters",)),)
    return _sequence(deque(filter(None, _TOKEN.findall(script))), 0)


def _sequence(tokens: deque[str], depth: int) -> tuple[Statement, ...]:
    statements: list[Statement] = []
    before = ";"
    while tokens and not (depth and tokens[0] == "done"):
        if tokens[0] == "\n":
            tokens.popleft()
            continue
        statement = _loop(tokens, depth) if tokens[0] in ("while", "for") else _command(tokens)
        after = tokens.popleft() if tokens else ";"
        if statement.kind == "unknown" or after not in _SEPARATORS:
            tokens.clear()
            return (*statements, _unknown(statement.words[0] if after in _SEPARATORS else after))
        statements.append(statement._replace(before=before, after=after))
        before = after
    return tuple(statements)


def _command(tokens: deque[str]) -> Statement:
    words, silent = [], False
    while tokens and tokens[0] not in _SEPARATORS:
        token = tokens.popleft()
        if token in "|<()'\"\\`" or token.isspace():
            tokens.clear()
            return _unknown(token)
        if not _REDIRECTION.fullmatch(token):
            words.append(token)
        elif not tokens or tokens[0] in _SEPARATORS:
            return _unknown(token)
        elif tokens.popleft() not in _TERMINALS and token[0] != "2" and token[-1] != "&":
            silent = True
    if not words and not silent:
        return _unknown(tokens[0] if tokens else ">")
    return Statement("command", tuple(words), silent=silent)


def _loop(tokens: deque[str], depth: int) -> Statement:
    keyword, head = tokens.popleft(), _command(tokens)
    while tokens and tokens[0] in (";", "\n"):
        tokens.popleft()
    endless = " ".join(head.words) in ("true", ":", "/bin/true", "[ 1 ]", "[ true ]")
    counted = head.words[1:2] == ("in",)
    known = head.kind == "command" and (endless if keyword == "while" else counted)
    if not known or depth >= _DEEPEST or not tokens or tokens.popleft() != "do":
        tokens.clear()
        return _unknown(f"{keyword} {' '.join(head.words[:1])}")
    body = _sequence(tokens, depth + 1)
    if not body or (body[-1].kind != "unknown" and not tokens):
        tokens.clear()
        return _unknown(f"{keyword} without done")
    if tokens:
        tokens.popleft()
    return Statement("forever" if keyword == "while" else "for", head.words, body)


def _unknown(what: str) -> Statement:
    return Statement("unknown", (what,))
