"""`scale`: one small view of any kind that has replicas. A write to it changes only the count."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from aiohttp import web

from apiserver import errors, objects, system_fields
from apiserver.cluster import Cluster
from apiserver.decoding import read, refuse_faults
from apiserver.http.wire import reply_as_accepted
from apiserver.json_paths import dig, with_value
from apiserver.kind import Subresource
from apiserver.patch.ownership.entries import owners_of, to_managed_fields
from apiserver.patch.ownership.paths import path_of
from apiserver.patch.ownership.scale import owners_after_scaling, owners_of_scale
from apiserver.patch.ownership.writer import with_owners
from apiserver.patch.patches import patch_handler
from apiserver.request import Request
from apiserver.rest import update_handler
from apiserver.validation.common import not_negative
from apiserver.validation.problems import Problems
from miniplane.models.base import Int32, Model
from miniplane.protocol import Json

_IDENTITY = ("name", "namespace", "uid", "resourceVersion", "creationTimestamp")


class _ScaleSpec(Model):
    replicas: Int32 = 0


@dataclass(frozen=True)
class Scale:
    # Gives the label selector of the object's Pods, as text.
    selector: Callable[[Json], str]
    wanted_path: str = "spec.replicas"
    counted_path: str = "status.replicas"

    def subresource(self) -> Subresource:
        handlers = {
            "get": self._handle_get,
            "update": update_handler(self._update),
            "patch": patch_handler(self._update, self._view_with_owners),
        }
        return Subresource(handlers, "autoscaling/v1", "Scale")

    def validate(self, obj: Json) -> Problems:
        for path in (self.wanted_path, self.counted_path):
            yield from not_negative(path, dig(obj, path, 0))

    def _view(self, obj: Json) -> Json:
        replicas, selector = dig(obj, self.wanted_path, 0), self.selector(obj)
        return {
            "kind": "Scale",
            "apiVersion": "autoscaling/v1",
            "metadata": {key: obj["metadata"][key] for key in _IDENTITY if key in obj["metadata"]},
            "spec": {"replicas": replicas} if replicas else {},
            "status": {"replicas": dig(obj, self.counted_path, 0)}
            | ({"selector": selector} if selector else {}),
        }

    def _view_with_owners(self, obj: Json) -> Json:
        owners = owners_of_scale(owners_of(obj), path_of(self.wanted_path))
        return with_value(self._view(obj), "metadata.managedFields", to_managed_fields(owners))

    async def _handle_get(
        self, cluster: Cluster, request: Request, http: web.Request
    ) -> web.Response:
        obj = cluster.find(request.kind, request.namespace, request.name)
        if dig(obj, self.wanted_path, -1) < 0:
            raise errors.bad_request(
                f'the spec replicas field ".{self.wanted_path}" does not exist'
            )
        return reply_as_accepted(http, self._view(obj))

    def _update(self, cluster: Cluster, request: Request, old: Json, scale: Json) -> Json:
        replicas = read(_ScaleSpec, scale.get("spec") or {}, "Scale", strict=True).replicas
        refuse_faults(request.kind, request.name, list(not_negative("spec.replicas", replicas)))
        system_fields.check_preconditions(request.kind, old, scale, needs_version=False)
        # The rest of the object was warned about when it was written.
        quietly = replace(request, warnings=[])
        scaled = with_value(old, self.wanted_path, replicas)
        views = self._view(old), self._view(scaled)
        owners = owners_after_scaling(request, owners_of(old), path_of(self.wanted_path), *views)
        return self._view(objects.update(cluster, with_owners(quietly, owners), old, scaled))
