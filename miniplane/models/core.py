"""The small core kinds: Namespace, ConfigMap, Secret and Event."""

import base64
from typing import Annotated

from pydantic import AfterValidator, Field

from miniplane.models.base import Int32, MicroTime, Model, Time, descriptive
from miniplane.models.meta import Condition, Resource


def _base64(text: str) -> str:
    unwrapped = text.replace("\r", "").replace("\n", "")
    try:
        base64.b64decode(unwrapped, validate=True)
    except ValueError:
        raise ValueError("must be base64; plain text goes under a Secret's stringData") from None
    return unwrapped


Base64 = Annotated[str, AfterValidator(_base64)]


class NamespaceSpec(Model):
    """What must happen before a namespace can go."""

    finalizers: Annotated[list[str], "`kubernetes` stays here until it has been emptied."] = []


class NamespaceStatus(Model):
    """Whether a namespace takes new objects."""

    phase: Annotated[str, "Active or Terminating."] = ""
    conditions: Annotated[list[Condition], "What holds up its deletion."] = []


class Namespace(Resource):
    """A scope for names. Deleting it deletes all that is in it."""

    api_version = "v1"
    kind = "Namespace"
    plural = "namespaces"
    namespaced = False

    spec: Annotated[NamespaceSpec, "Its finalizers."] = Field(default_factory=NamespaceSpec)
    status: Annotated[NamespaceStatus, "Its phase."] = Field(default_factory=NamespaceStatus)


class ConfigMap(Resource):
    """Settings for Pods. A Pod that needs a missing one waits for it."""

    api_version = "v1"
    kind = "ConfigMap"
    plural = "configmaps"

    data: Annotated[dict[str, str], "Text, by key."] = {}
    binary_data: Annotated[dict[str, Base64], "Bytes in base64, by key."] = {}
    immutable: Annotated[bool | None, "Once true, the data cannot be changed."] = None


class Secret(Resource):
    """Like a ConfigMap, for passwords. It is encoded, not encrypted."""

    api_version = "v1"
    kind = "Secret"
    plural = "secrets"

    type: Annotated[str, "What the data is for. It cannot be changed."] = "Opaque"
    data: Annotated[dict[str, Base64], "Bytes in base64, by key."] = {}
    string_data: Annotated[dict[str, str], "Plain text, moved into data when written."] = {}
    immutable: Annotated[bool | None, "Once true, the data cannot be changed."] = None


class ObjectReference(Model):
    """Names an object, or a part of one."""

    api_version: Annotated[str, "Its API version."] = ""
    kind: Annotated[str, "Its kind."] = ""
    namespace: Annotated[str, "Its namespace."] = ""
    name: Annotated[str, "Its name."] = ""
    uid: Annotated[str, "Its UID."] = ""
    resource_version: Annotated[str, "Its version at the time."] = ""
    field_path: Annotated[str, "The part, such as spec.containers{web}."] = ""


class EventSource(Model):
    """Who reported an Event."""

    component: Annotated[str, "The controller, scheduler or kubelet."] = ""
    host: Annotated[str, "A kubelet's node."] = ""


class Event(Resource):
    """A note for people about something that happened. No component reads it."""

    api_version = "v1"
    kind = "Event"
    plural = "events"

    involved_object: Annotated[ObjectReference, "What it is about."] = Field(
        default_factory=ObjectReference
    )
    type: Annotated[str, "Normal or Warning."] = ""
    reason: Annotated[str, "What happened, in one word."] = ""
    message: Annotated[str, "What happened, in a sentence."] = ""
    source: Annotated[EventSource, "Who says so."] = Field(default_factory=EventSource)
    reporting_component: Annotated[str, "The same as source.component."] = ""
    count: Annotated[Int32, "How often it has happened."] = 0
    first_timestamp: Annotated[Time | None, "The first time."] = None
    last_timestamp: Annotated[Time | None, "The latest time."] = None
    event_time: Annotated[MicroTime | None, "The first time, as newer writers give it."] = None

    unsimulated = {
        "action": descriptive(str, "What was being done."),
        "reportingInstance": descriptive(str, "Which copy of the component says so."),
    }
