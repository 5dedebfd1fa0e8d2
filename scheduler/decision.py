"""One attempt to place one Pod: filter the nodes, then choose among those that are left.

Its counterpart is kube-scheduler's scheduling cycle. It reads the ledger and changes nothing.
"""

from collections import Counter
from typing import NamedTuple

from miniplane.models import Pod
from scheduler.filters import FILTERS, Applicant, Reason
from scheduler.ledger import Account, Ledger
from scheduler.scores import Score, score
from scheduler.table import Row, Table

POLICIES = ("first-fit", "least-allocated")

# The table travels in an annotation, and those are limited in size.
MOST_ROWS = 50
_LONGEST_TEXT = 300


class Decision(NamedTuple):
    # Empty if the Pod fits nowhere.
    node: str
    why: str
    table: Table


def decide(pod: Pod, ledger: Ledger, policy: str) -> Decision:
    applicant = Applicant(pod, ledger)
    reasons = {name: _filter(applicant, account) for name, account in ledger.nodes.items()}
    left = [name for name in reasons if not reasons[name]]
    if not left:
        return Decision("", _summary(pod, reasons), _table(policy, None, reasons, {}))

    rated = score(applicant, [ledger.nodes[name] for name in left], policy)
    scores = dict(zip(left, rated, strict=True))

    def merit(name: str) -> tuple[float, int]:
        # Pods without requests change no score, and should still be spread.
        crowding = ledger.nodes[name].reserved["pods"] if policy == "least-allocated" else 0
        return _mean(scores[name]), -crowding

    # Of equals, `max` takes the first, and the nodes are in name order. That is first-fit.
    chosen = max(left, key=merit)
    return Decision(
        chosen, _explain(chosen, scores, len(reasons)), _table(policy, chosen, reasons, scores)
    )


def _filter(applicant: Applicant, account: Account) -> list[Reason]:
    return [reason for check in FILTERS for reason in check(applicant, account)]


def _mean(scores: list[Score]) -> float:
    total = sum(each.value * each.weight for each in scores)
    # Rounded, so that a float's last digit neither breaks a tie nor turns a 7 into a 6.
    return round(total / sum(each.weight for each in scores), 9) if scores else 0


def _explain(chosen: str, scores: dict[str, list[Score]], nodes: int) -> str:
    if len(scores) == 1:
        return f"the Pod fits only on {chosen}"
    fits = f"the Pod fits on {len(scores)} of {nodes} nodes"
    if not scores[chosen]:
        return f"{fits}, and {chosen} is the first by name"
    return f"{fits}, and none scores above {chosen}, with {int(_mean(scores[chosen]))} of 10"


def _summary(pod: Pod, reasons: dict[str, list[Reason]]) -> str:
    """Kubernetes' own message, which counts only the first filter that each node failed."""
    if not reasons:
        return "no nodes available to schedule pods"
    counts: Counter[str] = Counter()
    for found in reasons.values():
        # One filter covers all resources, so a node can be short of several at once.
        first = [each for each in found if each.shortfall] if found[0].shortfall else found[:1]
        counts.update(each.summary for each in first)
    # A missing claim is no fault of any node, so it comes without a count.
    has_claim = any(volume.persistent_volume_claim for volume in pod.spec.volumes)
    items = sorted(text if has_claim else f"{count} {text}" for text, count in counts.items())
    return f"0/{len(reasons)} nodes are available: {', '.join(items)}."


def _advice(reasons: dict[str, list[Reason]]) -> str:
    """What would make the Pod fit, on the node where that takes least."""
    if not reasons:
        return "Add a node."

    def effort(name: str) -> tuple[int, float]:
        return len(reasons[name]), sum(each.shortfall for each in reasons[name])

    nearest = min(reasons, key=effort)
    remedies = "; also ".join(each.remedy[:_LONGEST_TEXT] for each in reasons[nearest])
    return f"{nearest} comes closest: {remedies}."


def _table(
    policy: str,
    chosen: str | None,
    reasons: dict[str, list[Reason]],
    scores: dict[str, list[Score]],
) -> Table:
    def row(name: str) -> Row:
        rated = scores.get(name, [])
        return Row(
            name=name,
            reasons=[each.text[:_LONGEST_TEXT] for each in reasons[name]],
            score=int(_mean(rated)) if rated else None,
            notes=[each.note[:_LONGEST_TEXT] for each in rated if each.note],
        )

    rows = [row(name) for place, name in enumerate(reasons) if place < MOST_ROWS or name == chosen]
    advice = "" if chosen else _advice(reasons)
    return Table(policy=policy, chosen=chosen, advice=advice, nodes=rows)
