"""A student's work outlives Ctrl-C, a killed API server and a killed `up`."""

import os
import signal
import socket
import sys
from http.client import HTTPConnection

import pytest

from tests.cli.helpers import ALONE, invoke, running, wait_until_ended
from tests.labs.terminal import Terminal
from tests.support.checkpoints import wait_for_checkpoint
from tests.support.harness import ENVIRONMENT, ROOT, free_port, pod


def test_resume_says_when_there_is_nothing_to_resume(tmp_path):
    assert "nothing to resume" in invoke("up", "--dir", tmp_path, "--resume", status=1).stderr
    (tmp_path / "checkpoint.json").write_text("{")
    refusal = invoke("up", "--dir", tmp_path, "--resume", status=1).stderr
    assert "checkpoint.json is damaged" in refusal and "--from" not in refusal
    (earlier := tmp_path / "checkpoint-of-earlier-run.json").write_text("{}")
    assert f"--from {earlier}" in invoke("up", "--dir", tmp_path, "--resume", status=1).stderr
    assert "one of" in invoke("up", "--resume", "--nodes", 3, "--dir", tmp_path, status=2).stderr


def test_a_slip_in_an_edited_file_is_named_by_its_line(tmp_path):
    (edited := tmp_path / "saved.json").write_text('{\n"seed": 0\n"tick": 1\n}')
    assert "line 3, column 1" in invoke("up", "--dir", tmp_path, "--from", edited, status=1).stderr


@pytest.mark.long
def test_a_component_that_was_dead_at_a_reset_is_resumed(up):
    first = up(*ALONE)
    with running("scheduler", "--server", first.url):
        first.wait_for("components", lambda all_: [c["state"] for c in all_] == ["running"] * 2)
    first.wait_for("components", lambda all_: "dead" in [c["state"] for c in all_])
    first.command("reset")
    first.create(pod("mine"))
    first.close()
    assert "scheduler" in up("--resume", folder=first.folder).components()


@pytest.mark.long
def test_a_lab_is_graded_after_a_long_run_ctrl_c_and_a_killed_server(up):
    first = up()
    Terminal(first).begin("out-of-memory")
    first.command("load", memory="192Mi")
    first.step(1050)
    labels = [each["label"] for each in first.client.get("/miniplane/v1/history")["entries"]]
    assert "lab start out-of-memory" not in labels
    first.process.send_signal(signal.SIGINT)
    first.wait_for_output(f"your work is kept in {first.folder / 'checkpoint.json'}")
    assert first.process.wait() == 0

    plain = up(*ALONE, folder=first.folder)
    plain.wait_for_output("your earlier work is still kept")
    assert "add `--resume`" in Terminal(plain).lab("check", status=2)
    plain.close()

    resumed = up("--resume", folder=first.folder)
    assert resumed.get("simulations", "cluster")["paused"]
    Terminal(resumed).lab("check", status=1)
    resumed.command("load", memory="96Mi")
    wait_for_checkpoint(resumed.folder, "96Mi")
    resumed.wait_for_output("carrying on from")
    resumed.output.clear()
    os.kill(resumed.components()["apiserver"]["pid"], signal.SIGKILL)
    resumed.wait_for_output("No edit was lost")
    resumed.wait_for("components", lambda all_: [c["state"] for c in all_] == ["running"] * 5)
    resumed.step(45)
    assert "Passed" in Terminal(resumed).lab("check")
    first_kill = Terminal(resumed).ask("show")["evidence"][0]["rows"][0]
    assert int(first_kill[0]) < 10  # its tick


@pytest.mark.long
def test_what_up_left_out_stays_out_and_a_killed_up_loses_nothing(up):
    earlier = up(*ALONE)
    earlier.create(pod("earlier"))
    earlier.close()
    first = up(*ALONE, folder=earlier.folder)
    server = first.components()["apiserver"]["pid"]
    first.create(pod("mine"))
    first.process.kill()
    wait_until_ended([server])
    second = up("--resume", folder=first.folder)
    assert second.get("pods", "mine") and list(second.components()) == ["apiserver"]


@pytest.mark.long
def test_the_shared_listener_answers_to_this_machines_name(up):
    port = free_port()
    up(*ALONE, "--share-port", port, "--allow-host", "lecture.example")
    for host, status in ((socket.gethostname(), 200), ("lecture.example", 200), ("other", 403)):
        link = HTTPConnection("127.0.0.1", port)
        link.request("GET", "/api", headers={"Host": f"{host}:{port}"})
        assert link.getresponse().status == status
        link.close()


@pytest.mark.long
def test_ctrl_c_during_the_start_reports_no_lost_work(tmp_path):
    os.mkfifo(catalog := tmp_path / "images.yaml")  # the kubelet waits here, so it never starts
    flags = ["--dir", tmp_path, "--port", 0, "--nodes", 1, "--catalog", catalog]
    with running("up", *flags) as (process, read_until), catalog.open("w"):
        process.send_signal(signal.SIGINT)
        assert read_until(None) == ""


@pytest.mark.long
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the fork server")
def test_the_fork_server_leaves_the_terminals_signals_to_up(up, tmp_path, monkeypatch):
    (tmp_path / "setproctitle.py").write_text(  # the fork server imports this
        "import signal\n"
        "signal.raise_signal(signal.SIGINT)\n"
        "signal.raise_signal(signal.SIGHUP)\n"
        "setproctitle = str\n"
    )
    monkeypatch.setitem(ENVIRONMENT, "PYTHONPATH", os.pathsep.join([str(tmp_path), str(ROOT)]))
    assert "Traceback" not in "".join(up(*ALONE).output)
