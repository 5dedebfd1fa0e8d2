"""A Schema describes one JSON value, and holds the Schemas of the values inside it.

It is made from a built-in kind's model, or from the OpenAPI in a CustomResourceDefinition. After
that nothing can tell the two apart. Its counterpart is Kubernetes' structural schema.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from miniplane.models.merging import UNMARKED, Merging
from miniplane.protocol import Json

INT_OR_STRING = "int-or-string"


@dataclass(frozen=True, eq=False, kw_only=True)
class Schema:
    # object, array, string, integer, number, boolean or int-or-string. Empty allows anything.
    type: str = ""
    description: str = ""

    # An object's named fields.
    properties: Mapping[str, "Schema"] = field(default_factory=dict)
    # What a map holds under any other key.
    values: "Schema | None" = None
    # What a list holds.
    items: "Schema | None" = None
    # Fields that the Schema does not name are kept, and not pruned.
    preserves_unknown: bool = False
    merging: Merging = UNMARKED

    # What the API server fills in when the field is absent.
    default: Any = None
    # Whether a built-in kind has the field even before its defaults, as a Go struct has its parts.
    always_present: bool = False
    nullable: bool = False
    # What a null is read as, in a list or a map. Go reads it as its type's empty value, such as "".
    null_means: Any = None
    # An empty value of one of these types means the same as an absent field, so it is left out.
    omitted_if_empty: tuple[Any, ...] = ()
    # Gives the one spelling that is stored, such as 500m for 0.5. Raises ValueError if it has none.
    canonical: Callable[[Any], Any] | None = None
    # OpenAPI's keywords for validation, such as `minimum`, `pattern` and `required`.
    constraints: Json = field(default_factory=dict)

    # Rules that Kubernetes would check and we do not. Setting the field gives a warning for each.
    unchecked: tuple[str, ...] = ()

    # simulated, descriptive, inert or refused: see miniplane/models/base.py.
    treatment: str = "simulated"
    # The one value of an inert or refused field that is accepted with no warning.
    harmless: Any = None

    # The model that it was made from, if any. OpenAPI and docs/fields.md describe each model once.
    model: Any = None
    # The OpenAPI that it was made from, if any.
    source: Json = field(default_factory=dict)

    @cached_property
    def defaults(self) -> Json:
        """The defaults of an object's fields, by name."""
        return {k: each.default for k, each in self.properties.items() if each.default is not None}

    @cached_property
    def plain_texts(self) -> frozenset[str]:
        """The fields that take any text as it is. Most do, and the walks save time on them."""
        return frozenset(
            key
            for key, each in self.properties.items()
            if (each.type, each.treatment) == ("string", "simulated")
            and not (each.canonical or each.constraints or each.unchecked)
        )

    def child(self, key: str) -> "Schema | None":
        """The Schema of what an object or a map holds under this key."""
        return self.properties.get(key, self.values)


ANYTHING = Schema(preserves_unknown=True, nullable=True)


def field_path(parent: str, key: str) -> str:
    return f"{parent}.{key}" if parent else key
