"""Objects as YAML that reads back as the same objects, here and in kubectl."""

from typing import Any

import yaml

from miniplane.manifests.scalars import needs_quotes
from miniplane.terminal import printable


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        # Only between double quotes does an escape such as \x1b stand for its character.
        quoted = printable(data) != data or needs_quotes(data)
        style = '"' if quoted else "|" if "\n" in data else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)


def as_yaml(value: Any) -> str:
    return yaml.dump(value, Dumper=_Dumper, allow_unicode=True, width=2**30)
