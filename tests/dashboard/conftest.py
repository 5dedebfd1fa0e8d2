import pytest

from tests.dashboard.browser import chromium
from tests.dashboard.browser import page as page


@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched
