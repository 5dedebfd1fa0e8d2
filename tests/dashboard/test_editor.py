"""The manifest editor: typing, drafts, and the notes that point at lines."""

import json

import pytest
from playwright.sync_api import expect

from tests.dashboard.browser import apply, button, new_tab, panel, pods, visit
from tests.support.harness import pod


def editor(page):
    return page.get_by_label("Manifest text")


def notes(page):
    return page.get_by_label("Outcome").get_by_role("listitem")


def type_at(page, where, text):
    editor(page).press(f"Control+{where}")
    page.keyboard.type(text)


@pytest.mark.long
def test_undo_stays_within_one_text(page):
    picker = page.get_by_label("Example or draft")
    expect(picker).to_have_value("checkout.yaml")
    type_at(page, "Home", "#one")
    first = editor(page).input_value()
    page.keyboard.press("Backspace")
    page.keyboard.press("Control+z")
    expect(editor(page)).to_have_value(first)
    editor(page).press("Control+a")
    page.keyboard.type("# replaced")

    picker.select_option("bare-pod.yaml")
    example = editor(page).input_value()
    type_at(page, "Home", "#two")
    for _ in range(8):
        page.keyboard.press("Control+z")
    expect(editor(page)).to_have_value(example)
    page.reload()
    expect(editor(page)).to_have_value(example)
    picker.select_option("my-checkout.yaml")
    expect(editor(page)).to_have_value("# replaced")


@pytest.mark.long
def test_enter_keeps_the_indent_and_can_be_undone(page):
    editor(page).fill("")
    page.keyboard.type("containers:\n- name: web\nargs:\n- a\n- b")
    typed = "containers:\n  - name: web\n    args:\n      - a\n      - b"
    expect(editor(page)).to_have_value(typed)
    type_at(page, "End", "\n")
    expect(editor(page)).to_have_value(f"{typed}\n      ")
    page.keyboard.press("Control+z")
    expect(editor(page)).to_have_value(typed)
    page.keyboard.type("\n" * 60)
    expect(page.locator(".lines li").last).to_be_in_viewport()


@pytest.mark.long
def test_errors_come_first_and_their_links_follow_their_lines(page):
    wrong = editor(page).input_value().replace("replicas", "replcas").replace("256Mi", "128MB")
    good = "".join(f"{json.dumps(pod(f'pod-{n}'))}\n---\n" for n in range(7))
    editor(page).fill(good + wrong)
    button(page, "Apply").click()
    expect(notes(page)).to_have_count(9)
    expect(notes(page).first).to_contain_text("replcas")
    expect(notes(page).first).to_be_in_viewport(ratio=1)

    def linked_text(note):
        note.get_by_role("button").click()
        return editor(page).evaluate("e => e.value.slice(e.selectionStart, e.selectionEnd).trim()")

    type_at(page, "Home", "\n\n")
    assert linked_text(notes(page).first) == "replcas: 2"
    page.keyboard.press("End")
    page.keyboard.type("\npaused: true")
    assert [linked_text(each) for each in notes(page).all()] == ["replcas: 2", "memory: 128MB"]


@pytest.mark.long
def test_a_draft_is_renamed_but_never_over_another_text(page):
    picker, name = page.get_by_label("Example or draft"), page.get_by_label("Name of the draft")
    for text in ("# first", "# second"):
        picker.select_option("checkout.yaml")
        editor(page).fill(text)
    expect(picker).to_have_value("my-checkout-2.yaml")
    button(page, "Rename").click()
    for refused in ("my-checkout.yaml", "checkout.yaml", " "):
        name.fill(refused)
        name.press("Enter")
        assert "name" in name.evaluate("input => input.validationMessage")
    name.fill("week-3.yaml")
    name.press("Enter")
    expect(button(page, "Rename")).to_be_focused()

    page.reload()
    expect(editor(page)).to_have_value("# second")
    drafts = picker.locator("[label='Your drafts'] option")
    assert sorted(drafts.all_text_contents()) == ["my-checkout.yaml", "week-3.yaml"]

    module = "await import('/dashboard/static/panels/editor.js')"
    page.evaluate(f"async () => ({module}).openLabFile('mine', 'week-3.yaml', '# from a lab')")
    expect(editor(page)).to_have_value("# from a lab")
    picker.select_option("week-3.yaml")
    expect(editor(page)).to_have_value("# second")


@pytest.mark.long
def test_a_rewind_takes_back_the_word_created(page, cluster):
    apply(page, "bare-pod.yaml")
    cluster.command("rewind")
    expect(notes(page)).to_have_count(0)
    expect(panel(page, "restart")).to_be_empty()


@pytest.mark.long
def test_an_object_is_edited_as_a_manifest_is(browser, cluster):
    cluster.create(pod("web"))
    with new_tab(browser) as page, visit(page, cluster.url, tolerate=["400"]):
        pods(page).click()
        button(page, "YAML").click()
        button(page, "Edit").click()
        text = page.get_by_label("YAML", exact=True)
        good = text.input_value()
        text.fill(good.replace("\nstatus:", "\n\tstatus:"))
        text.press("Control+Enter")
        marked = panel(page, "inspector").locator(".lines .bad")
        expect(marked).to_have_text("status:")
        expect(marked).to_be_in_viewport()

        text.fill(good)
        text.evaluate("it => it.selectionEnd = it.value.indexOf('app: web') + 'app: web'.length")
        page.keyboard.type("\ntier: front")
        page.keyboard.press("Control+Enter")
        expect(page.locator(".yaml")).to_be_focused()
    assert cluster.get("pods", "web")["metadata"]["labels"] == {"app": "web", "tier": "front"}
