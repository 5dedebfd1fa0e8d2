import pytest

from miniplane.simulation.causes import THE_CLOCK, Work
from miniplane.simulation.faults import Faults
from miniplane.simulation.runaways import Runaways
from miniplane.simulation.turns import MOST_ROUNDS


@pytest.mark.parametrize(
    ("loops", "beginnings"),
    [
        (["a"], ["Each call probably"]),
        (["a", "b"], ["It took turns with b,", "It took turns with a,"]),
    ],
)
def test_loops_that_wake_each_other_name_each_other(loops, beginnings):
    faults = Faults(lambda: None)
    runaways = Runaways(faults)
    for loop in ["bystander", *loops * MOST_ROUNDS]:
        work = Work(loop, THE_CLOCK, key="default/web")
        runaways.call_began(work)
        assert not runaways.must_end_loop(work)
    for fault, beginning in zip(faults.summary(), beginnings, strict=True):
        assert fault.advice.startswith(beginning)
