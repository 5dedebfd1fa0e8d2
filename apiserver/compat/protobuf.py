"""Decodes the few request bodies that kubectl and k9s send only as protobuf. Replies are JSON.

A message is a table from field number to name and type. A field that is in no table is refused:
dropping it would make a setting appear to work.
"""

import base64
from collections.abc import Iterator
from typing import Any, NamedTuple

from miniplane.protocol import Json
from miniplane.timestamps import format_time

_MAGIC = b"k8s\x00"
_VARINT, _LENGTH_DELIMITED = 0, 2
_USE_JSON = "send the object as JSON, as `kubectl apply -f` does"


class _Field(NamedTuple):
    name: str
    # `str`, `bytes`, `int`, `bool` or a message. In a list it repeats; in a tuple it is a map.
    type: Any = str
    # Go sends most unset fields as zero. An optional one is sent only if set, so its zero counts.
    optional: bool = False


_Message = dict[int, _Field]


def _plain(type_: type, **numbers: int) -> _Message:
    return {number: _Field(name, type_) for name, number in numbers.items()}


_TIME = _plain(int, seconds=1, nanos=2)
_METADATA = _Field(
    "metadata",
    {
        **_plain(str, name=1, generateName=2, namespace=3, selfLink=4, uid=5, resourceVersion=6),
        7: _Field("generation", int),
        8: _Field("creationTimestamp", _TIME),
        11: _Field("labels", (str,)),
        12: _Field("annotations", (str,)),
        14: _Field("finalizers", [str]),
    },
)
_PORT = _plain(str, name=1, protocol=4, hostIP=5) | _plain(int, hostPort=2, containerPort=3)
_CONTAINER = {
    **_plain(str, name=1, image=2, workingDir=5, imagePullPolicy=14),
    **_plain(str, terminationMessagePath=13, terminationMessagePolicy=20),
    **_plain(bool, stdin=16, stdinOnce=17, tty=18),
    3: _Field("command", [str]),
    4: _Field("args", [str]),
    6: _Field("ports", [_PORT]),
    8: _Field("resources", {}),
}
_POD_SPEC = {
    **_plain(str, restartPolicy=3, dnsPolicy=6, serviceAccountName=8, serviceAccount=9),
    **_plain(str, nodeName=10, hostname=16, subdomain=17, schedulerName=19, priorityClassName=24),
    **_plain(bool, hostNetwork=11, hostPID=12, hostIPC=13),
    2: _Field("containers", [_CONTAINER]),
}
_DEPLOYMENT_SPEC = {
    1: _Field("replicas", int, optional=True),
    2: _Field("selector", {1: _Field("matchLabels", (str,))}),
    3: _Field("template", {1: _METADATA, 2: _Field("spec", _POD_SPEC)}),
    4: _Field("strategy", _plain(str, type=1)),
    5: _Field("minReadySeconds", int),
    7: _Field("paused", bool),
}
_DEPLOYMENT_STATUS = {
    **_plain(int, observedGeneration=1, replicas=2, updatedReplicas=3),
    **_plain(int, availableReplicas=4, unavailableReplicas=5, readyReplicas=7),
}
_ACCESS = {
    1: _Field(
        "resourceAttributes",
        _plain(str, namespace=1, verb=2, group=3, version=4, resource=5, subresource=6, name=7),
    ),
    2: _Field("nonResourceAttributes", _plain(str, path=1, verb=2)),
}


def _kind(spec: _Message, status: _Message) -> _Message:
    return {1: _METADATA, 2: _Field("spec", spec), 3: _Field("status", status)}


_KINDS: dict[str, _Message] = {
    "Deployment": _kind(_DEPLOYMENT_SPEC, _DEPLOYMENT_STATUS),
    "Namespace": _kind({1: _Field("finalizers", [str])}, _plain(str, phase=1)),
    "Scale": _kind(
        {1: _Field("replicas", int, optional=True)},
        _plain(int, replicas=1) | _plain(str, selector=2),
    ),
    "ConfigMap": {
        1: _METADATA,
        2: _Field("data", (str,)),
        3: _Field("binaryData", (bytes,)),
        4: _Field("immutable", bool, optional=True),
    },
    "Secret": {
        1: _METADATA,
        2: _Field("data", (bytes,)),
        3: _Field("type"),
        4: _Field("stringData", (str,)),
        5: _Field("immutable", bool, optional=True),
    },
    "DeleteOptions": {
        1: _Field("gracePeriodSeconds", int, optional=True),
        2: _Field("preconditions", _plain(str, uid=1, resourceVersion=2)),
        3: _Field("orphanDependents", bool, optional=True),
        4: _Field("propagationPolicy"),
        5: _Field("dryRun", [str]),
    },
    "SelfSubjectAccessReview": _kind(
        _ACCESS, _plain(bool, allowed=1, denied=4) | _plain(str, reason=2, evaluationError=3)
    ),
    "SelfSubjectRulesReview": _kind(
        _plain(str, namespace=1), _plain(bool, incomplete=3) | _plain(str, evaluationError=4)
    ),
    "SelfSubjectReview": {
        1: _METADATA,
        2: _Field("status", {1: _Field("userInfo", _plain(str, username=1, uid=2))}),
    },
}
_ENVELOPE = {
    1: _Field("type", _plain(str, apiVersion=1, kind=2)),
    2: _Field("raw", bytes),
    **_plain(str, contentEncoding=3, contentType=4),
}


def decode(body: bytes) -> Json:
    """The object as JSON. Raises ValueError if it is damaged, or holds what no table lists."""
    if not body.startswith(_MAGIC):
        raise ValueError("the body is not a Kubernetes protobuf message")
    envelope = _message(body[len(_MAGIC) :], _ENVELOPE, "envelope")
    type_, raw = envelope.pop("type", {}), base64.b64decode(envelope.pop("raw", ""))
    kind = type_.get("kind", "")
    if kind not in _KINDS or envelope:
        raise ValueError(f"miniplane does not decode this {kind[:63]!r} from protobuf: {_USE_JSON}")
    return {**type_, **_message(raw, _KINDS[kind], kind)}


def _message(data: bytes, fields: _Message, path: str) -> Json:
    decoded: Json = {}
    for number, raw in _records(data):
        if number not in fields:
            raise ValueError(
                f"miniplane does not decode protobuf field {number} of {path}: {_USE_JSON}"
            )
        name, type_, optional = fields[number]
        where = f"{path}.{name}"
        if isinstance(type_, list):
            decoded.setdefault(name, []).append(_value(raw, type_[0], where))
        elif isinstance(type_, tuple):
            entry = _value(raw, {1: _Field("key"), 2: _Field("value", type_[0])}, where)
            decoded.setdefault(name, {})[entry.get("key", "")] = entry.get("value", "")
        elif name in decoded:
            raise ValueError(f"{where} appears twice in the protobuf body")
        elif (value := _value(raw, type_, where)) or optional:
            decoded[name] = value
    return decoded


def _value(raw: int | bytes, type_: Any, path: str) -> Any:
    if isinstance(raw, int) != (type_ in (int, bool)):
        raise ValueError(f"{path} has the wrong protobuf wire type")
    if isinstance(raw, int):
        return type_(raw - 2**64 if raw >= 2**63 else raw)
    if type_ in (str, bytes):
        return (raw if type_ is str else base64.b64encode(raw)).decode()
    message = _message(raw, type_, path)
    if type_ is _TIME and message:
        if not 0 <= message.get("seconds", 0) < 2**37:
            raise ValueError(f"{path} is not a time between 1970 and the year 6000")
        return format_time(message.get("seconds", 0))
    return message


def _records(data: bytes) -> Iterator[tuple[int, int | bytes]]:
    position = 0
    while position < len(data):
        tag, position = _varint(data, position)
        if tag & 7 not in (_VARINT, _LENGTH_DELIMITED):
            raise ValueError(f"the protobuf body has a field of wire type {tag & 7}")
        number, position = _varint(data, position)
        if tag & 7 == _VARINT:
            yield tag >> 3, number
        elif position + number <= len(data):
            yield tag >> 3, data[position : position + number]
            position += number
        else:
            raise ValueError("the protobuf body is cut short")


def _varint(data: bytes, start: int) -> tuple[int, int]:
    """The number at this position, and the position after it."""
    value = 0
    for count, byte in enumerate(data[start : start + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value % 2**64, start + count + 1
    raise ValueError("the protobuf body is cut short, or has a number that is too long")
