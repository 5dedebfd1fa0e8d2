"""What all kinds share: metadata, owners, selectors and conditions."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import Field

from miniplane.models.base import Int64, Model, Time, descriptive
from miniplane.models.merging import AS_SET, ATOMIC, keyed_by
from miniplane.protocol import Json
from miniplane.selectors import Requirement, matches

_MANAGED_FIELDS_ENTRY = {
    **dict.fromkeys(("manager", "operation", "apiVersion", "fieldsType", "subresource"), str),
    "time": Time,
    "fieldsV1": Any,
}


class OwnerReference(Model):
    """Names an object that this one depends on."""

    merging = ATOMIC

    api_version: Annotated[str, "The owner's API version."] = ""
    kind: Annotated[str, "The owner's kind."] = ""
    name: Annotated[str, "The owner's name, in the same namespace."] = ""
    uid: Annotated[str, "The owner's UID. The same name with another UID is not the owner."] = ""
    controller: Annotated[bool | None, "True for the one owner that manages the object."] = None
    block_owner_deletion: Annotated[
        bool | None, "Whether a foreground deletion of the owner waits for this object."
    ] = None


class ObjectReference(Model):
    """Names an object, or a part of one."""

    merging = ATOMIC

    api_version: Annotated[str, "Its API version."] = ""
    kind: Annotated[str, "Its kind."] = ""
    namespace: Annotated[str, "Its namespace."] = ""
    name: Annotated[str, "Its name."] = ""
    uid: Annotated[str, "Its UID."] = ""
    resource_version: Annotated[str, "Its version at the time."] = ""
    field_path: Annotated[str, "The part, such as spec.containers{web}."] = ""


class ObjectMeta(Model):
    """An object's identity, labels and owners."""

    name: Annotated[str, "Unique among the objects of this kind in the namespace."] = ""
    generate_name: Annotated[str, "A prefix, from which the API server makes the name."] = ""
    namespace: Annotated[str, "The namespace that holds the object."] = ""
    uid: Annotated[str, "Tells this object from any other that ever had its name."] = ""
    resource_version: Annotated[
        str, "The version of the last write. A write that carries an older one gets 409."
    ] = ""
    generation: Annotated[Int64, "Rises with each change to the desired state."] = 0
    creation_timestamp: Annotated[Time | None, "When it was created, in cluster time."] = None
    deletion_timestamp: Annotated[Time | None, "Once deleted: when it should be gone."] = None
    deletion_grace_period_seconds: Annotated[Int64 | None, "The grace it was deleted with."] = None
    labels: Annotated[dict[str, str], "What selectors match."] = {}
    annotations: Annotated[dict[str, str], "Notes for tools and people."] = {}
    owner_references: Annotated[
        list[OwnerReference],
        "When all of these are gone, the object is collected.",
        keyed_by("uid"),
    ] = []
    finalizers: Annotated[
        list[str], "A deleted object stays until this list is empty.", AS_SET
    ] = []

    unsimulated = {
        "managedFields": descriptive(
            [_MANAGED_FIELDS_ENTRY],
            "Which manager owns each field, for server-side apply. An empty list clears it.",
            kept_if_empty=True,
        ),
        "selfLink": descriptive(str, "No longer filled in by Kubernetes."),
    }


class Resource(Model):
    """An object that the API server stores."""

    api_version: ClassVar[str]
    kind: ClassVar[str]
    plural: ClassVar[str]
    namespaced: ClassVar[bool] = True

    metadata: Annotated[ObjectMeta, "Its name, labels and owners."] = Field(
        default_factory=ObjectMeta
    )

    @classmethod
    def resource_name(cls) -> str:
        """The plural and the group, such as `deployments.apps`. No two kinds share it."""
        return f"{cls.plural}.{cls.api_version.rpartition('/')[0]}".rstrip(".")

    @property
    def name(self) -> str:
        return self.metadata.name

    @property
    def namespace(self) -> str:
        return self.metadata.namespace

    @property
    def uid(self) -> str:
        return self.metadata.uid

    @property
    def labels(self) -> dict[str, str]:
        return self.metadata.labels

    @property
    def key(self) -> str:
        """`namespace/name`, or the name alone: what caches and queues know the object by."""
        meta = self.metadata
        return f"{meta.namespace}/{meta.name}" if meta.namespace else meta.name

    @property
    def deleting(self) -> bool:
        return self.metadata.deletion_timestamp is not None

    @property
    def controller(self) -> OwnerReference | None:
        """The one owner that manages this object."""
        for owner in self.metadata.owner_references:
            if owner.controller:
                return owner
        return None

    def annotated(self, changes: Mapping[str, str | None]) -> Self:
        """A copy with these annotations set. None removes one."""
        merged = {**self.metadata.annotations, **changes}
        kept = {key: value for key, value in merged.items() if value is not None}
        return self.replace(metadata=self.metadata.replace(annotations=kept))

    def as_owner(self) -> OwnerReference:
        """The reference that makes this object the controller of another."""
        return OwnerReference(
            api_version=self.api_version,
            kind=self.kind,
            name=self.name,
            uid=self.uid,
            controller=True,
            block_owner_deletion=True,
        )

    def to_wire(self) -> Json:
        return {"apiVersion": self.api_version, "kind": self.kind, **super().to_wire()}


R = TypeVar("R", bound=Resource)


def newest(objects: Iterable[R]) -> R | None:
    """The one that was created last. Of several from the same second, the first by name."""
    return min(
        objects, key=lambda it: (-(it.metadata.creation_timestamp or 0), it.name), default=None
    )


@cache
def untyped(api_version: str, kind: str, plural: str, *, namespaced: bool = True) -> type[Any]:
    """A model for any kind. It types the metadata, and keeps the other fields as plain JSON."""
    names = {"api_version": api_version, "kind": kind, "plural": plural, "namespaced": namespaced}
    fields = {"__annotations__": {"spec": Any, "status": Any}, "spec": {}, "status": {}}
    # The module's name tells `to_wire` that this is not a built-in model.
    return type(kind, (Resource,), {"__module__": "untyped", **names, **fields})


class Expression(Model):
    """One demand on one label."""

    key: Annotated[str, "The label's key."] = ""
    operator: Annotated[str, "In, NotIn, Exists or DoesNotExist; for nodes also Gt and Lt."] = ""
    values: Annotated[list[str], "What the label's value is compared with."] = []

    def requirement(self) -> Requirement:
        return Requirement(self.key, self.operator, tuple(self.values))


class LabelSelector(Model):
    """Matches the objects whose labels meet all of its demands."""

    merging = ATOMIC

    match_labels: Annotated[dict[str, str], "Labels that must have these values."] = {}
    match_expressions: Annotated[list[Expression], "Further demands on labels."] = []

    def requirements(self) -> list[Requirement]:
        exact = [Requirement(key, "In", (value,)) for key, value in self.match_labels.items()]
        return exact + [expression.requirement() for expression in self.match_expressions]

    def matches(self, labels: Mapping[str, str]) -> bool:
        return self.match_labels.items() <= labels.items() and matches(
            (expression.requirement() for expression in self.match_expressions), labels
        )

    def __str__(self) -> str:
        return ",".join(map(str, sorted(self.requirements())))


class Condition(Model):
    """One fact about an object's state, with its reason."""

    type: Annotated[str, "Which fact this is."] = ""
    status: Annotated[str, "True, False or Unknown."] = ""
    reason: Annotated[str, "Why, in one word."] = ""
    message: Annotated[str, "Why, in a sentence."] = ""
    last_transition_time: Annotated[Time | None, "When the status last changed."] = None
    last_probe_time: Annotated[Time | None, "On a Pod: when a writer last checked it."] = None
    last_update_time: Annotated[Time | None, "On a Deployment: when it last progressed."] = None
    last_heartbeat_time: Annotated[Time | None, "On a Node: when it was last reported."] = None
    observed_generation: Annotated[Int64, "On a Pod: the generation that it describes."] = 0


def find_condition(conditions: Iterable[Condition], type_: str) -> Condition | None:
    return next((condition for condition in conditions if condition.type == type_), None)


def is_true(conditions: Iterable[Condition], type_: str) -> bool:
    return any(condition.type == type_ and condition.status == "True" for condition in conditions)


def with_condition(conditions: list[Condition], new: Condition, now: int) -> list[Condition]:
    """The list with this condition set. Its transition time moves only if its status does."""
    old = find_condition(conditions, new.type)
    since = old.last_transition_time if old and old.status == new.status else now
    new = new.replace(last_transition_time=since)
    return [new if each is old else each for each in conditions] if old else [*conditions, new]
