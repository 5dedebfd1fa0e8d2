"""What `why` adds for a Service: how its rules came about, and which Pods are in and out."""

from apiserver.kinds.network import PROXY_RULES
from apiserver.simulation.cluster import SimulatedCluster
from apiserver.simulation.why import trail
from miniplane.models import Pod, Service
from miniplane.protocol import Json
from network.endpoints import members, unknown_port_name, why_no_endpoints
from network.hops import View

_MOST_MEMBERS = 50
_LATEST_RULES = 6


def explain_service(
    cluster: SimulatedCluster,
    view: View,
    namespace: str,
    name: str,
    answer: Json,
    *,
    redacted: bool,
) -> None:
    service = view.get(Service, name, namespace)
    if not service:
        return
    if service.spec.type == "ExternalName":
        answer["advice"] = f"It has no Pods. DNS sends its callers to {service.spec.external_name}."
        return
    log = list(cluster.history.writes())
    rules = [w for w in log if w.kind is PROXY_RULES and _is_owned_by(w.subject, service.uid)]
    chain = {write["version"]: write for write in answer["chain"]}
    for write in rules[-_LATEST_RULES:]:
        for each in trail(cluster.history, log, write):
            chain[each.version] = each.to_json(redacted=redacted)
    answer["chain"] = [chain[version] for version in sorted(chain)]
    pods = sorted(members(view, service), key=lambda member: member.is_in)
    answer["members"] = [{"pod": m.pod, "in": m.is_in, "why": m.why} for m in pods[:_MOST_MEMBERS]]
    if service.has_selector and not any(member.is_in for member in pods):
        answer["advice"] = "It has no endpoint: {}. To fix it: {}.".format(
            *why_no_endpoints(view, service)
        )
    elif selected := [pod for pod in view.list(Pod, namespace) if service.selects(pod)]:
        for port in service.spec.ports:
            if unknown := unknown_port_name(port, selected):
                answer["advice"] = "Port {} has no endpoint: {}. To fix it: {}.".format(
                    port.port, *unknown
                )


def _is_owned_by(obj: Json, uid: str) -> bool:
    return any(owner["uid"] == uid for owner in obj["metadata"].get("ownerReferences", []))
