"""The board, the projector view and the student's dialog, in real Chromium."""

import pytest
from playwright.sync_api import expect

from labs.lab_file import course
from tests.classroom.test_student import LAB
from tests.dashboard.browser import browser as browser
from tests.dashboard.browser import button, new_tab, visit

pytestmark = pytest.mark.long

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def tab(browser):
    opened, errors = new_tab(browser), []
    opened.on("pageerror", lambda error: errors.append(error.stack))
    yield opened
    opened.close()
    assert not errors


def test_a_student_joins_and_asks_for_help_in_the_page(browser, tab, board, terminal, cluster):
    tab.goto(board.link)
    expect(tab.get_by_text("Nobody has joined yet")).to_be_visible()
    assert board.key not in tab.url
    with visit(new_tab(browser), cluster.url, tolerate=["400"]) as page:
        button(page, "Labs").click()
        button(page, "Class").click()
        page.get_by_label("The address from your instructor").fill(f"{board.url}/join/wrong")
        page.get_by_label("Your name").fill(MARKUP)
        button(page, "Join").click()
        expect(page.get_by_role("dialog")).to_contain_text("not this class's join code")
        page.get_by_label("The address from your instructor").fill(board.address)
        button(page, "Join").click()
        expect(tab.get_by_role("rowheader")).to_have_text(MARKUP)

        lab = {"name": "mine.yaml", "mimeType": "text/yaml", "buffer": LAB.encode()}
        tab.get_by_label("Or a file").set_input_files({**lab, "buffer": b"version: 1"})
        expect(tab.get_by_role("alert")).to_contain_text("mine.yaml")
        tab.get_by_label("Or a file").set_input_files(lab)
        expect(page.get_by_role("dialog")).to_contain_text("miniplane lab start label-it")

        button(page, "Ask for help…").click()
        expect(page.get_by_role("dialog")).to_contain_text("The values of Secrets")
        page.get_by_label("What are you stuck on?").fill(f"{MARKUP}?")
        button(page, "Send").click()
        expect(tab.get_by_label("Help", exact=True)).to_contain_text(f"{MARKUP}?")
        expect(tab.locator("main img")).to_have_count(0)
        with tab.expect_download() as download:
            button(tab, "Download the cluster").click()
        assert '"miniplane-cluster"' in download.value.path().read_text()
        button(tab, "Helped").click()
        expect(page.get_by_role("dialog")).not_to_contain_text("The instructor has your request")
        button(page, "Leave the class").click()
        expect(button(page, "Join")).to_be_visible()
    (cluster.folder / "handouts/label-it.yaml").unlink()

    with tab.expect_download() as download:
        button(tab, "Gradebook").click()
    assert f"{MARKUP},nothing" in download.value.path().read_text()
    tab.on("dialog", lambda question: question.accept())
    tab.get_by_label("Actions for").select_option("remove")
    expect(tab.get_by_text("Nobody has joined yet")).to_be_visible()


def test_the_projector_shows_answers_without_names_and_needs_the_key(tab, board):
    question = course()["scale-out"].lab.questions[0]
    board.tell(
        board.join("Ada"),
        position={"lab": "scale-out", "stage": "tasks", "since": 0},
        predictions={"scale-out": {question.ask: question.choose[:1]}},
    )
    for path in ("/", "/projector"):
        tab.goto(board.url + path)
        expect(tab.get_by_role("alert")).to_contain_text("The board is for the instructor")
        expect(tab.locator("body")).not_to_contain_text(board.code)
    tab.goto(board.link)
    expect(tab.get_by_role("rowheader")).to_have_text("Ada")
    tab.goto(f"{board.url}/projector")
    expect(tab.get_by_text("1 answered")).to_be_visible()
    expect(tab.locator("body")).to_contain_text(board.address)
    expect(tab.locator("body")).not_to_contain_text("Ada")
    expect(tab.locator("body")).not_to_contain_text("✓")
    button(tab, "Show the answer").first.click()
    expect(tab.locator(".bar.good strong")).to_have_text("1")
