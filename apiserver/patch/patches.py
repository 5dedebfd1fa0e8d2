"""The four kinds of patch. Each gives a new object, which is then treated like a PUT."""

from collections.abc import Callable
from typing import Any

from aiohttp import web
from pydantic_core import to_json

from apiserver import errors, limits
from apiserver.cluster import Cluster
from apiserver.http.wire import check_size, decode, flag, media_type, reply
from apiserver.json_paths import dig
from apiserver.kind import Handler, Kind
from apiserver.patch.apply import APPLY_PATCH, apply, create_by_apply
from apiserver.request import Request
from apiserver.validation.problems import invalid, not_allowed, shown
from miniplane import protocol
from miniplane.api.errors import ApiError
from miniplane.protocol import Json

_TYPES = (protocol.JSON_PATCH, protocol.MERGE_PATCH, protocol.STRATEGIC_PATCH, APPLY_PATCH)


# It stores the new form of an object: (cluster, request, old, new).
Update = Callable[[Cluster, Request, Json, Json], Json]


def patch_handler(update: Update, view: Callable[[Json], Json] = lambda obj: obj) -> Handler:
    """The patch is applied to `view(object)`, and the result is given to `update`."""

    async def handle_patch(cluster: Cluster, request: Request, http: web.Request) -> web.Response:
        data, kind, media = await http.read(), request.kind, media_type(http)
        exists = cluster.store.get((kind.resource, request.namespace, request.name))
        if media == APPLY_PATCH and not exists and not request.subresource:
            return reply(create_by_apply(cluster, request, http, data), 201)
        old = cluster.find(kind, request.namespace, request.name)
        if media == APPLY_PATCH:
            request, body = apply(cluster, request, http, data, view(old))
        elif flag(http, "force"):
            problem = not_allowed("force", "may not be specified for non-apply patch")
            raise errors.invalid_options("Patch", problem)
        else:
            body = _patched(kind, view(old), data, media)
        uid = dig(body, "metadata.uid", "")
        if uid not in ("", old["metadata"]["uid"]):
            problem = invalid("metadata.uid", uid, "field is immutable")
            raise errors.unprocessable(kind, request.name, [problem])
        return reply(update(cluster, request, old, body))

    return handle_patch


def _patched(kind: Kind, obj: Json, data: bytes, media: str) -> Json:
    # As on Kubernetes, a custom resource has no strategic merge.
    accepted = [each for each in _TYPES if each != protocol.STRATEGIC_PATCH or not kind.is_custom]
    if media not in accepted:
        raise errors.unsupported_media(
            "the body of the request was in an unknown format - accepted media types include: "
            + ", ".join(accepted)
        )
    patch = decode(data, protocol.JSON)
    if media == protocol.JSON_PATCH:
        result = _json_patch(obj, patch)
    elif not isinstance(patch, dict):
        raise errors.bad_request("a merge patch must be an object")
    elif media == protocol.MERGE_PATCH:
        result = merge(obj, patch)
    else:
        result = _strategic(kind, obj, patch)
    check_growth(result)
    if not isinstance(result, dict):
        raise errors.bad_request("the patch does not leave an object")
    return result


def merge(target: Any, patch: Any) -> Any:
    """RFC 7386: maps merge, null removes, and everything else replaces."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = merge(merged.get(key), value)
    return merged


def _strategic(kind: Kind, obj: Json, patch: Json) -> Json:
    from apiserver.patch.strategic import strategic_merge

    try:
        return strategic_merge(kind.schema, obj, patch)
    except ValueError as error:
        raise errors.bad_request(f"the patch is malformed: {error}") from None


def _json_patch(obj: Json, operations: Any) -> Any:
    import jsonpatch

    if not isinstance(operations, list) or not all(isinstance(op, dict) for op in operations):
        raise errors.bad_request("a JSON patch must be a list of operations")
    if len(operations) > limits.PATCH_OPERATIONS:
        raise errors.too_large(
            f"a JSON patch may have {limits.PATCH_OPERATIONS} operations at most"
        )
    result = decode(to_json(obj), protocol.JSON)  # a copy, to patch in place
    for index, operation in enumerate(operations):
        try:
            result = jsonpatch.apply_patch(result, [operation], in_place=True)
        except Exception as error:  # the library raises many types for a bad operation
            # Its message may quote the object, which may be a Secret, so it is not passed on.
            failed = f"operation {index} ({shown(operation.get('path'))}) does not apply"
            raise ApiError(422, "Invalid", f"the patch was rejected: {failed}", {}) from error
        if operation["op"] == "copy":  # each can double the object
            check_growth(result)
    return result


def check_growth(obj: Any) -> None:
    check_size(obj)
    if len(to_json(obj)) > limits.BODY_BYTES:
        raise errors.too_large(f"the patched object would be over {limits.BODY_BYTES} bytes")
