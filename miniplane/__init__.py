"""The library that miniplane's components, and yours, are written with: see docs/library.md.

The names below and those in `miniplane.models` are public. The rest may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from miniplane.client import Client as Client
    from miniplane.clock import Clock as Clock
    from miniplane.component import Component as Component
    from miniplane.connection import find_cluster as find_cluster
    from miniplane.errors import ApiError as ApiError
    from miniplane.errors import Unreachable as Unreachable
    from miniplane.informer import Informer as Informer
    from miniplane.loop import ControlLoop as ControlLoop
    from miniplane.runner import run as run

_MODULES = {
    "ApiError": "errors",
    "Client": "client",
    "Clock": "clock",
    "Component": "component",
    "ControlLoop": "loop",
    "Informer": "informer",
    "Unreachable": "errors",
    "find_cluster": "connection",
    "run": "runner",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line does not pay for aiohttp and pydantic.
    if name not in _MODULES:
        raise AttributeError(f"module 'miniplane' has no attribute {name!r}")
    return getattr(import_module(f"miniplane.{_MODULES[name]}"), name)
