"""The course in real Chromium."""

from playwright.sync_api import expect

from tests.dashboard.browser import browser, button, page, step  # noqa: F401
from tests.labs.terminal import SAMPLES


def test_a_lab_from_prediction_to_pass_with_clicks_alone(terminal, page, tmp_path):  # noqa: F811
    button(page, "Labs").click()
    panel = page.locator(".lab")
    panel.get_by_role("button", name="A Pod too big for any node").click()
    button(panel, "Start").click()
    expect(panel).to_contain_text("The clock is paused")
    expect(panel).not_to_contain_text("Task 1")
    panel.get_by_label("The API server refuses the manifest").check()
    button(panel, "Commit to this answer").click()
    button(panel, "Check").click()
    expect(panel).to_contain_text("Task 1 is not done yet")

    button(panel, "Open in editor: report.yaml").click()
    editor = page.locator("textarea")
    for replicas, cpu, steps in ((1, "3000m", 1), (2, "1500m", 3)):
        text = editor.input_value().replace("replicas: 1", f"replicas: {replicas}")
        editor.fill(text.replace("3000m", cpu))
        with page.expect_response("**/apply"):
            button(page, "Apply").click()
        step(page, steps)
    button(panel, "Check").click()
    expect(panel).to_contain_text("✓ Passed")
    expect(panel).to_contain_text("✗ Not so. You said:")
    expect(panel).to_contain_text("0/2 nodes are available")
    assert "[x] too-big" in terminal.lab("list")

    # An instructor's text stays text.
    markup = "<img src=x onerror=alert(1)>"
    text = (SAMPLES / "lab-v1.yaml").read_text().replace("Close a node", markup)
    (tmp_path / "mine.yaml").write_text(text)
    terminal.lab("start", "mine.yaml")
    button(panel, "← All labs").click()
    expect(panel).to_contain_text(markup)
