"""What a student can and cannot do, and what is kept of it."""

import errno
import json
import os
import shutil
import signal
from dataclasses import replace
from unittest.mock import patch

import pytest
from aiohttp import web

from dashboard import labs
from labs.lab_file import course
from labs.questions import key
from labs.student import Student
from miniplane.api.errors import ApiError, SetupError
from miniplane.protocol import ROUTES
from tests.labs.terminal import SAMPLES, Terminal
from tests.support.harness import path, pod


def names(cluster, plural="pods"):
    return [each["metadata"]["name"] for each in cluster.list(plural)]


def sell(terminal, left):
    """Bob's sale, to 6, comes after a try that is refused."""

    def write(version):
        patch = {"metadata": {"resourceVersion": version}, "data": {"left": left}}
        terminal.cluster.patch("configmaps", "stock", patch)

    if left == "6":
        with pytest.raises(ApiError, match="has been modified"):
            write("1")
    write(terminal.cluster.client.get(path("configmaps", "stock"))["metadata"]["resourceVersion"])


def test_start_says_what_it_did_and_one_rewind_undoes_it(terminal, cluster):
    cluster.create(pod("mine"))
    said = terminal.lab("start", "scale-out")
    assert "`miniplane rewind` undoes that" in said and "The clock is paused" in said
    assert len(names(cluster)) == 2
    terminal.miniplane("rewind")
    assert names(cluster) == ["mine"]


def test_nothing_is_sent_before_it_is_earned(terminal):
    lab = course()["two-writers"].lab
    terminal.lab("start", lab.name)

    def sent(text):
        return json.dumps(text)[1:-1] in json.dumps(terminal.ask("show"))

    task, reason = lab.tasks[0], lab.questions[0].explanation
    assert not any(map(sent, (task.do, task.hints[0], reason, lab.explanation, "Bob reads 9")))
    assert "Answer this first" in terminal.lab("check", status=1)
    assert "predict first" in terminal.lab("hint", status=2)
    assert "predict first" in terminal.lab("solution", status=2)

    terminal.lab("answer", "7")
    assert sent(task.do) and not any(map(sent, (task.hints[0], reason, lab.explanation)))
    assert terminal.ask("show")["points"] is None
    terminal.lab("hint")
    assert sent(task.hints[0]) and not sent(lab.tasks[1].hints[0])
    assert "Bob reads 9" in terminal.lab("solution")

    sell(terminal, "9")
    assert "Task 2, hint 1 of 2" in terminal.lab("hint")
    sell(terminal, "6")
    assert "Not so. You said: 7 It is: 9" in terminal.lab("check")
    assert sent(reason) and sent(lab.explanation)
    [result] = [each for each in terminal.ask("report")["labs"] if each["state"] == "passed"]
    assert (result["points"], result["hints"], result["solution_seen"]) == (0, 2, True)


def test_looking_after_passing_is_no_help(terminal):
    def help_taken():
        view = terminal.ask("show")
        return view["hints"], view["checks"], view["solution_seen"]

    terminal.begin("two-writers")
    sell(terminal, "9")
    sell(terminal, "6")
    terminal.lab("check")
    assert "Bob reads 9" in terminal.lab("solution")
    terminal.lab("start", "two-writers")
    assert "hint 1 of 1" in terminal.lab("hint")
    terminal.lab("check", status=1)
    assert help_taken() == (0, 1, False)
    assert "You have passed this lab" in terminal.lab("show")


def test_a_lab_whose_cluster_is_gone_says_so_instead_of_its_tasks(terminal):
    terminal.begin("two-writers")
    terminal.cluster.command("reset")
    said = terminal.lab("show")
    assert "no longer remembers" in said and "Task 1" not in said
    page = replace(terminal.cluster.client, tool="dashboard")
    with pytest.raises(ApiError, match=r"answers are kept: .* Otherwise, press Start again\.$"):
        page.send("POST", "/dashboard/labs/check", {})


def test_a_prediction_outlives_a_rewind_and_a_new_start(terminal):
    terminal.lab("start", "two-writers")
    assert "not a plain number" in terminal.lab("answer", "nine", status=2)
    terminal.lab("answer", "7")
    terminal.miniplane("rewind")
    assert "cannot be changed" in terminal.lab("answer", "9", status=2)
    assert "Task 1" in terminal.lab("start", "two-writers")
    assert "cannot be changed" in terminal.lab("answer", "9", status=2)


def test_a_prediction_after_the_experiment_is_late(terminal):
    terminal.lab("start", "two-writers")
    sell(terminal, "9")
    assert "recorded as late" in terminal.lab("answer", "9")


def test_a_stale_page_cannot_answer_the_next_question(terminal):
    terminal.lab("start", "lifecycle-checkpoint")
    stale = {"answer": "4", "ask": terminal.question().ask}
    terminal.answer(*key(terminal.question()))
    with pytest.raises(ApiError, match="answered that already"):
        terminal.cluster.client.send("POST", "/dashboard/labs/answer", stale)


def test_grading_follows_the_history(terminal):
    terminal.begin("two-writers")
    sell(terminal, "9")
    sell(terminal, "7")
    assert "To take that back, rewind" in terminal.lab("check", status=1)
    terminal.miniplane("rewind")
    sell(terminal, "6")
    terminal.miniplane("rewind", 3)
    assert "rewound to before this lab began" in terminal.lab("check", status=2)
    terminal.miniplane("forward", 3)
    terminal.lab("start", "too-big")
    assert "now holds another lab" in terminal.lab("check", "two-writers", status=2)
    terminal.miniplane("rewind")
    assert "Passed" in terminal.lab("check", "two-writers")
    terminal.cluster.command("reset")
    assert "no longer remembers" in terminal.lab("check", "two-writers", status=2)


def test_a_failed_check_shows_what_it_saw(terminal):
    terminal.begin("scale-out")
    terminal.cluster.scale("checkout", 6)
    terminal.cluster.step()
    said = terminal.lab("check", status=1)
    assert "That is so for 2 of 6" in said and said.count("0/1 ContainerCreating") == 4


def test_a_checkpoint_marks_at_once_and_keeps_the_first_and_the_best_score(terminal, cluster):
    def scores():
        listed = json.loads(terminal.miniplane("lab", "list", "-o", "json").stdout)
        [result] = [each for each in listed if each["state"] != "new"]
        return result["state"], result["points"], result["first_points"]

    def attempt(*right):
        """The second question is a match, and its answer is spoiled by one wrong pair."""
        terminal.lab("start", "lifecycle-checkpoint")
        said = []
        for is_right in right:
            question = terminal.question()
            answer = key(question)
            if not is_right:
                spoiled = {"number": ["99"], "match": [answer[-1], *answer[1:]]}
                answer = spoiled.get(question.form, answer[::-1])
            said.append(terminal.answer(*answer))
        return said

    cluster.create(pod("mine"))
    first, second, last = attempt(False, False, True)
    assert "Not so (0 of 2)" in first and "Partly right (2 of 3)" in second
    assert "4 of 7 points, 57%" in last and "Next:" not in last
    terminal.lab("check", status=1)
    attempt(True, True, False)
    assert "5 of 7 points, 71%. The target is 70%. Next:" in terminal.lab("check")
    terminal.lab("start", "lifecycle-checkpoint")
    assert scores() == ("passed", 5, 4)
    assert "Your best score, 5 of 7, is the one" in attempt(False, False, False)[-1]
    assert scores() == ("passed", 5, 4)
    assert names(cluster) == ["mine"]


def test_a_misspelt_lab_gets_the_nearest_name(terminal):
    assert "did you mean wrong-port?" in terminal.lab("start", "Wrong port", status=2)
    assert "lab list" in terminal.lab("start", "12", status=2)


def test_an_instructors_lab_outlives_its_file(terminal, tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text((SAMPLES / "lab-v1.yaml").read_text(), encoding="utf-16", newline="\r\n")
    terminal.begin(file)
    file.unlink()
    terminal.cluster.patch("nodes", "worker-01", {"spec": {"unschedulable": True}})
    terminal.type("miniplane lab file new.yaml | miniplane apply -f -")
    terminal.type("miniplane step")
    assert "old still runs" in terminal.lab("check")
    assert "[x] cordon" in terminal.lab("list")


def test_a_setup_that_fails_puts_the_cluster_back(terminal, cluster, tmp_path):
    cluster.create(pod("mine"))
    text = (SAMPLES / "lab-v1.yaml").read_text().replace("- step: 3", "- delete: pod/ghost")
    (tmp_path / "bad.yaml").write_text(text)
    assert "bad.yaml, line 19: setup[1]" in terminal.lab("start", "bad.yaml", status=2)
    assert names(cluster) == ["mine"]
    assert "no lab is started" in terminal.lab("show", status=2)


@pytest.mark.parametrize("writes_that_succeed", [0, 1])
def test_a_full_disk_leaves_the_cluster_as_it_was(cluster, tmp_path, writes_that_succeed):
    cluster.create(pod("mine"))
    before = cluster.client.get(f"{ROUTES}/history")
    full = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    with (
        patch("os.fsync", side_effect=[None] * writes_that_succeed + [full]),
        pytest.raises(SetupError, match="No space left"),
    ):
        Student(cluster.client, tmp_path).start("two-writers")
    assert names(cluster) == ["mine"]
    if not writes_that_succeed:  # it was noticed before anything was touched
        assert cluster.client.get(f"{ROUTES}/history") == before


def test_progress_of_version_1_is_read(terminal):
    shutil.copy(SAMPLES / "progress-v1.json", terminal.cluster.folder / "progress.json")
    listed = terminal.lab("list")
    assert "[x] two-writers" in listed and "[.] cordon" in listed
    assert "You cannot go on" in terminal.lab("show")
    again = terminal.lab("start", "cordon")
    assert "Prediction 1" not in again and "Task 1" in again


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"kind": "miniplane-progress", "version": 2}', "has version 2"),
        ('{"kind": "miniplane-progress", "version": 1, "labs": []}', "damaged at labs"),
        ('{"kind": "miniplane-prog', "is damaged"),
        ("[]", "is not a miniplane-progress file"),
    ],
)
def test_progress_that_cannot_be_read_is_never_overwritten(terminal, content, cause):
    file = terminal.cluster.folder / "progress.json"
    file.write_text(content)
    said = terminal.lab("start", "too-big", status=2)
    assert str(file) in said and cause in said
    assert file.read_text() == content


@pytest.mark.slow
def test_progress_survives_a_crash_and_another_cluster_is_refused(up):
    first = up("--paused")
    terminal = Terminal(first)
    terminal.begin("two-writers")
    os.kill(first.components()["apiserver"]["pid"], signal.SIGKILL)
    first.close()

    second = up("--paused", "--node-size", "4", "4Gi", "110", folder=first.folder)
    terminal = Terminal(second)
    second.create(pod("mine"))
    assert "Your answers are kept" in terminal.lab("check", status=2)
    assert "cannot be changed" in terminal.lab("answer", "9", status=2)
    assert "worker-01 has another size" in terminal.lab("start", "two-writers", status=2)
    assert names(second) == ["mine"]


@pytest.mark.parametrize("body", [[], {"name": 3}, {"name": "../x"}, {"text": "\ud800"}, "x"])
def test_a_bad_request_is_refused(terminal, body):
    with pytest.raises(ApiError) as refusal:
        terminal.cluster.client.send("POST", "/dashboard/labs/start", body)
    assert refusal.value.code == 400


async def test_the_shared_listener_shows_no_progress(aiohttp_client, shared_cluster, tmp_path):
    @web.middleware
    async def refusals(request, handler):
        try:
            return await handler(request)
        except ApiError as error:
            return web.Response(status=error.code)

    shutil.copy(SAMPLES / "progress-v1.json", tmp_path / "progress.json")
    for read_only, status in ((False, 200), (True, 403)):
        app = web.Application(middlewares=[refusals])
        labs.mount(app, shared_cluster.client, tmp_path, read_only=read_only)
        client = await aiohttp_client(app)
        for verb in ("overview", "show", "report"):
            assert (await client.get(f"/dashboard/labs/{verb}")).status == status
