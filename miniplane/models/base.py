"""What every API type is made of, and how a field's class is declared.

A pydantic field is *simulated*: it has its real effect, and its annotation carries the sentence
that `kubectl explain` shows. The other real fields stand in the model's `unsimulated` table, as
inert, descriptive or refused. The API server makes each kind's Schema from these declarations.
"""

import base64
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer
from pydantic.alias_generators import to_camel
from pydantic_core import PydanticUndefined

from miniplane.models.merging import UNMARKED, Merging
from miniplane.protocol import Json
from miniplane.quantity import canonical
from miniplane.timestamps import format_micro_time, format_time, parse_time


def _seconds(value: object) -> object:
    return parse_time(value) if isinstance(value, str) else value


def _quantity(value: object) -> object:
    return canonical(str(value)) if type(value) in (str, int, float) else value


def _base64(text: str) -> str:
    unwrapped = text.replace("\r", "").replace("\n", "")
    try:
        base64.b64decode(unwrapped, validate=True)
    except ValueError:
        raise ValueError("must be base64; plain text goes under a Secret's stringData") from None
    return unwrapped


Int32 = Annotated[int, Field(ge=-(2**31), lt=2**31)]
Int64 = Annotated[int, Field(ge=-(2**63), lt=2**63)]
_Seconds = Annotated[int, Field(ge=0, lt=2**37), BeforeValidator(_seconds)]
Time = Annotated[_Seconds, PlainSerializer(format_time)]
MicroTime = Annotated[_Seconds, PlainSerializer(format_micro_time)]
Quantity = Annotated[str, BeforeValidator(_quantity)]
Base64 = Annotated[str, AfterValidator(_base64)]

# Marks a list that a real API server sends as null when it is empty.
MAY_BE_NULL = BeforeValidator(lambda value: [] if value is None else value)

# Marks a field that is on the wire even when it is zero. Real clients insist on some.
ALWAYS_SENT = object()


@dataclass(frozen=True)
class Filled:
    """Marks a field that the API server fills in with this value, and that is always sent.

    A template's hash is made from what is sent. These fields were part of it from the start.
    """

    value: Any


# The JSON that an unsimulated field holds: `str`, `int`, `bool`, `int | str`, `Quantity`,
# `[shape]` for a list, `{str: shape}` for a map, `{"name": shape}` for an object, or `Any`.
Shape = Any


class AtomicShape(dict[str, Shape]):
    """The shape of an object that has one owner, so a server-side apply replaces it whole."""


@dataclass(frozen=True)
class Unsimulated:
    treatment: Literal["inert", "descriptive", "refused"]
    shape: Shape
    doc: str
    # Setting a field to what it would be anyway earns no warning and no refusal.
    default: Any = None
    # Whether the API server writes that default into the object.
    filled: bool = False
    merging: Merging = UNMARKED
    # Usually an empty list or text means the same as an absent field.
    kept_if_empty: bool = False


def inert(
    shape: Shape,
    doc: str,
    default: Any = None,
    *,
    filled: bool = False,
    merging: Merging = UNMARKED,
    kept_if_empty: bool = False,
) -> Unsimulated:
    """Stored and returned, with a warning that it has no effect here."""
    return Unsimulated("inert", shape, doc, default, filled, merging, kept_if_empty)


def descriptive(shape: Shape, doc: str, *, kept_if_empty: bool = False) -> Unsimulated:
    """Stored and returned without a warning: it only describes, on a real cluster too."""
    return Unsimulated("descriptive", shape, doc, kept_if_empty=kept_if_empty)


def refused(doc: str, default: Any = None) -> Unsimulated:
    """Real, but it would decide where or when a Pod runs, so ignoring it would mislead."""
    return Unsimulated("refused", Any, doc, default)


class Model(BaseModel):
    # Fields that a model does not know are kept, so that a write never drops them.
    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        extra="allow",
        frozen=True,
        strict=True,
        defer_build=True,
    )

    unsimulated: ClassVar[dict[str, Unsimulated]] = {}
    merging: ClassVar[Merging] = UNMARKED

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        # pydantic would deep-copy each `= []` and `= {}` for every object. Making one is quicker.
        for info in cls.model_fields.values():
            if info.default in ([], {}):
                # `list` would do, but pydantic needs much time and memory to read its signature.
                info.default_factory = dict if info.default == {} else lambda: []  # noqa: PIE807
                info.default = PydanticUndefined

    def replace(self, **fields: Any) -> Self:
        """A copy with these fields changed. Objects are shared with caches: never mutate one."""
        return self.model_copy(update=fields)

    @classmethod
    def from_wire(cls, wire: Json) -> Self:
        # JSON has no enums, dates or tuples, so a strict model would refuse the values for them.
        return cls.model_validate(wire, strict=False)

    def to_wire(self) -> Json:
        """As JSON, without the fields that the API server should fill in.

        A built-in model has the server's own defaults, so a field at its default is left out.
        Any other model may have different ones, so it gives the fields that were read or set.
        """
        built_in = type(self).__module__.startswith(__package__)
        return self.model_dump(
            mode="json", by_alias=True, exclude_defaults=built_in, exclude_unset=not built_in
        )
