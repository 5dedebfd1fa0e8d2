"""Prints objects as YAML or JSON."""

import json
from typing import Any

from cli.output.text import passage
from miniplane.manifests.writer import as_yaml


def print_as(format_: str, value: Any) -> None:
    passage(json.dumps(value, indent=4) if format_ == "json" else as_yaml(value))
