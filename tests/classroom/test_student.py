"""A student's real cluster with a real board."""

import json
import signal

import pytest
from structlog.testing import capture_logs

from classroom.board.handouts import students_edition
from classroom.messages import MOST_HANDOUTS
from classroom.student.link import Link
from classroom.student.position import advance
from labs.lab_file import course, read_lab
from tests.classroom.helpers import Board
from tests.labs.terminal import SAMPLES, Terminal
from tests.support import harness
from tests.support.harness import pod

LAB = """\
version: 1
name: label-it
title: Label a node
intro: A node has labels.
# SPOILER in a comment
questions:
  - ask: Does a label stop a Pod? 🙂
    choose: ["No", "Yes"]
tasks:
  - do: Label worker-01.
    checks: [{that: worker-01 is red, objects: node/worker-01, where: {metadata.labels.c: red}}]
    hints: [Use label.]
  - do: Label worker-02.
    checks: [{that: worker-02 is red, objects: node/worker-02, where: {metadata.labels.c: red}}]
solution: [{patch: node, with: {metadata: {labels: {c: red}}}, why: SPOILER}]
wrong: [{step: 1, why: SPOILER}]
"""


def instructor(terminal, board, *arguments, status=0):
    return terminal.miniplane("class", *arguments, "--dir", board.folder, status=status).output


def test_a_handed_out_lab_is_taken_and_the_board_follows(student, board, cluster, tmp_path):
    def row():
        student.lab("class")
        seen = board.rows()["Ada"]
        return seen["lab"], seen["stage"], seen["task"], seen["looked_for"], seen["hints"]

    (tmp_path / "mine.yaml").write_text(LAB, encoding="utf-16")
    instructor(student, board, "hand-out", "mine.yaml")
    assert "miniplane lab start label-it" in student.lab("class")
    assert "SPOILER" not in (cluster.folder / "handouts/label-it.yaml").read_text()
    assert "Label a node" in student.lab("list")
    assert "🙂" in student.lab("start", "label-it")
    assert row() == ("label-it", "questions", 1, "", 0)
    student.lab("answer", "a")
    assert "without its solution" in student.lab("solution", status=2)
    student.lab("check", status=1)
    student.lab("hint")
    assert row() == ("label-it", "tasks", 1, "worker-01 is red", 1)
    assert board.ask("room")["lab"]["questions"][0]["answered"] == 1
    student.type("miniplane label node/worker-01 c=red")
    student.lab("check", status=1)
    assert row() == ("label-it", "tasks", 2, "worker-02 is red", 1)
    student.type("miniplane label node/worker-02 c=red")
    student.lab("check")
    board.wait_until(lambda rows: rows["Ada"]["stage"] == "passed")  # nobody asks for this round
    assert not board.rows()["Ada"]["solution_seen"]
    assert instructor(student, board, "gradebook").splitlines()[1].startswith("Ada,yes,1,")


def test_a_saved_cluster_and_a_lab_of_the_course_are_handed_out(student, board, cluster):
    cluster.create(pod("exercise"))
    student.type("miniplane save 'Week 3.json'")
    instructor(student, board, "hand-out", "Week 3.json")
    instructor(student, board, "hand-out", "too-big")
    said = student.lab("class")
    assert "miniplane up --from" in said and "miniplane lab start too-big" in said
    received = cluster.client.get("/dashboard/class/handouts/week-3")
    assert received == json.loads((cluster.folder / "handouts/week-3.json").read_text())
    assert "exercise" in {each["metadata"]["name"] for each in received["objects"]}
    assert "no lab 'nope'" in instructor(student, board, "hand-out", "nope", status=1)
    report = SAMPLES / "report-v1.json"
    assert "report-v1.json" in instructor(student, board, "hand-out", report, status=1)


def test_a_handout_that_cannot_be_read_spoils_nothing(student, board):
    instructor(student, board, "hand-out", "too-big")
    (board.folder / "handouts/newer.yaml").write_text("version: 2")
    said = student.lab("class")
    assert "newer cannot be used" in said and "lab start too-big" in said
    assert "scale-out" in student.lab("list")


async def test_a_handout_cannot_drive_a_terminal_through_the_log(board, shared_cluster, tmp_path):
    """`up` escapes what its components print, but compose does not."""
    (board.folder / "handouts").mkdir(exist_ok=True)
    (board.folder / "handouts/loud.yaml").write_text('version: 1\n"\\e[2Jwiped": 1')
    link = Link(shared_cluster.client, tmp_path / "membership.json")
    with capture_logs() as logs:
        await link.join(board.address, "Ada")
        while not logs:  # a round is given up if the machine is slow
            await link.refresh()
    assert "\\x1b[2Jwiped" in logs[0]["event"]


@pytest.mark.long
def test_a_student_keeps_no_more_handouts_than_a_board_can_have(student, board, cluster):
    folder = board.folder / "handouts"
    folder.mkdir(exist_ok=True)
    (folder / "oldest.json").write_text("{}")
    assert "oldest" in student.lab("class")
    (folder / "oldest.json").unlink()
    for number in range(MOST_HANDOUTS):
        (folder / f"lab-{number}.course").touch()
    while "slow to answer" in student.lab("class"):
        pass
    assert len(cluster.client.get("/dashboard/class/show")["handouts"]) == MOST_HANDOUTS
    assert not (cluster.folder / "handouts/oldest.json").exists()


def test_a_students_edition_does_not_show_what_their_program_must_do():
    file = course()["own-replicaset"]
    text = students_edition(file)
    assert "standIn" not in text and "web-b" not in text
    whole, edition = (
        lab.tasks[0].checks[-1] for lab in (file.lab, read_lab(text.encode(), "").lab)
    )
    assert edition.try_ == [each for each in whole.try_ if not each.stand_in] != whole.try_


def test_a_mistake_in_joining_is_named(student, board, cluster):
    def refusal(address, name="Ada"):
        return student.lab("join", address, "--student", name, status=2)

    assert "not an address to join" in refusal(board.url)
    assert "not this class's join code" in refusal(f"{board.url}/join/aaaa-aaaa")
    assert "is not a class's board" in refusal(f"{cluster.url}/join/{board.code}")
    assert "a name needs" in refusal(board.address, " ")
    assert "your own name" in refusal(board.address, "YOUR NAME")
    board.join("Alan")
    assert "has joined already" in refusal(board.address, "alan")
    assert "as Ada" in student.lab("class")
    typed = f" {board.address.removeprefix('http://').upper()}/ "
    assert "as Ada L" in student.lab("join", typed, "--student", "Ada L")
    student.lab("leave")
    assert "in no class" in student.lab("ask", "--yes", status=2)
    pasted = f'miniplane lab join {board.address} --student "YOUR NAME"'
    student.lab("join", pasted, "--student", "Ada L")
    assert set(board.rows()) == {"Ada L", "Alan"}


def test_a_student_is_told_what_is_sent_and_can_say_no(student, board):
    said = student.miniplane("lab", "ask", stdin="n\n").output
    assert "This is sent" in said and "The values of Secrets" in said
    assert board.rows()["Ada"]["help"] is None
    assert (
        "The instructor has your request"
        in student.miniplane("lab", "ask", "why?", stdin="y\n").output
    )
    assert board.rows()["Ada"]["help"]["message"] == "why?"


def test_only_getting_further_resets_the_time_stuck():
    view = {"name": "a", "question": None, "checkpoint": False, "state": "started"}
    position = advance(None, "start", view, 10)
    for verb, more, since in [
        ("check", {"failure": {"task": 1, "that": "x"}}, 10),
        ("hint", {"hinted": {"task": 1}}, 10),
        ("start", {}, 10),
        ("check", {"failure": {"task": 2, "that": "y"}}, 20),
    ]:
        position = advance(position, verb, view | more, 20)
        assert position.since == since
    assert advance(position, "start", view | {"name": "b"}, 30).since == 30
    assert advance(position, "hint", view, 7 * 86400).since == 7 * 86400


def test_a_student_who_looks_back_at_a_passed_lab_is_not_stuck():
    view = {"name": "a", "question": None, "checkpoint": False, "state": "passed"}
    elsewhere = advance(None, "start", view | {"name": "b", "state": "started"}, 10)
    assert advance(elsewhere, "solution", view, 20).stage == "passed"
    assert advance(None, "join", view, 20).stage == "passed"
    assert advance(elsewhere, "start", view, 20).stage == "tasks"


@pytest.mark.long
def test_nothing_is_lost_while_the_board_is_frozen_or_down(own_board, up):
    cluster = up("--paused")
    ada = Terminal(cluster)
    ada.lab("join", own_board.address, "--student", "Ada")
    instructor(ada, own_board, "hand-out", "too-big")
    address, key = own_board.address, own_board.key
    own_board.process.send_signal(signal.SIGSTOP)
    ada.begin("scale-out")
    ada.lab("hint")
    ada.lab("check", status=1)
    assert "is kept, and is sent" in ada.lab("ask", "--yes", "anybody there?")
    own_board.kill()
    cluster.close()

    up("--resume", folder=cluster.folder)
    own_board.start()
    assert (own_board.address, own_board.key) == (address, key)
    row = own_board.wait_until(lambda rows: rows["Ada"]["help"])["Ada"]
    assert (row["lab"], row["hints"], row["help"]["message"]) == ("scale-out", 1, "anybody there?")
    assert row["looked_for"]
    own_board.kill()
    offline = Board(own_board.folder)  # on another port, so only its folder can tell it
    try:
        assert offline.rows()["Ada"]["looked_for"] == row["looked_for"]
        assert [each["name"] for each in offline.ask("students")["handouts"]] == ["too-big"]
    finally:
        offline.kill()


@pytest.mark.long
def test_the_variables_join_a_board_that_starts_later(own_board, up, monkeypatch):
    own_board.kill()
    monkeypatch.setitem(harness.ENVIRONMENT, "MINIPLANE_CLASS", own_board.address)
    monkeypatch.setitem(harness.ENVIRONMENT, "MINIPLANE_STUDENT", "Zoë")
    cluster = up("--paused", "--nodes", 0)
    cluster.wait_for_output("does not answer")
    own_board.start()
    own_board.wait_until(lambda rows: "Zoë" in rows)
