"""Makes the Schema of a built-in kind from its pydantic model."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import AfterValidator, BeforeValidator, PlainSerializer, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from apiserver.schema.tree import ANYTHING, INT_OR_STRING, Schema
from miniplane.models.base import (
    ALWAYS_SENT,
    MAY_BE_NULL,
    AtomicShape,
    Filled,
    Model,
    Shape,
    Unsimulated,
)
from miniplane.models.merging import ATOMIC, UNMARKED, Merging
from miniplane.models.meta import Resource

_SCALARS = {str: "string", int: "integer", bool: "boolean", float: "number"}
_EMPTY = {"string": "", "integer": 0, "boolean": False, "object": {}}
_BOUNDS = {"ge": "minimum", "le": "maximum", "lt": "maximum"}
_CONVERTERS = (BeforeValidator, AfterValidator, PlainSerializer)
_INT32 = {"minimum": -(2**31), "maximum": 2**31 - 1}


@cache
def schema_of(model: type[Model]) -> Schema:
    properties = {info.alias or name: _field(info) for name, info in model.model_fields.items()}
    properties |= {name: _unsimulated(each) for name, each in model.unsimulated.items()}
    if issubclass(model, Resource):
        for name, value in {"apiVersion": model.api_version, "kind": model.kind}.items():
            properties[name] = Schema(type="string", description=f"Always {value}.")
    return Schema(
        type="object",
        description=model.__doc__ or "",
        properties=properties,
        merging=model.merging,
        model=model,
    )


def models_under(*roots: Schema) -> list[type[Model]]:
    """The models in these Schemas, each once, and a parent before its parts."""
    found: list[type[Model]] = []
    for root in roots:
        inside = filter(None, (*root.properties.values(), root.items, root.values))
        found += [root.model] if root.model else []
        found += models_under(*inside)
    return list(dict.fromkeys(found))


def _field(info: FieldInfo) -> Schema:
    schema = _of_annotated(info.annotation, *info.metadata)
    default = info.default_factory() if info.default_factory else info.default  # type: ignore[call-arg]
    omitted: tuple[type, ...] = ()
    default = next((each.value for each in info.metadata if isinstance(each, Filled)), default)
    if isinstance(default, Model) or (default == {} and info.default is None):
        default = {}
    elif info.is_required():
        default = None
    elif isinstance(default, str) and default:
        omitted = (str,)  # so an empty string gets the default
    elif not default and ALWAYS_SENT not in info.metadata:
        default, omitted = None, (type(default),)
    return replace(
        schema,
        description=next((each for each in info.metadata if isinstance(each, str)), ""),
        merging=next((each for each in info.metadata if isinstance(each, Merging)), schema.merging),
        default=default,
        always_present=default in ({}, []) and info.default is not None,
        omitted_if_empty=omitted,
    )


def _of_annotation(annotation: Any) -> Schema:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _of_annotated(*arguments)
    if origin in (Union, UnionType):
        choices = [_of_annotation(each) for each in arguments if each is not NoneType]
        return choices[0] if len(choices) == 1 else Schema(type=INT_OR_STRING, constraints=_INT32)
    if origin is Literal:
        return Schema(type="string", constraints={"enum": list(arguments)})
    if origin is list:
        return _list_of(_of_annotation(arguments[0]))
    if origin is dict:
        return _map_of(_of_annotation(arguments[1]))
    if isinstance(annotation, type) and issubclass(annotation, Model):
        return schema_of(annotation)
    return Schema(type=_SCALARS[annotation]) if annotation in _SCALARS else ANYTHING


def _of_annotated(base: Any, *marks: Any) -> Schema:
    is_converted = any(isinstance(each, _CONVERTERS) for each in marks)
    if is_converted and MAY_BE_NULL not in marks:  # a quantity, a time or base64
        kept = [each for each in marks if isinstance(each, _CONVERTERS) or _bounds(each)]
        return Schema(type="string", canonical=_round_trip(base, kept))
    schema = _of_annotation(base)
    bounds = {name: bound for each in marks for name, bound in _bounds(each).items()}
    return replace(schema, constraints=schema.constraints | bounds) if bounds else schema


def _bounds(mark: Any) -> dict[str, Any]:
    return {
        keyword: getattr(each, name) - (name == "lt")
        for each in getattr(mark, "metadata", [mark])
        for name, keyword in _BOUNDS.items()
        if hasattr(each, name)
    }


def _round_trip(base: Any, marks: list[Any]) -> Callable[[Any], Any]:
    @cache
    def adapter() -> TypeAdapter[Any]:  # it is slow to make, and most are never used
        return TypeAdapter(Annotated[base, *marks])

    def canonical(value: Any) -> Any:
        try:
            return adapter().dump_python(adapter().validate_python(value, strict=True), mode="json")
        except ValidationError as error:
            raise ValueError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None

    return canonical


def _list_of(items: Schema) -> Schema:
    return Schema(type="array", items=replace(items, null_means=_EMPTY.get(items.type)))


def _map_of(values: Schema) -> Schema:
    return Schema(type="object", values=replace(values, null_means=_EMPTY.get(values.type)))


def _unsimulated(declared: Unsimulated) -> Schema:
    return replace(
        _of_shape(declared.shape),
        description=declared.doc,
        treatment=declared.treatment,
        harmless=declared.default,
        default=declared.default if declared.filled else None,
        merging=declared.merging,
        omitted_if_empty=() if declared.kept_if_empty else (str, list),
        nullable=False,
    )


def _of_shape(shape: Shape) -> Schema:
    """Even an inert field must have its real shape, or real clients could not read it back."""
    if isinstance(shape, list):
        return _list_of(_of_shape(shape[0]))
    if isinstance(shape, dict) and str in shape:
        return _map_of(_of_shape(shape[str]))
    if isinstance(shape, dict):
        properties = {name: _of_shape(each) for name, each in shape.items()}
        merging = ATOMIC if isinstance(shape, AtomicShape) else UNMARKED
        return Schema(type="object", properties=properties, merging=merging)
    return Schema(type="integer", constraints=_INT32) if shape is int else _of_annotation(shape)
