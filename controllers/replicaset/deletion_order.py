"""Which Pods go when there are too many: those that will be missed least.

Its counterpart is Kubernetes' ActivePodsWithRanks.
"""

from collections import Counter

from controllers.base import number_in
from controllers.replicaset.counting import ready_since
from miniplane.models import Pod

DELETION_COST = "controller.kubernetes.io/pod-deletion-cost"
_PHASES = {"Pending": 0, "Unknown": 1, "Running": 2}


def in_deletion_order(pods: list[Pod], relatives: list[Pod], now: int) -> list[Pod]:
    crowding = Counter(pod.spec.node_name for pod in relatives)

    def worth(pod: Pod) -> tuple[int | str, ...]:
        """The first line that tells two Pods apart decides, and the smaller goes first."""
        restarts = max((each.restart_count for each in pod.status.container_statuses), default=0)
        return (
            bool(pod.spec.node_name),
            _PHASES.get(pod.status.phase, 0),
            pod.ready,
            number_in(pod, DELETION_COST) or 0,
            -crowding[pod.spec.node_name],
            _rough_age(ready_since(pod), now),
            -restarts,
            _rough_age(pod.metadata.creation_timestamp, now),
            pod.uid,
        )

    return sorted(pods, key=worth)


def _rough_age(since: int | None, now: int) -> int:
    """The log2 of an age in nanoseconds, so that Pods of about the same age count as equal."""
    return 0 if since is None else (max(now - since, 0) * 10**9).bit_length()
