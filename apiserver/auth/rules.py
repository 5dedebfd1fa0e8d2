"""Whether a rule allows an action. Its counterpart is RuleAllows in Kubernetes' RBAC authorizer."""

import json
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from miniplane.protocol import Json


class Action(NamedTuple):
    """What someone wants to do: a verb on a resource, or else on a path such as /healthz."""

    verb: str
    group: str = ""
    # With its subresource, if any: `pods` or `pods/log`.
    resource: str = ""
    name: str = ""
    # Empty for a cluster-scoped kind, and for a list across all namespaces.
    namespace: str = ""
    path: str = ""

    def as_rule(self) -> str:
        """A rule that would allow it, as YAML on one line."""
        what = {"apiGroups": self.group, "resources": self.resource}
        fields = ({"nonResourceURLs": self.path} if self.path else what) | {"verbs": self.verb}
        return "{" + ", ".join(f"{key}: {json.dumps([it])}" for key, it in fields.items()) + "}"


def allows(rule: Json, action: Action) -> bool:
    if not _lists(rule, "verbs", action.verb):
        return False
    if action.path:
        return any(_path_matches(each, action.path) for each in rule.get("nonResourceURLs", ()))
    if not _lists(rule, "apiGroups", action.group):
        return False
    subresource, names = action.resource.partition("/")[2], rule.get("resourceNames")
    # `*/scale` stands for the `scale` of every resource.
    of_every_resource = bool(subresource) and _lists(rule, "resources", f"*/{subresource}")
    is_listed = of_every_resource or _lists(rule, "resources", action.resource)
    return is_listed and (not names or action.name in names)


def _lists(rule: Json, field: str, wanted: str) -> bool:
    listed = rule.get(field, ())
    return wanted in listed or "*" in listed


def _path_matches(pattern: str, path: str) -> bool:
    return path.startswith(pattern.rstrip("*")) if pattern.endswith("*") else path == pattern


def actions_in(rule: Json) -> Iterator[Action]:
    """Each single thing that the rule allows. A `*` stays a `*`, which only another `*` allows."""
    verbs, names = rule.get("verbs", ()), rule.get("resourceNames") or [""]
    for each in product(verbs, rule.get("apiGroups", ()), rule.get("resources", ()), names):
        yield Action(*each)
    for verb, path in product(verbs, rule.get("nonResourceURLs", ())):
        yield Action(verb, path=path)
