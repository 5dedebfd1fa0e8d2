"""The caches that all controllers read. Its counterpart is client-go's shared informer factory.

Each question has an index, so that no change to one Pod costs a scan of them all.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from miniplane import Component, Informer
from miniplane.models import (
    ConfigMap,
    Deployment,
    Namespace,
    Node,
    Pod,
    ReplicaSet,
    Resource,
    Secret,
)

R = TypeVar("R", bound=Resource)

KINDS: tuple[type[Resource], ...] = (
    Deployment,
    ReplicaSet,
    Pod,
    ConfigMap,
    Secret,
    Node,
    Namespace,
)


class Caches:
    def __init__(self, component: Component) -> None:
        self.by_kind: dict[str, Informer[Any]] = {
            kind.kind: component.informer(kind) for kind in KINDS
        }
        self.deployments = component.informer(Deployment)
        self.replica_sets = component.informer(ReplicaSet)
        self.pods = component.informer(Pod)
        self.nodes = component.informer(Node)
        self.namespaces = component.informer(Namespace)

        self.pods_on = self.pods.index(lambda pod: [pod.spec.node_name])
        self._by_owner = [informer.index(_owner_uids) for informer in self.by_kind.values()]
        self._by_controller: dict[type[Resource], Callable[[str], list[Any]]] = {
            Pod: self.pods.index(_namespace_and_controller),
            ReplicaSet: self.replica_sets.index(_namespace_and_controller),
        }

    def controlled_by(self, owner: Resource, kind: type[R]) -> list[R]:
        return self._by_controller[kind](f"{owner.namespace}/{owner.uid}")

    def orphans(self, namespace: str, kind: type[R]) -> list[R]:
        """The objects that nothing controls."""
        return self._by_controller[kind](f"{namespace}/")

    def dependents(self, uid: str) -> list[Resource]:
        """The objects of any kind that name this UID as an owner."""
        return [dependent for look_up in self._by_owner for dependent in look_up(uid)]


def _owner_uids(obj: Resource) -> list[str]:
    return [reference.uid for reference in obj.metadata.owner_references]


def _namespace_and_controller(obj: Resource) -> list[str]:
    controller = obj.controller
    return [f"{obj.namespace}/{controller.uid if controller else ''}"]
