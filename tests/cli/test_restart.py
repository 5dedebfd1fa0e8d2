"""`miniplane restart`: a student edits our controller, and replays a moment under their version."""

import json
import os
import shutil
import signal
import socket

import pytest

from cli.cluster.locks import UP, lock_folder
from miniplane.api.connection import kubeconfig_for
from tests.cli.helpers import ALONE, cli, invoke
from tests.support import harness
from tests.support.harness import ROOT, deployment, pod

pytestmark = pytest.mark.slow


def test_edited_code_is_loaded_and_a_mistake_in_it_is_shown(up, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "controllers", tmp_path / "code/controllers")
    paths = os.pathsep.join([str(tmp_path / "code"), str(ROOT)])
    monkeypatch.setitem(harness.ENVIRONMENT, "PYTHONPATH", paths)
    main = tmp_path / "code/controllers/main.py"
    original = main.read_text()
    cluster = up("--paused", "--nodes", 0, "--without", "scheduler")
    cluster.create(deployment("web"))
    cluster.step()
    assert len(cluster.list("pods")) == 2

    main.write_text(original + "\n1 / 0\n")
    failed = cluster.cli("restart", "controllers", check=False)
    assert failed.returncode == 1
    assert "controllers ended while it was starting" in failed.stderr
    assert f'main.py", line {original.count(chr(10)) + 2}' in failed.stderr
    assert failed.stderr.endswith("error: ZeroDivisionError: division by zero\n")

    fewer = "CONTROLLERS = [each for each in CONTROLLERS if each is not ReplicaSetController]\n"
    main.write_text(original + fewer)
    assert "controllers restarted" in cluster.cli("restart", "controllers").stdout
    cluster.command("rewind")
    cluster.step()
    assert (len(cluster.list("replicasets")), len(cluster.list("pods"))) == (1, 0)

    main.write_text(original)
    os.kill(cluster.components()["controllers"]["pid"], signal.SIGSTOP)
    cluster.cli("restart", "controllers")
    cluster.step()
    assert len(cluster.list("pods")) == 2

    cluster.command("stop", name="controllers")
    assert "still stopped" in cluster.cli("restart", "controllers").stdout

    before = cluster.components()["apiserver"]["pid"]
    cli(cluster, "restart apiserver")  # with --server, so through the API server
    assert cluster.components()["apiserver"]["pid"] != before


def test_a_frozen_api_server_is_replaced_and_loses_nothing(up):
    cluster = up("--paused", *ALONE)
    cluster.create(pod("mine"))
    frozen = cluster.components()["apiserver"]["pid"]
    os.kill(frozen, signal.SIGSTOP)
    cluster.cli("restart", "apiserver")
    assert cluster.components()["apiserver"]["pid"] != frozen
    assert cluster.get("pods", "mine")


def test_a_frozen_api_server_that_is_left_behind_is_named(up):
    cluster = up(*ALONE)
    frozen = cluster.components()["apiserver"]["pid"]
    os.kill(frozen, signal.SIGSTOP)
    try:
        cluster.process.kill()
        cluster.process.wait()
        port = cluster.url.rpartition(":")[2]
        refusal = invoke("up", "--dir", cluster.folder, "--port", port, status=1).stderr
        assert f"kill -9 {frozen}" in refusal
    finally:
        os.kill(frozen, signal.SIGKILL)


def test_a_command_advises_up_only_if_none_is_running(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        config = kubeconfig_for(f"http://127.0.0.1:{closed.getsockname()[1]}")
        (tmp_path / "kubeconfig").write_text(json.dumps(config))
        command = ("get", "pods", "--kubeconfig", tmp_path / "kubeconfig")
        with lock_folder(tmp_path, UP):
            assert "`up` is starting it again" in invoke(*command, status=1).stderr
        assert "start one with `miniplane up`" in invoke(*command, status=1).stderr
