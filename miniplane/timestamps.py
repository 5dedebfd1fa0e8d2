"""Times are whole seconds since 1970 in code, and RFC 3339 text on the wire."""

from datetime import UTC, datetime
from functools import lru_cache

_LAST_SECOND = 253402300799  # of the year 9999


@lru_cache(maxsize=1024)
def parse_time(text: str) -> int:
    moment = datetime.fromisoformat(text)
    if moment.tzinfo is None or not 0 <= moment.timestamp() <= _LAST_SECOND:
        raise ValueError(f"{text!r} is not a time such as 2026-01-31T12:00:00Z")
    return int(moment.timestamp())


@lru_cache(maxsize=1024)
def format_time(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def format_micro_time(seconds: int) -> str:
    return format_time(seconds).replace("Z", ".000000Z")


def format_age(seconds: int) -> str:
    """A duration as kubectl prints it: 45s, 3m20s, 5h, 2d4h."""
    seconds = max(seconds, 0)
    minutes, hours, days = seconds // 60, seconds // 3600, seconds // 86400
    if minutes < 2:
        return f"{seconds}s"
    if hours < 3:
        return f"{minutes}m" + (f"{seconds % 60}s" if minutes < 10 and seconds % 60 else "")
    if days < 2:
        return f"{hours}h" + (f"{minutes % 60}m" if hours < 8 and minutes % 60 else "")
    return f"{days}d" + (f"{hours % 24}h" if days < 8 and hours % 24 else "")
