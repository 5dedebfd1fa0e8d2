"""Puts the log of causes into words. `up`, `step`, `why` and `trace` all tell it this way."""

import json
import time
from collections.abc import Iterator
from enum import Enum
from typing import Any

from cli.output import Painted, Text, actor, bold, dim
from miniplane.blocking import BlockingClient
from miniplane.errors import ApiError, Unreachable
from miniplane.protocol import ROUTES, SCHEDULING_ANNOTATION, Json

_WHO_WIDTH = len("deployment-controller")
# Where a headline says what was done, for lines that go under it.
INDENT = _WHO_WIDTH + 9
_RETRY_DELAY = 0.1


class Break(Enum):
    """Why the story does not go on from where it was."""

    REWOUND = "the cluster was rewound or reset; every component starts from nothing"
    LOST = "the API server does not answer; waiting for it"


News = Iterator[Json | Break]


def follow(api: BlockingClient, after: int, **query: str | None) -> News:
    """Every write after that version, for ever, through rewinds and restarts."""
    lost = False
    while True:
        try:
            for line in api.lines(f"{ROUTES}/causes", {"watch": "true", "after": after, **query}):
                write, lost = json.loads(line), False
                after = write["version"]
                yield write
            latest_version(api)  # a server that has died ends the stream too
            lost = False
            yield Break.REWOUND
        except (Unreachable, ApiError, ValueError):
            if not lost:
                yield Break.LOST
            after, lost = 0, True  # a new API server counts from the start
            time.sleep(_RETRY_DELAY)


def latest_version(api: BlockingClient) -> int:
    lines = api.lines(f"{ROUTES}/causes", {"last": 1, "changes": "false"})
    return max((json.loads(line)["version"] for line in lines), default=0)


def headline(write: Json, *, with_reason: bool = True) -> list[Text]:
    """One line: when, who, what and why."""
    when, why = dim(f"{write['tick']:>4}s  "), reason(write) if with_reason else []
    return [when, who(write, _WHO_WIDTH), "  ", *what(write), *why]


def who(write: Json, width: int = 0) -> Painted:
    name = write["actor"]
    if write["user"]:
        return actor(name, f"you ({name})".ljust(width), user=True)
    return actor(name, ((name == "controllers" and write["loop"]) or name).ljust(width))


def what(write: Json) -> list[Text]:
    return [f"{verb(write):<8} ", bold(subject(write))]


def reason(write: Json) -> list[Text]:
    return [dim(": "), write["why"]] if write["why"] else []


def verb(write: Json) -> str:
    if write["verb"] == "delete":
        return "deleted" if write["removed"] or write["user"] else "deleting"
    special = {"binding": "bound", "scale": "scaled", "status": "reported"}
    return special.get(write["subresource"]) or f"{write['verb']}d"


def subject(write: Json) -> str:
    elsewhere = write["namespace"] not in ("", "default", None)
    return f"{write['kind'].lower()}/{write['name']}" + f" -n {write['namespace']}" * elsewhere


def changes(write: Json) -> list[list[Text]]:
    """A line for each field that changed. Annotations that only hold copies are left out."""
    return [
        [dim(f"{each['path']}: {_brief(each.get('from'))} -> "), _brief(each.get("to"))]
        for each in write.get("changes") or []
        if "last-applied-configuration" not in each["path"]
        and SCHEDULING_ANNOTATION not in each["path"]
    ]


def _brief(value: Any) -> str:
    if value is None:
        return "(none)"
    text = value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 60 else f"{text[:57]}..."
