"""Each model's fields with their classes, as `kubectl explain` and docs/fields.md show them.

`python -m apiserver.compat.fields > docs/fields.md` writes that page.
"""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple, get_args

from apiserver.kinds import KINDS
from miniplane.models.base import Model, Unsimulated

_INTRODUCTION = """\
# Fields

<!-- Generated: python -m apiserver.compat.fields > docs/fields.md -->

Every field that miniplane knows has one class. `kubectl explain pod.spec` shows the same text.

| class | what happens when you set it |
|---|---|
| simulated | It has its real effect. |
| descriptive | It is stored and returned. It only describes, on a real cluster too. |
| inert | It is stored and returned, with a warning that it has no effect here. |
| refused | The write fails with the field's path, because ignoring it would mislead. |

A field that is not listed is unknown, and is refused with the nearest spelling. All that is inside
an inert or refused field shares its class.
"""


class Field(NamedTuple):
    name: str
    treatment: str
    doc: str
    # A type annotation or, if the field is not simulated, a Shape.
    type: Any


def fields_of(model: type[Model]) -> list[Field]:
    simulated = [
        Field(info.alias or name, "simulated", _sentence(info.metadata), info.rebuild_annotation())
        for name, info in model.model_fields.items()
    ]
    others = [
        Field(name, each.treatment, _with_default(each), each.shape)
        for name, each in model.unsimulated.items()
    ]
    return simulated + others


def models_under(*roots: type[Model]) -> list[type[Model]]:
    """These models and all that they hold, each once, a parent before its parts."""
    found: dict[type[Model], None] = {}
    for root in roots:
        parts = (part for each in fields_of(root) for part in _models_in(each.type))
        found |= dict.fromkeys([root, *models_under(*parts)])
    return list(found)


def _models_in(annotation: Any) -> Iterator[type[Model]]:
    if isinstance(annotation, type) and issubclass(annotation, Model):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)


def _sentence(metadata: list[object]) -> str:
    return next(each for each in metadata if isinstance(each, str))


def _with_default(field: Unsimulated) -> str:
    if field.default is None:
        return field.doc
    return f"{field.doc} Its default, `{json.dumps(field.default)}`, is accepted in silence."


def fields_page() -> str:
    models = [kind.model for kind in KINDS]
    index = ", ".join(map(_link, models))
    return "\n".join([_INTRODUCTION, f"Kinds: {index}.\n", *map(_section, models_under(*models))])


def _section(model: type[Model]) -> str:
    lines = [f"## {model.__name__}", "", f"{model.__doc__}", "", "| field | class | meaning |"]
    lines.append("|---|---|---|")
    for (treatment, doc), alike in groupby(fields_of(model), lambda f: (f.treatment, f.doc)):
        fields = list(alike)
        names = ", ".join(f"`{each.name}`" for each in fields)
        links = "".join(f" See {_link(part)}." for part in _models_in(fields[0].type))
        lines.append(f"| {names} | {treatment} | {doc}{links} |")
    return "\n".join(lines) + "\n"


def _link(model: type[Model]) -> str:
    return f"[{model.__name__}](#{model.__name__.lower()})"


if __name__ == "__main__":
    print(fields_page(), end="")
