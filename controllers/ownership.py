"""Adoption and release: a selector, not history, decides what a controller owns.

Its counterpart is Kubernetes' ControllerRefManager.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from controllers.base import Controller
from miniplane import Informer
from miniplane.models import Deployment, Pod, ReplicaSet, Resource
from miniplane.protocol import Json

R = TypeVar("R", bound=Resource)


async def claim(
    controller: Controller, owner: Deployment | ReplicaSet, kind: type[R]
) -> list[R] | None:
    """Adopt the orphans that match, release what no longer does, and return what the owner has.

    None means that the owner was deleted and the cache has yet to hear of it.
    """
    selector = owner.spec.selector
    owned, strays = list[R](), list[R]()
    for obj in controller.caches.controlled_by(owner, kind):
        (owned if selector.matches(obj.labels) else strays).append(obj)
    if owner.deleting:
        return owned

    async def release(obj: R) -> None:
        why = f"its labels no longer match {selector}, so {owner.kind} {owner.name} lets it go"
        await controller.edit(obj, ownerReferences=owners_without(obj, owner.uid), why=why)

    async def adopt(obj: R) -> None:
        why = f"it had no controller and matches {selector}, so {owner.kind} {owner.name} adopts it"
        owners = [*owners_without(obj, owner.uid), owner.as_owner().to_wire()]
        owned.append(await controller.edit(obj, ownerReferences=owners, why=why))

    if strays:
        await controller.component.for_each(strays, release)
    orphans = controller.caches.orphans(owner.namespace, kind)
    if orphans := [obj for obj in orphans if selector.matches(obj.labels) and _adoptable(obj)]:
        # What a deleted owner adopted would be collected as its garbage, so ask the API server.
        fresh = await controller.client.get(type(owner), owner.name, owner.namespace)
        if fresh is None or fresh.uid != owner.uid or fresh.deleting:
            return None
        await controller.component.for_each(orphans, adopt)
    return owned


def claimants(owners: Informer[Any]) -> Callable[[Resource], list[str]]:
    """Gives the key of an object's controller or, for an orphan, of all that might adopt it."""
    owners_in = owners.index(lambda owner: [owner.namespace])

    def keys(obj: Resource) -> list[str]:
        if obj.controller:
            return controller_key(obj, owners.kind)
        nearby = owners_in(obj.namespace)
        return [owner.key for owner in nearby if owner.spec.selector.matches(obj.labels)]

    return keys


def controller_key(obj: Resource, kind: type[Resource]) -> list[str]:
    """The key of the object's controller, if it has one of this kind."""
    owner = obj.controller
    return [f"{obj.namespace}/{owner.name}"] if owner and owner.kind == kind.kind else []


def owners_without(obj: Resource, uid: str) -> list[Json]:
    return [owner.to_wire() for owner in obj.metadata.owner_references if owner.uid != uid]


def _adoptable(obj: Resource) -> bool:
    return not obj.deleting and not (isinstance(obj, Pod) and obj.finished)
