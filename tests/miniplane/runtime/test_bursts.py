from unittest.mock import AsyncMock

import pytest

from miniplane.models import ObjectMeta, Pod
from miniplane.runtime.bursts import rest_after
from miniplane.runtime.indexes import Index
from miniplane.simulation.causes import THE_CLOCK, Work


@pytest.mark.parametrize(
    ("pods", "writes", "in_turn", "rests"),
    [(2000, 1, False, [0.1]), (100, 1, False, []), (2000, 2, False, []), (2000, 1, True, [])],
    ids=["a large recount", "a small one", "real work", "in a turn"],
)
async def test_a_key_rests_only_after_a_large_recount(pods, writes, in_turn, rests, monkeypatch):
    monkeypatch.setattr("asyncio.sleep", sleep := AsyncMock())
    look_up = Index(lambda pod: ["all"])
    for number in range(pods):
        look_up.update(None, Pod(metadata=ObjectMeta(name=str(number))))
    with Work("counter", THE_CLOCK, in_turn, writes).as_current() as work:
        look_up("all")
    await rest_after(work)
    assert [call.args[0] for call in sleep.await_args_list] == pytest.approx(rests)
