"""Pod affinity: where the Pods are that a new Pod must be near, or keep away from.

Its counterpart is kube-scheduler's InterPodAffinity plugin. "Near" means on a node with the same
value of the term's topology key: the same hostname, say, or the same zone.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from miniplane.models import Node, Pod
from miniplane.models.placement import PodAffinity, PodAffinityTerm
from miniplane.selectors import Requirement, matches
from scheduler.ledger import Crowd, Ledger

# A topology key and its value, such as ("topology.kubernetes.io/zone", "east").
Domain = tuple[str, str]

_NO_RULES = PodAffinity()
# How strongly a Pod that must be near others draws new ones of that sort towards itself.
_REQUIRED_WEIGHT = 1


class Neighbours:
    """The placed Pods, as one new Pod sees them. Worked out once, then asked about each node."""

    def __init__(self, pod: Pod, ledger: Ledger) -> None:
        self._pod, self._ledger = pod, ledger
        self._friends = self._find_friends()
        self._shunned = [
            (term, {domain for domain, _ in self._find(term)}) for term in _away(pod).required
        ]
        self._barred: set[tuple[Domain, str]] = set()
        self._points: Counter[Domain] = Counter()
        for term, weight in _preferences(pod):
            for domain, count in self._find(term):
                self._points[domain] += weight * count
        for crowd in ledger.choosy_crowds.values():
            self._heed(crowd)

    def missing(self, node: Node) -> list[PodAffinityTerm]:
        """The Pod's required affinity terms that this node does not meet."""
        terms = required_near(self._pod)
        # The first of a group that wants to be together must be able to go somewhere.
        is_first = not self._friends and all(
            self._selects(term, self._pod, self._pod) for term in terms
        )
        return [
            term
            for term in terms
            if not (domain := _domain(node, term)) or not (is_first or domain in self._friends)
        ]

    def too_near(self, node: Node) -> list[PodAffinityTerm]:
        """The Pod's required anti-affinity terms that this node breaks."""
        return [term for term, domains in self._shunned if _domain(node, term) in domains]

    def objections(self, node: Node) -> list[tuple[Domain, str]]:
        """Where placed Pods keep this one away from the node, and by which selector."""
        return sorted(each for each in self._barred if each[0] in node.labels.items())

    def points(self, node: Node) -> int:
        """The sum of all preferences, for and against."""
        return sum(self._points[domain] for domain in node.labels.items()) if self._points else 0

    def _find_friends(self) -> set[Domain]:
        # As in Kubernetes, one Pod must match all the required terms at once.
        terms = required_near(self._pod)
        return {
            domain
            for crowd in self._crowds_matching(terms)
            for term in terms
            if (domain := self._domain_of(crowd, term))
        }

    def _find(self, term: PodAffinityTerm) -> Iterator[tuple[Domain, int]]:
        for crowd in self._crowds_matching([term]):
            if domain := self._domain_of(crowd, term):
                yield domain, crowd.size

    def _crowds_matching(self, terms: list[PodAffinityTerm]) -> Iterator[Crowd]:
        for crowd in self._ledger.crowds.values() if terms else ():
            if all(self._selects(term, self._pod, crowd.sample) for term in terms):
                yield crowd

    def _heed(self, crowd: Crowd) -> None:
        """Rules work both ways: those of the Pods already placed apply to the newcomer."""
        owner = crowd.sample
        for term in _away(owner).required:
            if self._selects(term, owner, self._pod) and (domain := self._domain_of(crowd, term)):
                self._barred.add((domain, describe(term, owner)))
        required = [(term, _REQUIRED_WEIGHT) for term in required_near(owner)]
        for term, weight in (*required, *_preferences(owner)):
            if self._selects(term, owner, self._pod) and (domain := self._domain_of(crowd, term)):
                self._points[domain] += weight * crowd.size

    def _selects(self, term: PodAffinityTerm, owner: Pod, other: Pod) -> bool:
        """Whether a term in the owner's spec means the other Pod."""
        if term.namespace_selector:
            labels = self._ledger.namespace_labels.get(other.namespace, {})
            in_scope = other.namespace in term.namespaces or term.namespace_selector.matches(labels)
        else:
            in_scope = other.namespace in (term.namespaces or [owner.namespace])
        if not in_scope or not term.label_selector:
            return False
        return matches(_requirements(term, owner), other.labels)

    def _domain_of(self, crowd: Crowd, term: PodAffinityTerm) -> Domain | None:
        account = self._ledger.nodes.get(crowd.node)
        return _domain(account.node, term) if account else None


def required_near(pod: Pod) -> list[PodAffinityTerm]:
    return _near(pod).required


def describe(term: PodAffinityTerm, owner: Pod) -> str:
    """The term's selector, for people to read."""
    if not term.label_selector:
        return "a missing labelSelector"
    return ",".join(map(str, sorted(_requirements(term, owner)))) or "any labels"


def _requirements(term: PodAffinityTerm, owner: Pod) -> list[Requirement]:
    found = term.label_selector.requirements() if term.label_selector else []
    # A real API server has already written these keys into the selector.
    named = {each.key for each in found}
    for operator, keys in (("In", term.match_label_keys), ("NotIn", term.mismatch_label_keys)):
        for key in keys:
            if key in owner.labels and key not in named:
                found.append(Requirement(key, operator, (owner.labels[key],)))
    return found


def _preferences(pod: Pod) -> Iterable[tuple[PodAffinityTerm, int]]:
    for sign, rules in ((1, _near(pod)), (-1, _away(pod))):
        for each in rules.preferred:
            yield each.pod_affinity_term, sign * each.weight


def _domain(node: Node, term: PodAffinityTerm) -> Domain | None:
    value = node.labels.get(term.topology_key)
    return None if value is None else (term.topology_key, value)


def _near(pod: Pod) -> PodAffinity:
    return (pod.spec.affinity and pod.spec.affinity.pod_affinity) or _NO_RULES


def _away(pod: Pod) -> PodAffinity:
    return (pod.spec.affinity and pod.spec.affinity.pod_anti_affinity) or _NO_RULES
