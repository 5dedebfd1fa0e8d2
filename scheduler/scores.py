"""Scores: each rates the nodes that passed the filters, from 0 to 10.

Their counterparts are kube-scheduler's score plugins, which have the same weights.
"""

from typing import NamedTuple

from miniplane.quantity import format_amount
from scheduler.filters import Applicant, describe_nodes, describe_taint
from scheduler.ledger import Account

TOP = 10


class Score(NamedTuple):
    value: float
    note: str = ""
    weight: int = 1


def score(applicant: Applicant, accounts: list[Account], policy: str) -> list[list[Score]]:
    """For each node, the scores that apply. The node's own score is their weighted mean."""
    opinions = [
        (1, least_allocated(applicant, accounts) if policy == "least-allocated" else []),
        (2, preferred_nodes(applicant, accounts)),
        (2, preferred_pods(applicant, accounts)),
        (3, untainted(applicant, accounts)),
    ]
    return [
        [scores[index]._replace(weight=weight) for weight, scores in opinions if scores]
        for index in range(len(accounts))
    ]


def least_allocated(applicant: Applicant, accounts: list[Account]) -> list[Score]:
    """The share of CPU and of memory that would be free with the Pod there, averaged."""

    def rate(account: Account) -> Score:
        requests = applicant.needs.requests
        left = {name: account.free(name) - requests[name] for name in ("cpu", "memory")}
        share = sum(left[name] / (account.allocatable[name] or 1) for name in left) / len(left)
        note = " and ".join(f"{format_amount(name, left[name])} {name}" for name in left)
        return Score(TOP * share, f"{note} left")

    return [rate(account) for account in accounts]


def preferred_nodes(applicant: Applicant, accounts: list[Account]) -> list[Score]:
    """The weights of the Pod's preferred node affinities that the node meets."""

    def rate(account: Account) -> Score:
        node, preferred = account.node, applicant.node_affinity.preferred
        met = [each for each in preferred if each.preference.matches(node.name, node.labels)]
        notes = (f"matches {describe_nodes(each.preference)} (+{each.weight})" for each in met)
        return Score(sum(each.weight for each in met), ", ".join(notes))

    return _relative([rate(each) for each in accounts]) if applicant.node_affinity.preferred else []


def preferred_pods(applicant: Applicant, accounts: list[Account]) -> list[Score]:
    """A preference's weight for each Pod nearby that it names: plus for, and minus against."""
    points = [applicant.neighbours.points(account.node) for account in accounts]
    worst = min(points)
    return _relative(
        [Score(each - worst, f"{each:+} for the Pods near it" if each else "") for each in points]
    )


def untainted(applicant: Applicant, accounts: list[Account]) -> list[Score]:
    """The fewer PreferNoSchedule taints the Pod does not tolerate, the better."""

    def count(account: Account) -> Score:
        found = [
            f"has the taint {describe_taint(taint)}"
            for taint in account.node.spec.taints
            if taint.effect == "PreferNoSchedule" and not applicant.tolerates(taint)
        ]
        return Score(len(found), ", ".join(found))

    counts = _relative([count(account) for account in accounts])
    return [Score(TOP - each.value, each.note) for each in counts]


def _relative(points: list[Score]) -> list[Score]:
    """Scaled so that the most points make 10. If no node has any, there is nothing to say."""
    most = max(each.value for each in points)
    return [Score(TOP * each.value / most, each.note) for each in points] if most else []
