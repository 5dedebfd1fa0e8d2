from contextlib import closing

import pytest

from tests.compat.wire import Wire


@pytest.fixture
def ours(cluster):
    with closing(Wire(cluster)) as wire:
        yield wire


@pytest.fixture
def theirs(real):
    with closing(Wire(real)) as wire:
        yield wire


@pytest.fixture(params=["ours", "theirs"], ids=["miniplane", "kubernetes"])
def api(request):
    """Each API server in turn, with no controller at work: ours are paused, and theirs absent."""
    return request.getfixturevalue(request.param)
