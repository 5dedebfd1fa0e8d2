"""The names that miniplane adds to Kubernetes' wire protocol. A real API server ignores them."""

from typing import Any

Json = dict[str, Any]

GROUP = "miniplane.local"
# Time, history and causes are not objects, so they have routes of their own.
ROUTES = "/miniplane/v1"

# On a Secret that holds a token: the name of its ServiceAccount.
ACCOUNT_NAME_ANNOTATION = "kubernetes.io/service-account.name"
# The token in the kubeconfig of `up`. It means the same as no token.
ADMINISTRATOR_TOKEN = "administrator"
# Marks a kubeconfig's cluster whose port also speaks plain HTTP, which is quicker.
ALSO_HTTP_EXTENSION = f"{GROUP}/also-http"

# Request headers: who writes, and why.
COMPONENT_HEADER = "Miniplane-Component"
PID_HEADER = "Miniplane-Pid"
PROCESS_HEADER = "Miniplane-Process"
LOOP_HEADER = "Miniplane-Loop"
TRIGGER_HEADER = "Miniplane-Trigger"
WHY_HEADER = "Miniplane-Why"
# What a person is using, where User-Agent cannot say it (a browser).
TOOL_HEADER = "Miniplane-Tool"
# The token of the trial that a request is a part of.
TRIAL_HEADER = "Miniplane-Trial"

# Names one unbroken run of the cluster. It changes at a restart or a rewind.
BOOT_HEADER = "Miniplane-Boot"
# Once a component's write was handled: the version of the last write to that kind.
VERSION_HEADER = "Miniplane-Version"

# A watch with this query parameter gets MODIFIED only for objects that are owned or being deleted.
OWNERSHIP_ONLY = "miniplaneOwnershipOnly"

# On a Pod: the scheduler's latest table of nodes, as JSON.
SCHEDULING_ANNOTATION = f"{GROUP}/scheduling"
# On a Node: one of our kubelets registered it.
KUBELET_ANNOTATION = f"{GROUP}/kubelet"

JSON = "application/json"
MERGE_PATCH = "application/merge-patch+json"
JSON_PATCH = "application/json-patch+json"
STRATEGIC_PATCH = "application/strategic-merge-patch+json"
PROTOBUF = "application/vnd.kubernetes.protobuf"
TABLE = "application/json;as=Table;v=v1;g=meta.k8s.io"


def resource_path(api_version: str, plural: str, namespace: str | None, *rest: str) -> str:
    """The REST path of a collection or, with a name and a subresource, of what is in it."""
    root = "/apis" if "/" in api_version else "/api"
    scope = ["namespaces", namespace] if namespace else []
    return "/".join([root, api_version, *scope, plural, *filter(None, rest)])
