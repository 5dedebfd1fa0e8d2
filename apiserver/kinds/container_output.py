"""Keeps what a container has said away from the shared listener.

A kubelet copies a termination message into the Pod's status, and a probe's output into an Event.
Either can hold a Secret in any encoding, so a search for the Secret's value would not be enough.
"""

import re

from apiserver.json_paths import dig
from miniplane.protocol import Json

_NOT_SHARED = "[not shared]"
SOME_ASSUMPTION = f"A program is not simulated, so its result is assumed: {_NOT_SHARED}"
# The kubelet's own words for the two most common failures of a probe.
_OWN_WORDS = re.compile(r"(HTTP probe failed with statuscode: \d{3}|connection refused)\Z")
_STATUS_LISTS = ("initContainerStatuses", "containerStatuses", "ephemeralContainerStatuses")


def redact_pod(pod: Json) -> Json:
    status = pod.get("status", {})
    lists = {
        name: [_redact_container(each) for each in status[name]]
        for name in _STATUS_LISTS
        if name in status
    }
    return pod | {"status": status | lists} if lists else pod


def _redact_container(status: Json) -> Json:
    return status | {
        name: status[name] | {"terminated": status[name]["terminated"] | {"message": _NOT_SHARED}}
        for name in ("state", "lastState")
        if dig(status, f"{name}.terminated.message", "")
    }


def redact_event(event: Json) -> Json:
    reason, message = event.get("reason"), dig(event, "message", "")
    if reason == "Assumed":
        return event | {"message": SOME_ASSUMPTION}
    if reason == "Unhealthy":
        own_words = _OWN_WORDS.search(message)
        return event | {"message": without_output(message, own_words[0] if own_words else "")}
    # This error repeats the command, after each $(NAME) in it was replaced.
    if reason == "Failed" and "Error: exec: " in message:
        return event | {"message": without_output(message)}
    return event


def without_output(sentence: str, instead: str = "") -> str:
    """A kubelet always puts a container's words after a colon."""
    start, colon, _ = sentence.partition(": ")
    return f"{start}: {instead or _NOT_SHARED}" if colon else sentence
