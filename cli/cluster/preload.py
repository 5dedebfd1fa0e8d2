"""What the fork server prepares, once for all components. They then share this memory.

It imports every component, although each process needs only one. An import after the fork would
write to pages all over the shared memory, and each such page is then copied.
"""

import gc
from contextlib import suppress
from importlib import import_module
from typing import Any, get_args

from cli.cluster.processes import import_quickly

_MODULES = (
    "cli.cluster.child",
    "cli.cluster.nodes",
    "cli.cluster.saved",
    "cli.cluster.serve",
    "cli.main",
    "controllers.main",
    "encodings.idna",
    "kubelet.main",
    "kubelet.runtime.forecast",
    "miniplane.runtime.runner",
    "scheduler.main",
    "setproctitle",
)
# Several processes read these kinds from the start, and each would build their validators.
_KINDS = (
    *("Pod", "ReplicaSet", "Deployment", "Namespace", "Node", "Lease", "Event", "Service"),
    *("EndpointSlice", "ConfigMap", "ServiceAccount", "StorageClass", "Simulation", "Load"),
    *("PodReport", "Endpoints", "IngressClass", "ClusterRole"),
)


def _preload() -> None:
    for module in _MODULES:
        import_module(module)
    for kind in import_module("apiserver.kinds.built_in").BUILT_IN:
        if kind.kind in _KINDS:
            _build_validators(kind.model)
    import_module("kubelet.runtime.images.catalog").load_catalog().rows()
    reports = import_module("kubelet.runtime.reports")
    reports.to_json(reports.PodState(""))  # the first call makes a serializer


def _build_validators(annotation: Any) -> None:
    """Inner models come first, because pydantic uses their validators again for the outer ones."""
    for inner in get_args(annotation):
        _build_validators(inner)
    if getattr(annotation, "__pydantic_complete__", None) is False:
        for field in annotation.model_fields.values():
            _build_validators(field.annotation)
        annotation.model_rebuild()


import_quickly()
# A student may have left a mistake in a component. Its own process meets it again, and reports it.
with suppress(Exception):
    _preload()
# The collector writes to each object that it looks at, and a page that is written is not shared.
gc.freeze()
