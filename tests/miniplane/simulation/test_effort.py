"""Which series of requests count as a call that would never end."""

from contextlib import suppress

import pytest

from miniplane import ApiError
from miniplane.simulation.effort import MOST_CREATES, MOST_FRUITLESS, Effort, Stuck

PODS = "/api/v1/namespaces/default/pods"


def send(method, path_for, times, *, refused=False):
    effort = Effort(is_awaited=True)
    for number in range(times):
        effort.count_request(method, path_for(number))
        with suppress(ApiError), effort.excused():
            if refused:
                raise ApiError(404, "NotFound", "")
    return effort


@pytest.mark.parametrize(
    ("method", "path_for", "refused"),
    [
        ("GET", lambda n: f"{PODS}/web-{n % 50}", False),
        ("GET", lambda n: f"{PODS}/guess-{n}", True),
        ("GET", lambda n: f"/api/v1/namespaces/guess-{n}/pods", False),
        ("POST", lambda n: f"/api/v1/namespaces/guess-{n}/pods", True),
        ("PATCH", lambda n: f"{PODS}/web-{n % 50}", False),
    ],
)
def test_a_call_that_gets_nowhere_is_ended_whatever_its_urls(method, path_for, refused):
    with pytest.raises(Stuck, match="repeats or were refused"):
        send(method, path_for, MOST_FRUITLESS + 100, refused=refused)


@pytest.mark.parametrize(
    ("method", "path_for"),
    [
        ("GET", lambda n: f"{PODS}/web-{n}"),
        ("PATCH", lambda n: f"{PODS}/web-{n}/status"),
        ("POST", lambda n: f"{PODS}/web-{n}/binding"),
        ("POST", lambda n: PODS),
    ],
)
def test_one_request_for_each_of_many_objects_is_sound(method, path_for):
    assert send(method, path_for, MOST_CREATES).fruitless == 0
