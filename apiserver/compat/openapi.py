"""OpenAPI v3, built from the models on first use. It is what `kubectl explain` shows.

No operation describes its request body. If one did, kubectl would work out its patches from these
schemas, and not from the merge keys that it has built in.
"""

from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from aiohttp import web
from pydantic import PlainSerializer

from apiserver import errors
from apiserver.compat.absent import ABSENT, Absent
from apiserver.compat.fields import Field, fields_of, models_under
from apiserver.kinds import KINDS, Kind
from apiserver.wire import reply
from miniplane.models import Model, Resource
from miniplane.protocol import Json, resource_path

_ROOTS = {
    f"{'apis' if '/' in api_version else 'api'}/{api_version}": api_version
    for api_version in (*(kind.api_version for kind in KINDS), *ABSENT)
}
_KIND = "x-kubernetes-group-version-kind"
_SCALARS = {str: "string", int: "integer", bool: "boolean", float: "number"}
_CLASSES = {
    "simulated": "Simulated.",
    "descriptive": "Descriptive: stored and returned.",
    "inert": "Inert: stored and returned, with no effect here.",
    "refused": "Refused: real, but not simulated.",
}


def add_routes(app: web.Application) -> None:
    app.router.add_get("/openapi/v2", _no_v2)
    app.router.add_get("/openapi/v3", _index)
    app.router.add_get("/openapi/v3/{root:.+}", _group_version)


async def _no_v2(request: web.Request) -> web.Response:
    # kubectl wants this to exist, as protobuf. No bytes are a valid message that says nothing.
    return web.Response(body=b"", content_type="application/octet-stream")


async def _index(request: web.Request) -> web.Response:
    return reply({"paths": {root: {"serverRelativeURL": f"/openapi/v3/{root}"} for root in _ROOTS}})


async def _group_version(request: web.Request) -> web.Response:
    if request.match_info["root"] not in _ROOTS:
        raise errors.no_such_resource()
    return reply(_document(_ROOTS[request.match_info["root"]]))


@cache
def _document(api_version: str) -> Json:
    kinds = [kind for kind in KINDS if kind.api_version == api_version]
    absent = ABSENT.get(api_version, [])
    models = models_under(*(kind.model for kind in kinds))
    schemas = {_name(model): _model_schema(model) for model in models}
    for each in absent:
        schemas[each.kind] = {
            "type": "object",
            "description": each.refusal,
            _KIND: [_group_version_kind(api_version, each.kind)],
        }
    every: list[Kind | Absent] = [*kinds, *absent]
    return {
        "openapi": "3.0.0",
        "info": {"title": "miniplane", "version": "v1"},
        "paths": dict(_path(api_version, kind) for kind in every),
        "components": {"schemas": schemas},
    }


def _path(api_version: str, kind: Kind | Absent) -> tuple[str, Json]:
    namespace = "{namespace}" if kind.namespaced else None
    operation = {
        _KIND: _group_version_kind(api_version, kind.kind),
        # On seeing this, kubectl leaves unknown fields to the server.
        "parameters": [{"name": "fieldValidation", "in": "query", "schema": {"type": "string"}}],
    }
    return resource_path(api_version, kind.plural, namespace, "{name}"), {"patch": operation}


def _group_version_kind(api_version: str, kind: str) -> Json:
    group, _, version = api_version.rpartition("/")
    return {"group": group, "version": version, "kind": kind}


def _name(model: type[Model]) -> str:
    return f"local.miniplane.{model.__name__}"


def _model_schema(model: type[Model]) -> Json:
    properties = {field.name: _field_schema(field) for field in fields_of(model)}
    schema: Json = {"type": "object", "description": model.__doc__, "properties": properties}
    if issubclass(model, Resource):
        for name, value in {"apiVersion": model.api_version, "kind": model.kind}.items():
            properties[name] = {"type": "string", "description": f"Simulated. Always {value}."}
        schema[_KIND] = [_group_version_kind(model.api_version, model.kind)]
    return schema


def _field_schema(field: Field) -> Json:
    description = f"{_CLASSES[field.treatment]} {field.doc}"
    return {**_schema(field.type, description), "description": description}


def _schema(type_: Any, description: str) -> Json:
    """The schema of an annotation or a Shape. The parts of a Shape share its description."""
    origin, arguments = get_origin(type_), get_args(type_)
    if origin is Annotated:
        is_time = any(isinstance(each, PlainSerializer) for each in arguments)
        return _schema(str if is_time else arguments[0], description)
    if origin in (Union, UnionType):
        choices = [each for each in arguments if each is not NoneType]
        if len(choices) > 1:
            return {"type": "string", "format": "int-or-string"}
        return _schema(choices[0], description)
    if origin is list or isinstance(type_, list):
        return {"type": "array", "items": _schema((arguments or type_)[0], description)}
    if origin is dict or (isinstance(type_, dict) and str in type_):
        value = arguments[1] if arguments else type_[str]
        return {"type": "object", "additionalProperties": _schema(value, description)}
    if isinstance(type_, dict):
        parts = {
            name: {**_schema(part, description), "description": description}
            for name, part in type_.items()
        }
        return {"type": "object", "properties": parts}
    if isinstance(type_, type) and issubclass(type_, Model):
        return {"allOf": [{"$ref": f"#/components/schemas/{_name(type_)}"}]}
    return {"type": _SCALARS.get(type_, "object")}
