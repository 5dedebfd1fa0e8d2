"""Reading a request's body and parameters, and writing a reply."""

import sys
from typing import Any

from aiohttp import web
from pydantic_core import from_json, to_json

from apiserver import errors, limits
from apiserver.validation.problems import shown
from miniplane import protocol
from miniplane.api.errors import SetupError
from miniplane.protocol import Json

YAML = "application/yaml"
_MOST_WARNINGS = 30
_LONGEST_WARNING = 1500


def media_type(http: web.Request) -> str:
    return http.headers.get("Content-Type", "").partition(";")[0].strip() or protocol.JSON


async def read_body(http: web.Request) -> Json:
    """The object in the body; an empty one if there is no body."""
    data = await http.read()
    body = decode(data, media_type(http)) if data else {}
    if not isinstance(body, dict):
        raise errors.bad_request("the body must be an object")
    return body


def decode(data: bytes, media: str) -> Any:
    try:
        if media == protocol.JSON:
            body = from_json(data, allow_inf_nan=False)
        elif media == protocol.PROTOBUF:
            from apiserver.compat import protobuf

            body = protobuf.decode(data)
        elif media == YAML:
            from miniplane.manifests.reader import read_yaml

            if len(data) > limits.YAML_BODY_BYTES:  # it is slow to parse, and holds everyone up
                raise errors.too_large(f"a body over {limits.YAML_BODY_BYTES} bytes must be JSON")
            body = read_yaml(data, "body").body
        else:
            raise errors.unsupported_media(
                f"the body of the request was in an unknown format ({media}):"
                f" send Content-Type: {protocol.JSON} or {YAML}"
            )
    except (ValueError, SetupError) as error:
        raise errors.bad_request(f"the body cannot be read: {error}") from None
    check_size(body)
    return body


def check_size(body: Any) -> None:
    level, values = [body], 0
    for _ in range(limits.NESTING + 1):
        inner: list[Any] = []
        is_nested = False
        for each in level:
            if type(each) is str:
                continue
            if isinstance(each, (dict, list)):
                is_nested = True
                inner += each.values() if isinstance(each, dict) else each
            # Python reads 1e999 as infinity, and no list that held it would be valid JSON.
            elif type(each) in (int, float) and abs(each) > sys.float_info.max:
                raise errors.bad_request(f"a number may be {sys.float_info.max:.1e} at most")
        if not is_nested:
            return
        level, values = inner, values + len(inner)
        if values > limits.VALUES_IN_AN_OBJECT:
            raise errors.too_large(
                f"an object may hold {limits.VALUES_IN_AN_OBJECT} values at most"
            )
    raise errors.bad_request(f"an object may be nested {limits.NESTING} levels deep at most")


def flag(http: web.Request, name: str, default: bool = False) -> bool:
    return http.query[name].lower() not in ("false", "0") if name in http.query else default


def number(http: web.Request, name: str) -> int | None:
    text = http.query.get(name)
    if not text:
        return None
    if not (text.isascii() and text.removeprefix("-").isdigit() and len(text) < 19):
        raise errors.bad_request(f"{name} must be a whole number, not {shown(text)}")
    return int(text)


def reply(body: Any, status: int = 200) -> web.Response:
    return web.Response(body=to_json(body) + b"\n", status=status, content_type=protocol.JSON)


def reply_as_accepted(http: web.Request, body: Json) -> web.Response:
    if http.headers.get("Accept", "").startswith(YAML):
        from miniplane.manifests.writer import as_yaml

        return web.Response(text=as_yaml(body), content_type=YAML)
    return reply(body)


def add_warnings(response: web.StreamResponse, warnings: list[str]) -> None:
    for text in [] if response.prepared else warnings[:_MOST_WARNINGS]:
        # A warning can quote a user's key, and a header must stay one line of plain text.
        plain = "".join(c if " " <= c <= "~" else "?" for c in text[:_LONGEST_WARNING])
        quoted = plain.replace("\\", "\\\\").replace('"', '\\"')
        response.headers.add("Warning", f'299 - "{quoted}"')


def success(code: int = 200, details: Json | None = None) -> Json:
    status = {"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Success"}
    return {**status, "details": details} if details else {**status, "code": code}
