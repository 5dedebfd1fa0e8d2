"""`up` as a process. A cluster costs seconds, so each test walks one through several trials."""

import json
import os
import resource
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from miniplane.api.blocking import BlockingClient
from miniplane.api.connection import Connection, find_cluster
from miniplane.api.errors import ApiError
from tests.cli.helpers import ALONE, applied, cli, command_line, invoke, running, wait_until_ended
from tests.support.checkpoints import wait_for_checkpoint
from tests.support.harness import (
    ENVIRONMENT,
    MINIPLANE,
    PATIENCE,
    ROOT,
    Api,
    deployment,
    path,
    pod,
    run,
)

CLUSTER_FILE = """\
version: 1
nodes:
- name: big
  cpu: 8
  labels: {disk: ssd}
  taints: [{key: spot, effect: PreferNoSchedule}]
  resources: {example.com/gpu: 2}
"""


def test_a_cluster_is_saved_killed_and_started_again_from_the_file(up, tmp_path, monkeypatch):
    for name in ("scheduler.py", "cli.py", "kubelet.py"):
        (tmp_path / name).write_text("raise SystemExit('this is the student's own file')")
    (tmp_path / "nodes.yaml").write_text(CLUSTER_FILE)
    monkeypatch.chdir(tmp_path)
    first = up("--paused", "--cluster", "nodes.yaml")
    pids = {name: each["pid"] for name, each in first.components().items()}
    assert list(pids) == ["apiserver", "controllers", "scheduler", "kubelet/big"]
    for name, pid in pids.items():
        assert f" {name.replace('/', ' ')} " in command_line(pid)
    [node] = first.list("nodes")
    assert node["metadata"]["labels"]["disk"] == "ssd"
    assert node["spec"]["taints"] == [{"key": "spot", "effect": "PreferNoSchedule"}]
    assert {"cpu": "8", "example.com/gpu": "2"}.items() <= node["status"]["allocatable"].items()

    second = invoke("up", "--dir", first.folder, "--port", 0, status=1)
    assert "already running" in second.stderr
    assert first.kubeconfig.exists()

    applied(first, deployment("web", 1))
    first.step()
    first.wait_for_output("bound    pod/web-")
    cli(first, "stop scheduler")
    cli(first, "save saved.json")
    [before] = first.list("pods")
    first.process.kill()
    wait_until_ended(pids.values())

    again = up("--paused", "--from", "saved.json", folder=first.folder)
    assert again.components()["scheduler"]["state"] == "stopped"
    again.step(2)
    [after] = again.list("pods")
    assert after["metadata"]["uid"] == before["metadata"]["uid"]
    assert (before["status"]["phase"], after["status"]["phase"]) == ("Pending", "Running")

    pids = [each["pid"] for each in again.components().values()]
    os.kill(pids[1], signal.SIGSTOP)
    again.close()
    assert again.process.returncode == 0
    assert not any(map(command_line, pids))
    assert not again.kubeconfig.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the fork server")
def test_up_adopts_its_components_and_waits_for_the_last_checkpoint(up):
    cluster = up(*ALONE)
    server = cluster.components()["apiserver"]["pid"]
    cluster.create(pod("kept"))
    family = [line.split() for line in run(["ps", "-A", "-o", "ppid=,pid="]).stdout.splitlines()]
    assert [str(cluster.process.pid), str(server)] in family
    cluster.close()
    assert not command_line(server)
    cluster.wait_for_output("your work is kept")


@pytest.mark.slow
def test_watches_are_not_limited_by_a_shell_that_allows_few_open_files(up):
    usual = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (100, usual[1]))
    try:
        cluster = up(*ALONE)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, usual)
    with ExitStack() as watches:
        for _ in range(150):
            watch = HTTPConnection(urlsplit(cluster.url).netloc, timeout=PATIENCE)
            watches.callback(watch.close)
            watch.request("GET", path("pods") + "?watch=true")
            assert watches.enter_context(watch.getresponse()).status == 200


def test_what_dies_is_started_again(up):
    cluster = up("--nodes", 1, "--without", "controllers", "--without", "scheduler")
    before = cluster.components()
    assert list(before) == ["apiserver", "kubelet/worker-01"]
    os.kill(before["kubelet/worker-01"]["pid"], signal.SIGKILL)
    cluster.wait_for_output("kubelet/worker-01 was killed by signal 9; restarting it")
    cluster.create(pod("kept", nodeName="worker-01"))
    cluster.wait_for("pods", lambda pods: pods[0]["status"].get("containerStatuses"))

    with running("get", "pods", "-w", "--server", cluster.url) as (_, read_until):
        read_until("kept")
        wait_for_checkpoint(cluster.folder, '"kept"')
        os.kill(before["apiserver"]["pid"], signal.SIGKILL)
        cluster.wait_for_output("checkpoint.json, at second")
        read_until("kept")
        cluster.create(pod("found"))
        read_until("found ")
        cluster.wait_for_output("pod/found")
    assert "loaded from" not in "".join(cluster.output)


def test_a_component_waits_for_its_server_and_ends_cleanly():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with running("scheduler", "--server", url) as (process, read_until):
            read_until("waiting for the API server")
            process.terminate()
            assert (read_until(None), process.wait(PATIENCE)) == ("", 0)


def test_a_child_that_cannot_start_ends_up_with_its_one_line(tmp_path):
    (tmp_path / "images.yaml").write_text("version: 1\nversion: 1\n")
    flags = ["--dir", tmp_path, "--port", 0, "--catalog", tmp_path / "images.yaml", "--nodes", 1]
    result = run([*MINIPLANE, "up", *flags, "--without", "controllers"], check=False)
    assert (result.returncode, result.stdout) == (1, "")
    [line] = result.stderr.splitlines()
    assert "images.yaml, line 2: " in line
    assert str(tmp_path) not in run(["ps", "-ww", "-A", "-o", "args="]).stdout


@pytest.fixture
def on_import(tmp_path, monkeypatch):
    """Makes the fork server run this code, as if a student had left it in a controller's file."""

    def plant(code):
        (tmp_path / "code/controllers").mkdir(parents=True)
        (tmp_path / "code/controllers/__init__.py").write_text(code)
        paths = os.pathsep.join([str(tmp_path / "code"), str(ROOT)])
        monkeypatch.setitem(ENVIRONMENT, "PYTHONPATH", paths)

    return plant


NEVER_ENDS = "import os, time; print(os.getpid(), 'hangs', flush=True); time.sleep(120)"


def test_a_refused_up_leaves_no_fork_server(on_import, tmp_path):
    on_import(NEVER_ENDS)
    with running("up", "--dir", tmp_path, "--resume") as (_, read_until):
        # The output ends only when every process that shares it has ended.
        assert "nothing to resume" in read_until(None)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_up_can_be_ended_while_an_import_hangs(on_import, tmp_path, name):
    on_import(NEVER_ENDS)
    with running("up", "--dir", tmp_path, "--port", 0) as (process, read_until):
        fork_server = read_until("hangs").split()[0]
        process.send_signal(getattr(signal, name))
        assert (read_until(None), process.wait(PATIENCE)) == ("", 0)
    assert not command_line(fork_server)


@pytest.mark.slow
def test_up_starts_if_the_fork_server_dies(up, on_import):
    on_import("raise SystemExit")
    assert list(up(*ALONE).components()) == ["apiserver"]


@pytest.mark.slow
def test_up_starts_if_the_temporary_folder_is_too_long_for_a_socket(up, tmp_path, monkeypatch):
    (long := tmp_path / ("x" * 110)).mkdir()
    monkeypatch.setitem(ENVIRONMENT, "TMPDIR", str(long))
    assert list(up(*ALONE).components()) == ["apiserver"]


@pytest.mark.slow
def test_up_shares_logs_json_and_is_not_stalled_by_a_reader_that_stops(tmp_path):
    flags = ["--dir", tmp_path, "--port=0", "--nodes=0", "--share", "--log-format=json"]
    command = [*MINIPLANE, "up", *flags, "--without=controllers", "--without=scheduler"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=ENVIRONMENT) as process:
        try:
            banner = json.loads(process.stdout.readline())
            assert find_cluster(kubeconfig=banner["kubeconfig"]).server == banner["dashboard"]
            port = banner["shared"][0].rpartition(":")[2]
            with pytest.raises(ApiError, match="read-only"):
                shared = BlockingClient(Connection(f"http://127.0.0.1:{port}"))
                shared.send("POST", path("pods"), pod("intruder"))
            api = Api(banner["kubeconfig"])
            for number in range(200):  # more than a pipe holds
                api.create(pod(f"{'p' * 240}-{number}", labels={"a": "b"}))
        finally:
            process.terminate()
        assert process.wait(PATIENCE) == 0
    assert not command_line(banner["pids"]["apiserver"])
