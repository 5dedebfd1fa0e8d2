"""Who may write what. It teaches responsibilities and is not authentication: names are believed.

Its counterparts are RBAC and the Node authorizer. Anyone may read, and a caller that is not in
the table may write everything.
"""

import re
from dataclasses import dataclass

from aiohttp import web

from apiserver import errors
from apiserver.kinds import Kind
from miniplane import protocol
from miniplane.protocol import Json

_EDIT = ("update", "patch")
_ALL = ("create", *_EDIT, "delete", "deletecollection")
_EVENTS = {"events": ("create", *_EDIT)}

MAY_WRITE: dict[str, dict[str, tuple[str, ...]]] = {
    "controllers": {
        "deployments/status": _EDIT,
        "replicasets": _ALL,
        "replicasets/status": _EDIT,
        "pods": _ALL,
        "pods/status": _EDIT,
        "nodes": _EDIT,
        "nodes/status": _EDIT,
        "namespaces/status": _EDIT,
        "namespaces/finalize": _EDIT,
        **_EVENTS,
        # The garbage collector and the namespace controller tidy up every kind.
        "*": (*_EDIT, "delete", "deletecollection"),
    },
    "scheduler": {"pods/binding": ("create",), "pods/status": _EDIT, **_EVENTS},
    # Each only for its own node: see `require_own_node`.
    "kubelet": {
        "nodes": ("create", *_EDIT),
        "nodes/status": _EDIT,
        "leases": ("create", *_EDIT),
        "pods": ("delete",),
        "pods/status": _EDIT,
        "podreports": _ALL,
        **_EVENTS,
    },
}
_REAL_COMPONENTS = {"kube-scheduler": "scheduler", "kube-controller-manager": "controllers"}
_NAME = re.compile(r"[\w./-]{1,270}", re.ASCII)

# Set on the application of the shared listener.
READ_ONLY = web.AppKey("read_only", bool)


@dataclass(frozen=True, slots=True)
class Actor:
    # A component, or the tool that a person is using.
    name: str
    is_user: bool = False
    # Whose row of the table applies: the component's own, or that of `kubectl --as NAME`.
    role: str = ""
    read_only: bool = False


def identify(request: web.Request) -> Actor:
    headers, read_only = request.headers, request.app.get(READ_ONLY, False)
    if (component := headers.get(protocol.COMPONENT_HEADER)) and not read_only:
        if not _NAME.fullmatch(component):
            raise errors.bad_request("a component's name has only letters, digits and . / _ -")
        return Actor(component, role=component)
    tool = headers.get(protocol.TOOL_HEADER) or request.query.get("tool")
    named = _NAME.match(tool or headers.get("User-Agent", "").partition("/")[0])
    name = named[0] if named else "user"
    if name in _REAL_COMPONENTS and not read_only:
        return Actor(name, role=_REAL_COMPONENTS[name])
    return Actor(name, True, headers.get("Impersonate-User", ""), read_only)


def may(actor: Actor, verb: str, resource: str) -> bool:
    """`resource` is a plural, with its subresource if any: `pods`, `pods/binding`."""
    if verb in ("get", "list", "watch"):
        return True
    row = MAY_WRITE.get(actor.role.partition("/")[0])
    if actor.read_only or row is None:
        return not actor.read_only
    return verb in row.get(resource, ()) or ("/" not in resource and verb in row.get("*", ()))


def require(actor: Actor, verb: str, kind: Kind, name: str, subresource: str) -> None:
    resource = f"{kind.plural}/{subresource}".rstrip("/")
    if not may(actor, verb, resource):
        cause = f'User "{actor.role}" cannot {verb} resource "{resource}": that is not its job'
        raise errors.forbidden(kind, name, cause)


def require_own_node(actor: Actor, kind: Kind, obj: Json) -> None:
    role, _, own = actor.role.partition("/")
    if role != "kubelet" or kind.plural == "events":
        return
    name = obj["metadata"]["name"]
    about = name if kind.plural in ("nodes", "leases") else obj.get("spec", obj).get("nodeName")
    if about != own:
        raise errors.forbidden(kind, name, f'kubelet "{own}" may only write for its own node')
