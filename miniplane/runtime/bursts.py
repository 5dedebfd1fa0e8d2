"""Lets a burst of changes pile up, so that one reconcile handles many of them.

Counting 10,000 Pods again as each one becomes Ready would take quadratic time. So after a
reconcile that looked up many objects and had almost nothing to write, its key rests briefly.
"""

import asyncio

from miniplane.simulation.causes import Work, current_work

_MANY = 100
_REAL_SECONDS_FOR_EACH = 0.00005


def note_objects_read(count: int) -> None:
    if count > _MANY and (work := current_work.get()):
        work.objects_read = max(work.objects_read, count)


async def rest_after(work: Work) -> None:
    # One write is a report of the count. More writes are real work, which should not be slowed.
    if work.objects_read and work.writes <= 1 and not work.in_turn:
        await asyncio.sleep(work.objects_read * _REAL_SECONDS_FOR_EACH)
