"""Adds up what a namespace uses, and writes that into each ResourceQuota's status.

It only reports. The API server refuses what would pass a quota (admission/resource_quota.py).
Its counterpart is Kubernetes' resource quota controller.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

from controllers.shared.inventory import inventory_of
from controllers.shared.summary import Summary
from miniplane import Component, Informer
from miniplane.models import Pod, Resource, Service
from miniplane.models.persistent_volume_claim import PersistentVolumeClaim
from miniplane.models.resource_quota import ResourceQuota, ResourceQuotaSpec, ResourceQuotaStatus
from miniplane.protocol import Json
from miniplane.quota import PODS, as_quantity, is_counted, is_measured, released_at, usage


class ResourceQuotaController:
    async def reconcile(self, key: str) -> None:
        quota, now = self.quotas.get(key), self.component.clock.now()
        if quota is None:
            return
        objects = [self._read(each) for each in self.inventory.in_namespace(quota.namespace)]
        releases = [released_at(obj) for resource, obj in objects if resource == PODS]
        if later := [time for time in releases if time and time > now]:
            self.loop.wake_at(key, min(later))
        served = {model.resource_name() for model in self.inventory.kinds.preferred.values()}
        status = status_of(quota.spec, objects, served, now)
        if status != quota.status:
            totals = (f"{name} {used} of {status.hard[name]}" for name, used in status.used.items())
            why = f"counted {', '.join(totals) or 'nothing'}"
            await self.client.replace(quota.replace(status=status), subresource="status", why=why)

    def __init__(self, component: Component) -> None:
        self.component, self.client = component, component.client
        self.quotas = component.informer(ResourceQuota)
        self._quotas_in = self.quotas.index(lambda quota: [quota.namespace])
        self.loop = component.loop("resourcequota-controller", self.reconcile)
        self.loop.watch(self.quotas)
        # For these kinds the spec matters. For any other, it is enough to know that it exists.
        self.detailed: dict[str, Informer[Any]] = {
            model.plural: component.informer(model)
            for model in (Pod, Service, PersistentVolumeClaim)
        }
        # Turning an object into JSON is slow, so the result is kept until the object changes.
        self._json_by_uid: dict[str, Json] = {}
        for informer in self.detailed.values():
            informer.subscribe(self._forget_json)
            self.loop.watch(informer, lambda obj: self._keys_in(obj.namespace))
        self.inventory = inventory_of(component)
        self.inventory.subscribe(self._count_again)

    def _keys_in(self, namespace: str) -> list[str]:
        return [quota.key for quota in self._quotas_in(namespace)]

    def _count_again(self, old: Summary | None, new: Summary | None) -> None:
        changed = None if old and new else old or new
        if changed and is_counted(changed.model.resource_name()):
            for key in self._keys_in(changed.namespace):
                self.loop.add(key)

    def _forget_json(self, old: Resource | None, _: Resource | None) -> None:
        if old:
            self._json_by_uid.pop(old.uid, None)

    def _read(self, summary: Summary) -> tuple[str, Json]:
        resource = summary.model.resource_name()
        informer = self.detailed.get(resource)
        obj = informer and informer.get(f"{summary.namespace}/{summary.name}")
        if obj and obj.uid not in self._json_by_uid:
            self._json_by_uid[obj.uid] = {"spec": {}, "status": {}, **obj.to_wire()}
        return resource, self._json_by_uid[obj.uid] if obj else {}


def status_of(
    quota: ResourceQuotaSpec, objects: Iterable[tuple[str, Json]], served: Collection[str], now: int
) -> ResourceQuotaStatus:
    """Each object comes with the name of its kind's collection, such as `deployments.apps`."""
    total: Counter[str] = Counter()
    for resource, obj in objects:
        total.update(usage(quota, resource, obj, now))
    names = [name for name in sorted(quota.hard) if is_measured(name, served)]
    used = {name: as_quantity(name, total[name]) for name in names}
    return ResourceQuotaStatus(hard=quota.hard, used=used)
