"""The table of nodes that an attempt leaves on its Pod. docs/api.md gives the format.

Kubernetes keeps only the one-line summary; the table is for `describe`, `why` and the dashboard.
"""

import re
from fractions import Fraction

from pydantic import BaseModel

from miniplane.quantity import parse_quantity

_SHORTAGE = re.compile(r"(Insufficient \S+: needs \S+), (\S+) free")


class Row(BaseModel):
    name: str
    reasons: list[str]
    score: int | None
    notes: list[str]


class Table(BaseModel):
    policy: str
    chosen: str | None
    advice: str
    nodes: list[Row]

    def is_news_after(self, annotation: str) -> bool:
        """Whether the nodes are others, or an obstacle in the earlier table has gone or shrunk.

        Nodes that merely got fuller are no news. Nothing retries a Pod for that, so a scheduler
        that starts afresh and tries every Pod must not write it either: a rewind would then
        lead to another future.
        """
        try:
            earlier = Table.model_validate_json(annotation)
            return self._subject() != earlier._subject() or any(
                _has_eased(then, now) for then, now in zip(earlier.nodes, self.nodes, strict=True)
            )
        except ValueError:  # anyone can edit an annotation
            return True

    def _subject(self) -> object:
        return self.policy, self.chosen, [row.name for row in self.nodes]


def _has_eased(then: Row, now: Row) -> bool:
    if then.reasons == now.reasons:
        return False
    standing = dict(map(_obstacle, now.reasons))
    return any(
        obstacle not in standing or standing[obstacle] > free
        for obstacle, free in map(_obstacle, then.reasons)
    )


def _obstacle(reason: str) -> tuple[str, Fraction]:
    """A reason, and apart from it the one figure that changes as Pods come and go."""
    shortage = _SHORTAGE.fullmatch(reason)
    return (shortage[1], parse_quantity(shortage[2])) if shortage else (reason, Fraction())
