"""Which objects a list or a watch is about, and in what form they are sent."""

from dataclasses import dataclass
from typing import Any

from aiohttp import web

from apiserver import errors
from apiserver.access import READ_ONLY
from apiserver.kinds import POD_REPORTS, SECRETS, Kind
from miniplane import selectors
from miniplane.protocol import Json
from miniplane.selectors import Requirement

# What a field selector sees where a field is left out.
_ZERO = {"spec.unschedulable": "false", "spec.hostNetwork": "false", "status.replicas": "0"}


@dataclass(frozen=True)
class Selection:
    kind: Kind
    namespace: str = ""
    labels: tuple[Requirement, ...] = ()
    fields: tuple[Requirement, ...] = ()

    @classmethod
    def of(cls, request: web.Request, kind: Kind, namespace: str) -> "Selection":
        try:
            labels = selectors.parse_labels(request.query.get("labelSelector", ""))
            fields = selectors.parse_fields(request.query.get("fieldSelector", ""))
        except ValueError as error:
            raise errors.bad_request(str(error)) from None
        for field in fields:
            if field.key not in ("metadata.name", "metadata.namespace", *kind.selectable):
                raise errors.bad_request(f"field label not supported: {field.key}")
        return cls(kind, namespace, tuple(labels), tuple(fields))

    def matches(self, obj: Json | None) -> bool:
        if obj is None or (self.namespace and obj["metadata"]["namespace"] != self.namespace):
            return False
        for field in self.fields:
            if not field.matches({field.key: _field(obj, field.key)}):
                return False
        return not self.labels or selectors.matches(self.labels, obj["metadata"].get("labels", {}))

    def __str__(self) -> str:
        demands = ",".join(map(str, (*self.fields, *self.labels)))
        return f"{self.kind.plural} ({demands})" if demands else self.kind.plural


def _field(obj: Json, path: str) -> str:
    value: Any = obj
    for step in ("source.component" if path == "source" else path).split("."):
        value = value.get(step)
        if value is None:
            return _ZERO.get(path, "")
    return str(value).lower() if isinstance(value, bool) else str(value)


@dataclass(frozen=True)
class View:
    table: bool = False
    include_object: str = ""
    # On the shared listener.
    redacted: bool = False

    @classmethod
    def of(cls, request: web.Request) -> "View":
        table = (
            "as=Table" in request.headers.get("Accept", "") or request.query.get("as") == "Table"
        )
        include = request.query.get("includeObject", "")
        if include not in ("", "None", "Metadata", "Object"):
            raise errors.bad_request("includeObject must be None, Metadata or Object")
        return cls(table, include, request.app.get(READ_ONLY, False))

    def one(self, kind: Kind, obj: Json, now: int, *, headings: bool = True) -> Json:
        if self.table:
            return self.rows(kind, [obj], now, obj["metadata"]["resourceVersion"], headings)
        return self.safe(kind, obj)

    def rows(self, kind: Kind, objects: list[Json], now: int, version: str, headings: bool) -> Json:
        from apiserver.compat.tables import to_table

        shown, include = [self.safe(kind, obj) for obj in objects], self.include_object
        return to_table(
            kind.kind, shown, now=now, version=version, include=include, headings=headings
        )

    def safe(self, kind: Kind, obj: Json) -> Json:
        if self.redacted and kind is SECRETS:
            # `kubectl apply` keeps a copy of the data in an annotation.
            meta = {key: value for key, value in obj["metadata"].items() if key != "annotations"}
            return {**obj, "metadata": meta, "data": dict.fromkeys(obj.get("data", {}), "")}
        if self.redacted and kind is POD_REPORTS:  # a container can print a Secret
            silent: Json = {"log": [], "previousLog": [], "environment": {}}
            return {**obj, "containers": [each | silent for each in obj.get("containers", [])]}
        return obj
