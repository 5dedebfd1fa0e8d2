"""All of the page can be read and reached without a mouse, on a projector and on a phone."""

import re

import pytest
from playwright.sync_api import expect

from tests.dashboard.browser import PHONE, PROJECTOR, button, fact, panel, pods
from tests.support.apps import daemon_set, stateful_set
from tests.support.batch import cron_job, job
from tests.support.harness import deployment, pod
from tests.support.policy import quota

pytestmark = pytest.mark.long

# The texts that are cut off, or that reach past the side of their panel.
CUT_OFF = """all => all.filter((each) => each.checkVisibility() && (
    each.scrollWidth > each.clientWidth + 1 || each.scrollHeight > each.clientHeight + 3 ||
    each.getBoundingClientRect().right > each.closest(".panel").getBoundingClientRect().right
)).map((each) => each.textContent)"""


@pytest.mark.parametrize("screen", [PROJECTOR, PHONE], ids=["projector", "phone"])
def test_no_reason_name_or_watch_is_cut_off(page, cluster, screen):
    page.set_viewport_size(screen)
    cluster.create(deployment("the-frontend-of-the-development-team", 2, "nginx:missing"))
    cluster.step(3)
    expect(pods(page, "ImagePullBackOff")).to_have_count(2)
    texts = page.locator(".caption, .owner b, .pod, .event p, .particulars li")
    assert texts.evaluate_all(CUT_OFF) == []

    summary = page.get_by_label("scheduler", exact=True).get_by_role("button")
    summary.focus()
    page.keyboard.press("Enter")
    expect(page.locator(".watches li").first).to_be_visible()
    expect(summary).to_be_focused()
    assert texts.evaluate_all(CUT_OFF) == []
    page.keyboard.press("Escape")
    expect(button(page, "Enlarge Components")).to_be_visible()


@pytest.mark.parametrize("screen", [PROJECTOR, PHONE], ids=["projector", "phone"])
def test_step_stays_beside_what_it_causes_and_no_notice_covers_time(page, cluster, screen):
    page.set_viewport_size(screen)
    button(page, "One turn").click()
    notice = page.get_by_role("alert")
    expect(notice).to_contain_text("controllers")
    timeline = panel(page, "timeline").bounding_box()
    assert notice.bounding_box()["y"] > timeline["y"] + timeline["height"]
    panel(page, "events").scroll_into_view_if_needed()
    expect(button(page, "Step")).to_be_in_viewport(ratio=1)


def test_the_first_screen_has_no_more_controls_than_the_first_release(page):
    expect(page.get_by_label("Timeline")).to_be_visible()
    expect(page.get_by_label("Manifest text")).to_be_visible()
    assert page.locator("button, select, input, textarea, a").filter(visible=True).count() <= 36


def test_on_a_phone_the_editor_is_one_tap_from_the_first_screen(page):
    page.set_viewport_size(PHONE)
    button(page, "Go to the manifest").click()
    expect(button(page, "Apply")).to_be_in_viewport(ratio=1)
    page.get_by_label("Manifest text").press("Escape")
    expect(button(page, "Step")).to_be_focused()


def test_the_focus_stays_near_a_control_that_goes_away(page, cluster):
    cluster.create(pod("web", schedulerName="nobody"))
    pods(page).press("Enter")
    button(page, "Delete").press("Enter")
    expect(panel(page, "inspector")).to_contain_text("does not exist")
    expect(panel(page, "inspector")).to_be_focused()
    page.keyboard.press("Escape")
    expect(button(page, "Step")).to_be_focused()

    button(page, "worker-01").press("Enter")
    button(page, "Enlarge Inspector").press("Enter")
    button(page, "Delete").press("Enter")
    button(page, "Really delete").press("Escape")
    expect(button(page, "Delete")).to_be_focused()
    expect(button(page, "Shrink Inspector")).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.press("Escape")
    expect(button(page, "worker-01")).to_be_focused()


def test_a_pod_that_fails_out_of_view_is_one_click_away(page, cluster):
    cluster.create(deployment("a-healthy-one", 12))
    cluster.create(deployment("broken", 2, "nginx:missing"))
    cluster.step(3)
    for each in (0, 1):
        button(page, "2 Pods in trouble").click()
        failing = pods(page, "ImagePullBackOff").nth(each)
        expect(failing).to_have_attribute("aria-pressed", "true")
        expect(failing).to_be_in_viewport()
    expect(fact(page, "Labels")).to_contain_text("app=broken")


def test_a_mistake_that_crashes_nothing_is_seen(page, cluster):
    backend = {"service": {"name": "absent", "port": {"number": 80}}}
    ingress = {"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": {"name": "in"}}
    cluster.create({**ingress, "spec": {"defaultBackend": backend}})
    cluster.create(deployment("refused", 1, pod_spec={"serviceAccountName": "absent"}))
    cluster.create(pod("deaf", container={"readinessProbe": {"tcpSocket": {"port": 81}}}))
    mount = {"volumeMounts": [{"name": "notes", "mountPath": "/notes"}]}
    volume = {"name": "notes", "configMap": {"name": "absent"}}
    cluster.create(pod("stuck", container=mount, volumes=[volume]))
    cluster.step(5)
    expect(button(page, "Ingress in Service missing")).to_be_visible()
    expect(button(page, "Deployment refused, 0/1 ready, Cannot create Pods")).to_be_visible()
    button(page, "1 Pod in trouble").click()
    expect(pods(page, "ContainerCreating")).to_have_attribute("aria-pressed", "true")
    pods(page, "Running").click()
    expect(page.locator(".latest")).to_contain_text(re.compile("Readiness probe failed.*81"))
    expect(page.locator(".latest")).to_be_in_viewport(ratio=1)


def test_a_workload_is_marked_while_its_pods_are_refused(page, cluster):
    account = {"pod_spec": {"serviceAccountName": "late"}}
    cluster.create(stateful_set("db", **account))
    cluster.create(daemon_set("agent", **account))
    cluster.create(job("once", "sleep 900", **account))
    cluster.create(
        cron_job("often", of=job("x", "sleep 900", **account), concurrencyPolicy="Forbid")
    )
    cluster.create(job("late", activeDeadlineSeconds=5, pod_spec={"serviceAccountName": "never"}))
    cluster.step(65)
    marked = page.locator(".owner", has_text="Cannot create Pods")
    expect(marked).to_have_count(4)
    for name in ("db", "agent", "once", "Job…"):
        expect(marked.filter(has_text=name)).to_have_count(1)
    cluster.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "late"}})
    cluster.step(130)
    expect(marked).to_have_count(0)


def test_a_refusal_is_old_news_once_no_pod_is_wanted(page, cluster):
    cluster.create(quota("few", {"pods": 1, "count/jobs.batch": 0}))
    cluster.create(cron_job("often"))
    cluster.create(stateful_set("db", 2, updateStrategy={"type": "OnDelete"}))
    cluster.step(65)
    for what in ("Pods", "Jobs"):
        expect(page.locator(".refused", has_text=f"Cannot create {what}")).to_have_count(1)
    template = {"metadata": {"annotations": {"edition": "2"}}}
    cluster.patch("statefulsets", "db", {"spec": {"replicas": 1, "template": template}})
    cluster.step(2)
    expect(page.locator(".refused")).to_have_text(["Cannot create Jobs"])


def test_a_stopped_component_is_named_as_the_reason(page, cluster):
    cluster.create(pod("web"))
    pods(page).click()
    cluster.command("stop", name="scheduler")
    expect(panel(page, "tree")).to_contain_text("The scheduler is stopped")
    expect(panel(page, "inspector")).to_contain_text("scheduler is stopped, so it gets no node")
    button(page, "Start scheduler").click()
    expect(panel(page, "inspector")).not_to_contain_text("is stopped")
    cluster.step()
    expect(pods(page, "on worker-01")).to_be_visible()


def test_a_long_annotation_does_not_push_the_spec_out_of_view(page, cluster):
    noted = pod("web")
    noted["metadata"]["annotations"] = {"note": '{"key":"value"},' * 200}
    cluster.create(noted)
    pods(page).click()
    button(page, "YAML").click()
    yaml = page.locator(".yaml")
    expect(yaml).to_contain_text("spec:")
    lines = "it => it.scrollHeight / parseFloat(getComputedStyle(it).lineHeight)"
    assert yaml.evaluate(lines) < len(yaml.inner_text().splitlines()) + 2
