"""Waits for the processes that `up` has started."""

import json
import time
from collections.abc import Callable
from contextlib import suppress

from miniplane.api.blocking import BlockingClient
from miniplane.api.errors import ApiError, Unreachable
from miniplane.protocol import GROUP, resource_path

# The real seconds that a component may take to start.
LONGEST_START = 30

_COMPONENTS = resource_path(f"{GROUP}/v1", "components", None)


def wait_for_ready(api: BlockingClient, enough: Callable[[dict[str, int]], bool]) -> dict[str, int]:
    """Returns the PID of each component that is ready, once that is `enough` or time is up."""
    deadline = time.monotonic() + LONGEST_START
    while True:
        ready: dict[str, int] = {}
        with suppress(Unreachable, ApiError):
            for line in api.lines(_COMPONENTS, {"watch": 1, "timeoutSeconds": 1}):
                each = json.loads(line)["object"]
                ready.pop(each.get("component"), None)
                if each.get("state") in ("running", "stopped"):
                    ready[each["component"]] = each.get("pid", 0)
                if enough(ready):
                    return ready
        if enough(ready) or time.monotonic() > deadline:
            return ready
        time.sleep(0.02)  # the API server may not be listening yet
