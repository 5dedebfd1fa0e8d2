"""The table of kinds. To add one, write its model and add a row."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from apiserver.errors import Problem
from apiserver.rules import config, nodes, pods, workloads
from apiserver.rules.common import DNS_LABEL, DNS_SUBDOMAIN, PATH_SEGMENT, Syntax
from miniplane import models
from miniplane.models import simulation
from miniplane.protocol import Json
from store import Key


def _nothing(*_: object) -> None:
    pass


def _no_problems(*_: object) -> Iterable[Problem]:
    return ()


@dataclass(frozen=True, eq=False)
class Kind:
    model: type[models.Resource]
    short_names: tuple[str, ...] = ()
    subresources: tuple[str, ...] = ()
    # Part of `kubectl get all`.
    in_all: bool = False
    # What a field selector may name, besides metadata.name and metadata.namespace.
    selectable: tuple[str, ...] = ()
    name_syntax: Syntax = DNS_SUBDOMAIN
    has_generation: bool = False

    # Fills in the defaults that depend on other fields, at every write.
    default: Callable[[Json], None] = _nothing
    # Adds what only a new object gets, such as its first status.
    initialise: Callable[[Json], None] = _nothing
    check: Callable[[Any], Iterable[Problem]] = _no_problems
    check_update: Callable[[Json, Json], Iterable[Problem]] = _no_problems
    check_status: Callable[[Json], Iterable[Problem]] = _no_problems

    # False: only the API server itself writes it.
    writable: bool = True
    # A component's write is routine, and stays out of the log of causes.
    quiet: bool = False
    # Rewound, and saved.
    remembered: bool = True

    @cached_property
    def kind(self) -> str:
        return self.model.kind

    @cached_property
    def plural(self) -> str:
        return self.model.plural

    @cached_property
    def api_version(self) -> str:
        return self.model.api_version

    @cached_property
    def namespaced(self) -> bool:
        return self.model.namespaced

    @cached_property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    @cached_property
    def resource(self) -> str:
        """As error messages spell it: `pods`, `deployments.apps`."""
        return f"{self.plural}.{self.group}".rstrip(".")

    def key(self, obj: Json) -> Key:
        return Key(self.plural, obj["metadata"].get("namespace", ""), obj["metadata"]["name"])


NAMESPACES = Kind(
    models.Namespace,
    short_names=("ns",),
    subresources=("status", "finalize"),
    selectable=("status.phase",),
    name_syntax=DNS_LABEL,
    default=config.default_namespace,
    initialise=config.initialise_namespace,
)
NODES = Kind(
    models.Node,
    short_names=("no",),
    subresources=("status",),
    selectable=("spec.unschedulable",),
    default=nodes.default,
    check=nodes.check,
)
PODS = Kind(
    models.Pod,
    short_names=("po",),
    subresources=("status", "binding", "eviction", "log"),
    in_all=True,
    selectable=(
        *("spec.nodeName", "spec.restartPolicy", "spec.schedulerName", "spec.serviceAccountName"),
        *("spec.hostNetwork", "status.phase", "status.podIP", "status.nominatedNodeName"),
    ),
    has_generation=True,
    default=pods.default,
    initialise=pods.initialise,
    check=pods.check,
    check_update=pods.check_update,
)
REPLICA_SETS = Kind(
    models.ReplicaSet,
    short_names=("rs",),
    subresources=("status", "scale"),
    in_all=True,
    selectable=("status.replicas",),
    has_generation=True,
    default=workloads.default_replica_set,
    check=workloads.check_replica_set,
    check_update=workloads.check_update,
    check_status=workloads.check_status,
)
DEPLOYMENTS = Kind(
    models.Deployment,
    short_names=("deploy",),
    subresources=("status", "scale"),
    in_all=True,
    has_generation=True,
    default=workloads.default_deployment,
    check=workloads.check_deployment,
    check_update=workloads.check_update,
    check_status=workloads.check_status,
)
CONFIG_MAPS = Kind(
    models.ConfigMap,
    short_names=("cm",),
    check=config.check_config_map,
    check_update=config.check_update,
)
SECRETS = Kind(
    models.Secret,
    selectable=("type",),
    default=config.default_secret,
    check=config.check_secret,
    check_update=config.check_update,
)
EVENTS = Kind(
    models.Event,
    short_names=("ev",),
    selectable=(
        *("reason", "type", "source", "reportingComponent"),
        *(f"involvedObject.{part}" for part in ("kind", "namespace", "name", "uid", "apiVersion")),
        *("involvedObject.resourceVersion", "involvedObject.fieldPath"),
    ),
    name_syntax=PATH_SEGMENT,
)
LEASES = Kind(models.Lease, check=nodes.check_lease, quiet=True)
SIMULATIONS = Kind(simulation.Simulation, writable=False, quiet=True, remembered=False)
COMPONENTS = Kind(simulation.ComponentReport, writable=False, quiet=True, remembered=False)
LOADS = Kind(simulation.Load, writable=False)
POD_REPORTS = Kind(simulation.PodReport, selectable=("nodeName",), quiet=True)

KINDS = (
    *(NAMESPACES, NODES, PODS, REPLICA_SETS, DEPLOYMENTS, CONFIG_MAPS, SECRETS, EVENTS, LEASES),
    *(SIMULATIONS, COMPONENTS, LOADS, POD_REPORTS),
)
BY_PLURAL = {kind.plural: kind for kind in KINDS}
BY_KIND = {kind.kind: kind for kind in KINDS}
