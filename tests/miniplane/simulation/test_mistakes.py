"""A student's component, in a process of its own, cannot hang the cluster."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.cli.helpers import running
from tests.support.harness import ENVIRONMENT, ROOT, pod, run

COMMAND = [sys.executable, str(Path(__file__).with_name("buggy.py"))]
pytestmark = pytest.mark.long


def variables(cluster):
    return {"MINIPLANE_SERVER": cluster.url, "PYTHONPATH": str(ROOT)}


def wait_until_it(cluster, holds):
    def it_holds(all_):
        return any(each["component"] == "buggy" and holds(each) for each in all_)

    cluster.wait_for("components", it_holds)


@pytest.fixture
def start(cluster):
    started = []

    def start():
        process = subprocess.Popen(COMMAND, env=ENVIRONMENT | variables(cluster))
        started.append(process)
        wait_until_it(cluster, lambda it: (it["pid"], it["state"]) == (process.pid, "running"))
        return process

    yield start
    for process in started:
        process.kill()
        process.wait()
    wait_until_it(cluster, lambda it: it["state"] == "dead")


def make(cluster, mistake, name="a"):
    meta = {"name": name, "labels": {"mistake": mistake}}
    cluster.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": meta})


@pytest.mark.parametrize(
    ("mistake", "expected"),
    [
        ("raises", ["and 1 more key, raised KeyError: 'colour'", 'return note.data["colour"]']),
        ("polls", ["still waiting", "await asyncio.sleep(0.5)", "loop.wake_at"]),
        ("polls_without_rest", ["2,000 requests", "configmaps/ready", "await client.get("]),
        ("guesses_names", ["2,000 requests", "configmaps/guess-2000", "await client.get("]),
        ("spins", ["computed for 3 seconds", "buggy.py:"]),
        ("sleeps", ["blocked its whole process", "time.sleep(1000)"]),
        ("copies", ["objects that it had just created", "more writes by my-loop"]),
        ("makes_pods", ["more writes to the objects that it created"]),
        ("counts", ["called 100 times in one turn", "more writes by my-loop"]),
    ],
)
def test_a_step_ends_and_names_the_mistake(cluster, start, mistake, expected):
    start()
    make(cluster, mistake)
    make(cluster, mistake, "b")
    cluster.create(pod("web"))
    shown = cluster.cli("step", 3).stdout
    print(shown)
    assert all(text in shown for text in ["buggy", "my-loop, reconciling default/", *expected])
    assert len(shown.splitlines()) < 30
    assert cluster.get("pods", "web")["status"]["phase"] == "Running"
    assert "my-loop, reconciling default/" in cluster.cli("components").stdout
    assert cluster.command("stop", name="buggy")["skipped"] == [
        {"name": "buggy", "state": "stopped"}
    ]


def test_a_fault_is_forgotten_once_the_key_succeeds(cluster, start):
    start()
    make(cluster, "raises")
    cluster.step()
    assert cluster.components()["buggy"]["faults"]
    cluster.patch("configmaps", "a", {"data": {"colour": "red"}})
    cluster.step()
    assert not cluster.components()["buggy"]["faults"]


def test_an_exception_in_a_callback_is_shown_with_its_line(cluster, start):
    start()
    make(cluster, "raises_in_keys")
    for shown in (cluster.cli("step").stdout, cluster.cli("components").stdout):
        assert "a callback, told of ConfigMap default/a, raised KeyError: 'owner'" in shown
        assert 'return note.data["owner"]' in shown


def test_a_component_that_dies_in_its_turn_is_not_said_to_have_changed_nothing(cluster, start):
    start()
    make(cluster, "exits")
    assert "buggy  did not finish" in cluster.cli("step").stdout


def test_a_long_and_sound_turn_is_waited_for_and_holds_up_no_question(cluster, start):
    start()
    make(cluster, "takes_long")
    with ThreadPoolExecutor() as pool:
        stepping = pool.submit(cluster.step)
        cluster.wait_for("simulations", lambda found: found[0].get("turn") == "buggy")
        assert cluster.components()["buggy"]["state"] == "running"
        assert cluster.get("configmaps", "a")
        assert stepping.result()["skipped"] == []
    assert not cluster.get("configmaps", "a")


def test_a_reconciler_that_cannot_be_ended_is_named_and_skipped(cluster, start):
    start()
    make(cluster, "will_not_end")
    reply = cluster.step(3)
    assert reply["skipped"] == [{"name": "buggy", "state": "unresponsive"}]
    assert cluster.components()["buggy"]["faults"][0]["key"] == "default/a"


@pytest.mark.parametrize(
    ("name", "where"), [("hangs-on-start", "await "), ("hangs-in-a-callback", "time.sleep(1000)")]
)
def test_a_component_that_hangs_outside_its_reconciler_is_skipped(
    cluster, start, capfd, name, where
):
    start()
    cluster.command("stop", name="buggy")
    make(cluster, "raises", name)
    cluster.command("start", name="buggy")
    assert cluster.step(3)["skipped"] == [{"name": "buggy", "state": "unresponsive"}]
    [said] = [line for line in capfd.readouterr().err.splitlines() if "hangs, so" in line]
    assert "buggy.py:" in said and where in said


@pytest.mark.parametrize("mistake", ["polls", "sleeps"])
def test_pause_ends_a_reconciler_that_was_stuck_while_the_clock_ran(cluster, start, mistake):
    start()
    make(cluster, mistake)
    cluster.command("resume")
    if mistake == "sleeps":
        wait_until_it(cluster, lambda it: it["state"] == "unresponsive" and it["faults"])
    cluster.command("pause")
    wait_until_it(cluster, lambda it: it["state"] == "running" and it["faults"])


def test_a_frozen_component_shows_while_the_clock_runs(cluster, start):
    process = start()
    cluster.command("resume")
    os.kill(process.pid, signal.SIGSTOP)
    wait_until_it(cluster, lambda it: it["state"] == "unresponsive")
    os.kill(process.pid, signal.SIGCONT)
    wait_until_it(cluster, lambda it: it["state"] == "running")


def test_a_name_is_refused_while_its_process_lives(cluster, start):
    first = start()
    second = run(COMMAND, env=variables(cluster), check=False)
    assert second.returncode == 1
    assert f"already running, as process {first.pid}" in second.stderr
    first.kill()
    start()


def test_a_frozen_api_server_gives_the_command_a_message(cluster):
    pid = cluster.components()["apiserver"]["pid"]
    with running("get", "pods", "-w", "--server", cluster.url) as (watching, read_until):
        read_until("Watching")
        os.kill(pid, signal.SIGSTOP)
        try:
            assert "it is frozen" in cluster.cli("get", "pods", check=False).stderr
            assert "it is frozen" in read_until(None)
            assert watching.wait() == 1
        finally:
            os.kill(pid, signal.SIGCONT)
