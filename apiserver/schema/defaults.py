"""The second walk over a submitted object. It fills in the fields that are absent."""

from copy import deepcopy
from typing import Any

from apiserver.schema.tree import Schema


def fill_defaults(schema: Schema, value: Any) -> None:
    """Changes the value in place, so give it the copy that `prune` made."""
    if isinstance(value, list) and schema.items:
        for item in value:
            fill_defaults(schema.items, item)
    elif isinstance(value, dict):
        for key, default in schema.defaults.items():
            if key not in value:
                value[key] = deepcopy(default)
        for key, item in value.items():
            if isinstance(item, (dict, list)) and (child := schema.child(key)):
                fill_defaults(child, item)
