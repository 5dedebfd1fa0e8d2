"""Filters: each looks at one Pod and one node, and gives the reasons why it cannot go there.

Their counterparts are kube-scheduler's filter plugins, which run in the same order.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from miniplane.models import Node, Pod, Taint
from miniplane.models.meta import find_condition
from miniplane.models.placement import NodeAffinity, NodeSelectorTerm
from miniplane.quantity import format_amount
from scheduler.affinity import Neighbours, describe
from scheduler.ledger import ANY_ADDRESS, Account, Ledger, Needs

_CORDON = Taint(key="node.kubernetes.io/unschedulable", effect="NoSchedule")
_NOT_READY = Taint(key="node.kubernetes.io/not-ready", effect="NoSchedule")
_UNREACHABLE = Taint(key="node.kubernetes.io/unreachable", effect="NoSchedule")
_TAINTED = "node(s) had untolerated taint(s)"
_NOT_SELECTED = "node(s) didn't match Pod's node affinity/selector"
_NO_PREFERENCE = NodeAffinity()


class Applicant:
    """A Pod that wants a node, with what is worked out once for all nodes."""

    def __init__(self, pod: Pod, ledger: Ledger) -> None:
        self.pod = pod
        self.needs = Needs.of(pod)
        self.neighbours = Neighbours(pod, ledger)
        affinity = pod.spec.affinity
        self.node_affinity = (affinity and affinity.node_affinity) or _NO_PREFERENCE

    def tolerates(self, taint: Taint) -> bool:
        return any(each.tolerates(taint) for each in self.pod.spec.tolerations)


class Reason(NamedTuple):
    # Kubernetes' own words, which are counted over all nodes.
    summary: str
    # What stands in the way on this node, and what would remove it.
    text: str
    remedy: str
    # For a resource: the share of the request that is lacking.
    shortfall: float = 0


def claims(applicant: Applicant, account: Account) -> Iterator[Reason]:
    for volume in applicant.pod.spec.volumes:
        if claim := volume.persistent_volume_claim:
            missing = f'persistentvolumeclaim "{claim.claim_name}" not found'
            remedy = f"make the volume {volume.name} an emptyDir, as storage is not simulated"
            yield Reason(missing, missing, remedy)


def cordon(applicant: Applicant, account: Account) -> Iterator[Reason]:
    if account.node.spec.unschedulable and not applicant.tolerates(_CORDON):
        yield Reason("node(s) were unschedulable", "Cordoned", "uncordon the node")


def taints(applicant: Applicant, account: Account) -> Iterator[Reason]:
    node = account.node
    down = False
    for taint in (*node.spec.taints, *_taints_for_health(node)):
        if taint.effect == "PreferNoSchedule" or applicant.tolerates(taint):
            continue
        if taint.key in (_NOT_READY.key, _UNREACHABLE.key):
            down = True
        elif not (taint.key == _CORDON.key and node.spec.unschedulable):
            name = describe_taint(taint)
            yield Reason(_TAINTED, f"Untolerated taint {name}", f"tolerate or remove {name}")
    if down:
        yield Reason(_TAINTED, "Not Ready", "bring the node's kubelet back")


def node_selector(applicant: Applicant, account: Account) -> Iterator[Reason]:
    for key, value in sorted(applicant.pod.spec.node_selector.items()):
        if account.node.labels.get(key) != value:
            text = f"Lacks the label {key}={value}, which nodeSelector asks for"
            yield Reason(_NOT_SELECTED, text, f"label the node {key}={value}")


def node_affinity(applicant: Applicant, account: Account) -> Iterator[Reason]:
    required, node = applicant.node_affinity.required, account.node
    if required and not required.matches(node.name, node.labels):
        wanted = " or ".join(map(describe_nodes, required.node_selector_terms))
        remedy = f"make the node match {wanted}, or relax the Pod's node affinity"
        yield Reason(_NOT_SELECTED, f"Does not match the node affinity {wanted}", remedy)


def host_ports(applicant: Applicant, account: Account) -> Iterator[Reason]:
    for number, protocol, address in applicant.needs.ports:
        if any(
            (held.number, held.protocol) == (number, protocol)
            and (address == held.address or ANY_ADDRESS in (address, held.address))
            for held in account.ports
        ):
            yield Reason(
                "node(s) didn't have free ports for the requested pod ports",
                f"Host port {number}/{protocol} is taken",
                f"use a host port other than {number}, or delete the Pod that holds it",
            )


def resources(applicant: Applicant, account: Account) -> Iterator[Reason]:
    for resource, needed in sorted(applicant.needs.requests.items()):
        if needed > account.free(resource):
            yield _lacking(resource, needed, account)


def pod_affinity(applicant: Applicant, account: Account) -> Iterator[Reason]:
    for term in applicant.neighbours.missing(account.node):
        summary, key = "node(s) didn't match pod affinity rules", term.topology_key
        if key not in account.node.labels:
            text = f"Lacks the label {key}, which is the Pod affinity's topologyKey"
            yield Reason(summary, text, f"give the node a label {key}")
        else:
            wanted = f"Pod matching {describe(term, applicant.pod)} in the same {key}"
            yield Reason(summary, f"No {wanted}", f"run a {wanted}")


def pod_anti_affinity(applicant: Applicant, account: Account) -> Iterator[Reason]:
    for term in applicant.neighbours.too_near(account.node):
        others, key = describe(term, applicant.pod), term.topology_key
        yield Reason(
            "node(s) didn't match pod anti-affinity rules",
            f"A Pod matching {others} is in the same {key}",
            f"remove the Pods matching {others} from that {key}, or only prefer the anti-affinity",
        )


def anti_affinity_of_others(applicant: Applicant, account: Account) -> Iterator[Reason]:
    for (key, _), selector in applicant.neighbours.objections(account.node):
        yield Reason(
            "node(s) didn't satisfy existing pods anti-affinity rules",
            f"A Pod in the same {key} has anti-affinity to {selector}",
            f"remove the Pod there that keeps {selector} away",
        )


FILTERS: list[Callable[[Applicant, Account], Iterator[Reason]]] = [
    claims,
    cordon,
    taints,
    node_selector,
    node_affinity,
    host_ports,
    resources,
    pod_affinity,
    pod_anti_affinity,
    anti_affinity_of_others,
]


def describe_taint(taint: Taint) -> str:
    """As `kubectl taint` spells it."""
    return f"{taint.key}{'=' if taint.value else ''}{taint.value}:{taint.effect}"


def describe_nodes(term: NodeSelectorTerm) -> str:
    demands = (*term.match_expressions, *term.match_fields)
    return ",".join(str(each.requirement()) for each in demands) or "(an empty term)"


def _taints_for_health(node: Node) -> list[Taint]:
    """The node controller adds this taint in a moment. No Pod should slip in before it does."""
    ready = find_condition(node.status.conditions, "Ready")
    if not ready or ready.status == "True":
        return []
    return [_NOT_READY if ready.status == "False" else _UNREACHABLE]


def _lacking(resource: str, needed: int, account: Account) -> Reason:
    free, size = account.free(resource), account.allocatable[resource]
    if resource == "pods":
        text = f"Too many pods: it takes {size} at most"
        return Reason("Too many pods", text, "remove a Pod from it, or add a node", 1)
    needs, has, gap = (format_amount(resource, each) for each in (needed, free, needed - free))
    if needed > size:
        remedy = f"add a node with {needs} of {resource}, since a Pod cannot be split"
    else:
        remedy = f"release {gap} of the {resource} that is reserved there"
    if free:
        remedy = f"lower the {resource} request to {has}, or {remedy}"
    summary = f"Insufficient {resource}"
    return Reason(summary, f"{summary}: needs {needs}, {has} free", remedy, 1 - free / needed)
