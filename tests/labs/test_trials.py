"""Checks see refused calls and requests, and what they try leaves no trace."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from labs import progress
from labs.actions import Performer
from labs.grading import self_test
from labs.lab_file import read_lab
from miniplane.api.errors import ApiError
from miniplane.protocol import ROUTES, TRIAL_HEADER
from tests.labs.terminal import SAMPLES, Terminal
from tests.support.harness import path, pod

SAMPLE = SAMPLES / "trials.yaml"
FILE = read_lab(SAMPLE.read_bytes(), SAMPLE.name)


@pytest.mark.long
def test_each_wrong_route_fails_at_its_own_check(shared_cluster):
    assert list(self_test(shared_cluster.client, FILE))[2:] == [
        'the wrong route "never refused" fails at: a list was refused',
        'the wrong route "the request came first" fails at: a request failed after that',
        'the wrong route "no Service" fails at: a new Pod answers',
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("action", "said"),
    [
        (
            {"exec": "pod/web-*", "command": "echo a; echo b", "expect": {"output": None}},
            "it printed `a`, `b`, and exited with 0",
        ),
        (
            {"get": "pod", "namespace": "kube-system", "refused": 403},
            "List every `pod` in the namespace `kube-system`, which must be refused with 403."
            " But it was accepted",
        ),
        ({"apply": pod("extra"), "why": "It is small."}, "Apply the Pod `extra`. It is small."),
    ],
)
def test_a_failed_trial_says_what_was_tried(terminal, tmp_path, action, said):
    then = [{"that": "no Pod runs", "objects": "pod", "count": 0}]
    tasks = [{"do": "Try.", "checks": [{"that": "it works", "try": [action], "then": then}]}]
    (tmp_path / "mine.yaml").write_text(json.dumps({**FILE.document.body, "tasks": tasks}))
    terminal.lab("start", "mine.yaml")
    assert said in terminal.lab("check", status=1)


@pytest.mark.slow
def test_a_check_shows_a_repeated_line_of_a_log_once(terminal):
    terminal.begin("changed-config")
    terminal.type("""miniplane patch configmap/settings -p '{"data":{"greeting":"bonjour"}}'""")
    terminal.type("miniplane step 12")
    said = terminal.lab("check", status=1)
    assert said.count("folder=hello") == said.count("folder=bonjour") == 2


def test_a_trial_leaves_the_cluster_and_its_history_as_they_were(terminal):
    client = terminal.cluster.client

    def state():
        pods = client.get("/api/v1/pods")["items"]
        for each in pods:
            del each["metadata"]["resourceVersion"]
        return pods, client.get(f"{ROUTES}/history"), client.get(f"{ROUTES}/transcript")

    def replacement():
        terminal.miniplane("delete", "pod", "-l", "app=web", "--wait=false")
        client.command("step")
        names = [each["metadata"]["name"] for each in client.get("/api/v1/pods")["items"]]
        client.command("rewind", count=2)
        return names

    assert "Time left: " in terminal.lab("start", SAMPLE)
    Performer(client, FILE).perform(FILE.lab.solution, "solution")
    names, before = replacement(), state()
    assert "Passed." in terminal.lab("check")
    assert state() == before
    client.command("forward", count=2)
    client.command("rewind", count=2)
    assert replacement() == names


@pytest.mark.long
def test_a_lab_is_not_passed_after_its_time(terminal):
    terminal.lab("start", SAMPLE)
    Performer(terminal.cluster.client, FILE).perform(FILE.lab.solution, "solution")
    file = terminal.cluster.folder / "progress.json"
    saved = progress.load(file)
    assert 0 < saved.labs["trials"].deadline - time.time() <= 300
    saved.labs["trials"].deadline -= 300
    progress.save(saved, file)
    assert "too late to pass. The time is up." in terminal.lab("check", status=1)
    assert terminal.ask("show")["state"] == "started"
    assert "Time left: " in terminal.lab("start", SAMPLE)


@pytest.mark.long
def test_a_trial_whose_client_leaves_is_undone_and_others_never_see_it(cluster):
    client = cluster.client
    cluster.create(pod("mine"))
    cluster.command("resume")
    lines = client.lines(f"{ROUTES}/trial", method="POST")
    headers = {**client.connection.headers, TRIAL_HEADER: next(lines)}
    inside = replace(client, connection=replace(client.connection, headers=headers))
    inside.send("DELETE", path("pods", "mine"), {"gracePeriodSeconds": 0})
    with ThreadPoolExecutor() as pool:
        outside = pool.submit(cluster.list, "pods")
        inside.command("step", count=3)
        assert not inside.get(path("pods"))["items"]
        lines.close()
        assert [each["metadata"]["name"] for each in outside.result()] == ["mine"]
    assert not client.get("/apis/miniplane.local/v1/simulations/cluster").get("paused")
    with pytest.raises(ApiError, match="that trial has ended"):
        inside.command("step")


@pytest.mark.long
def test_refusals_and_requests_are_kept_across_a_restart(up):
    first = up("--paused")
    Terminal(first).lab("start", SAMPLE)
    Performer(first.client, FILE).perform(FILE.lab.solution, "solution")
    first.close()
    Terminal(up("--paused", "--resume", folder=first.folder)).lab("check")
