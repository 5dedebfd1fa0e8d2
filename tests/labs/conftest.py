import pytest

from tests.labs.terminal import Terminal


@pytest.fixture
def terminal(shared_cluster, tmp_path, monkeypatch):
    """A new student's terminal, in an empty folder. Starting a lab resets the cluster."""
    monkeypatch.chdir(tmp_path)
    progress = shared_cluster.folder / "progress.json"
    progress.unlink(missing_ok=True)
    printed = len(shared_cluster.output)
    opened = Terminal(shared_cluster)
    yield opened
    opened.interrupt()
    progress.unlink(missing_ok=True)
    assert "Traceback" not in "".join(shared_cluster.output[printed:])
