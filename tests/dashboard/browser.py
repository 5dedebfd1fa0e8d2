"""Real Chromium on the dashboard, and the few gestures that most tests make."""

import re
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.harness import PATIENCE, program

PROJECTOR = {"width": 1280, "height": 720}
PHONE = {"width": 390, "height": 844}
MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-sync",
    "--no-first-run",
]


@contextmanager
def chromium():
    """While this is open, Playwright's event loop runs, and no asynchronous test can."""
    executable = program("chromium")
    expect.set_options(timeout=PATIENCE * 1000 / 2)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=executable, args=FLAGS)
        yield launched
        launched.close()


def new_tab(browser, **options):
    return browser.new_page(viewport=PROJECTOR, reduced_motion="reduce", **options)


@contextmanager
def visit(page, url, *, tolerate=()):
    """The page, once it is live. An error in its console, a breach of its policy too, fails."""
    errors = []

    def on_console(line):
        # The inspector may ask about an object in the instant that it goes.
        just_gone = "404" in line.text and re.search("/apis?/|/why", line.location["url"])
        if line.type == "error" and not just_gone:
            errors.append(line.text)

    def on_crash(error):
        errors.append(error.stack)

    page.on("console", on_console)
    page.on("pageerror", on_crash)
    try:
        page.goto(url)
        page.locator("#clock button").first.wait_for()
        yield page
    finally:
        page.remove_listener("console", on_console)
        page.remove_listener("pageerror", on_crash)
    unexpected = [each for each in errors if not any(text in each for text in tolerate)]
    assert not unexpected, unexpected


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser, cluster):
    # One tab serves every test, because a new one costs a process.
    tab = browser.contexts[0].pages[0] if browser.contexts else new_tab(browser)
    with visit(tab, cluster.url):
        yield tab
        tab.evaluate("localStorage.clear()")
        tab.set_viewport_size(PROJECTOR)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def panel(page, name):
    return page.locator(f"#{name}")


def pods(page, state=""):
    """The tree's Pods whose label, such as `Pod web, Running, 1/1 ready, ...`, matches."""
    return panel(page, "tree").get_by_role("button", name=re.compile(f"^Pod .*{state}"))


def replicas(page):
    return panel(page, "tree").get_by_title("replicas", exact=True)


def fact(page, name):
    return panel(page, "inspector").locator(f"dt:text-is('{name}') + dd")


def apply(page, example):
    page.get_by_role("tab", name="Manifest").click()
    page.get_by_label("Example or draft").select_option(example)
    button(page, "Apply").click()
    expect(page.get_by_label("Outcome")).to_contain_text(re.compile("created|configured"))


def step(page, count=1):
    for _ in range(count):
        with page.expect_response("**/step"):
            button(page, "Step").click()


@contextmanager
def holding(page, pattern):
    """Holds the page's requests to these URLs. Gives a function that waits for the next one."""
    held = []

    def next_request():
        deadline = time.monotonic() + PATIENCE
        while not held:
            assert time.monotonic() < deadline, f"the page sent nothing to {pattern}"
            page.evaluate("new Promise(requestAnimationFrame)")
        return held.pop(0)

    page.route(pattern, lambda route: held.append(route))
    try:
        yield next_request
    finally:
        page.unroute(pattern)


def slide(slider, stop, stops):
    """Clicks a slider at one of its evenly spaced stops, counted from 0."""
    box, thumb = slider.bounding_box(), 16
    x = thumb / 2 + (box["width"] - thumb) * stop / (stops - 1)
    slider.click(position={"x": x, "y": box["height"] / 2})
