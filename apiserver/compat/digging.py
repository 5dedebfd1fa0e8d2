"""Reads stored JSON warily: anyone may write a status, and a Table must still print."""

from typing import TypeVar

from miniplane.protocol import Json
from miniplane.timestamps import parse_time

T = TypeVar("T")


def dig(value: object, path: str, default: T) -> T:
    """What is at a dotted path, or the default if nothing of the default's type is there."""
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value if type(value) is type(default) else default


def dig_map(value: object, path: str) -> Json:
    return dig(value, path, Json())


def dig_objects(value: object, path: str) -> list[Json]:
    return [each for each in dig(value, path, list[object]()) if isinstance(each, dict)]


def dig_time(value: object, path: str) -> int | None:
    text = dig(value, path, "")
    try:
        return parse_time(text) if text else None
    except ValueError:
        return None
