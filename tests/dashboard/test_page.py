"""The page as a client of the API: time, components, other people's text, and a lost server."""

import os
import re
import signal

import pytest
from playwright.sync_api import expect

from miniplane.models import Pod
from miniplane.protocol import SCHEDULING_ANNOTATION
from tests.cli.helpers import applied
from tests.dashboard.browser import (
    MARKUP,
    button,
    fact,
    holding,
    new_tab,
    panel,
    pods,
    replicas,
    step,
    visit,
)
from tests.support.custom_kinds import custom, definition
from tests.support.harness import deployment, example, pod

pytestmark = pytest.mark.slow

NOTE_EACH_NOTICE = """() => {
    const notice = document.querySelector("#notice");
    window.notices = [];
    const observer = new MutationObserver(() => notices.push(notice.textContent));
    observer.observe(notice, { subtree: true, childList: true, characterData: true });
}"""


def test_the_timeline_drags_the_cluster_back_and_forth(page, cluster):
    cluster.create(example("checkout.yaml"))
    cluster.step(3)
    pods(page, "Running, 1.1").first.click()
    uid = fact(page, "UID").inner_text()
    cluster.scale("checkout", 0)
    cluster.step(3)
    expect(pods(page)).to_have_count(0)
    entries = cluster.client.get("/miniplane/v1/history")["entries"]
    timeline = page.get_by_label("Timeline")
    expect(timeline).to_have_value(str(len(entries) - 1))

    timeline.focus()
    for _ in range(4):
        page.keyboard.press("ArrowLeft")
    expect(pods(page, "Running, 1.1")).to_have_count(2)
    expect(replicas(page)).to_have_text("2")
    assert uid in [each["metadata"]["uid"] for each in cluster.list("pods")]
    expect(timeline).to_be_focused()

    button(page, "Forward").click()
    expect(replicas(page)).to_have_text("0")
    track = timeline.bounding_box()  # its very end, since a long history has no room between stops
    timeline.click(position={"x": track["width"] - 1, "y": track["height"] / 2})
    expect(pods(page)).to_have_count(0)
    assert cluster.list("pods") == []


@pytest.mark.long
def test_a_reconciler_that_raises_is_shown_with_its_line(page, cluster):
    cluster.create(pod("full", container={"args": ["a"] * 19_950}, nodeName="worker-01"))
    step(page)
    expect(page.get_by_role("alert")).to_contain_text("default/full, raised ApiError 413")
    kubelet = page.get_by_label("kubelet/worker-01", exact=True)
    kubelet.get_by_role("button", name="1 fault").click()
    expect(kubelet.get_by_text(re.compile(r"at pod/sync\.py:\d+"))).to_be_visible()


def test_turns_queues_and_switches(page, cluster):
    cluster.create(example("checkout.yaml"))
    expect(page.get_by_label("controllers", exact=True)).to_contain_text("queued")
    page.get_by_label("Run scheduler").click()
    expect(page.get_by_label("scheduler", exact=True)).to_contain_text("stopped")
    button(page, "One turn").click()
    expect(pods(page, "no node")).to_have_count(2)
    step(page)
    expect(page.get_by_role("alert")).to_contain_text("Skipped: scheduler (stopped)")

    page.get_by_label("Run scheduler").click()
    expect(page.get_by_label("scheduler", exact=True)).to_contain_text("2 queued")
    button(page, "One turn").click()
    expect(pods(page, "on worker-01")).to_have_count(2)

    page.get_by_label("Speed").select_option("10")
    button(page, "Run").click()
    expect(pods(page, "Running, 1.1")).to_have_count(2)
    button(page, "Pause").click()
    expect(panel(page, "clock")).to_contain_text("paused")
    assert cluster.command("pause")["speed"] == 10
    cluster.command("speed", speed=1)


@pytest.mark.parametrize("then_fails", [False, True])
def test_a_late_reply_does_not_replace_the_notice_of_a_later_command(page, cluster, then_fails):
    cluster.create(example("checkout.yaml"))
    cluster.command("stop", name="scheduler")
    with holding(page, "**/step") as next_request:
        button(page, "One turn").click()
        first = next_request()
        late_reply = first.fetch()
        button(page, "Step").click()
        second = next_request()
        second.fulfill(response=second.fetch(), body="not JSON" if then_fails else None)
        notice = "JSON" if then_fails else "Skipped: scheduler (stopped)"
        expect(page.get_by_role("alert")).to_contain_text(notice)

        page.evaluate(NOTE_EACH_NOTICE)
        with page.expect_request_finished(lambda request: request.url.endswith("/history")):
            first.fulfill(response=late_reply)
    cluster.command("start", name="scheduler")
    expect(page.get_by_label("scheduler", exact=True)).to_contain_text("2 queued")
    assert not any("writes" in each for each in page.evaluate("notices"))


def test_each_arrow_is_a_real_write_or_watch_event_and_touches_the_api_server(page, cluster):
    cluster.create(pod("web"))
    cluster.step()
    writes = cluster.causes(events="false", last=80)
    rows = page.locator(".exchange")
    expect(rows.last).to_contain_text("worker-01 reported on Pod web")
    expect(rows).to_have_count(len(writes))

    lanes = ["you", "controllers", "scheduler", "api", "kubelet/worker-01", "kubelet/worker-02"]
    for index, write in list(enumerate(writes))[-3:]:
        ends = "all => all.map(({dataset}) => [+dataset.from, +dataset.to])"
        arrows = rows.nth(index).locator(".arrow").evaluate_all(ends)
        told = [("api", name) for name in write["told"] if name != "dashboard"]
        assert told
        wrote = ("you" if write["user"] else write["actor"], "api")
        assert [(lanes[start], lanes[end]) for start, end in arrows] == [wrote, *told]


def test_a_probe_is_made_to_fail_and_mended(page, cluster):
    probe = {"httpGet": {"port": 80}, "periodSeconds": 1, "failureThreshold": 1}
    cluster.create(pod("web", container={"readinessProbe": probe}))
    cluster.create(pod("other", container={"readinessProbe": probe}))
    cluster.step(4)
    page.get_by_label("Which Pods to load").select_option("app=web")
    switch = page.get_by_label("Fail the readiness probe")
    switch.click()
    expect(switch).to_be_checked()
    cluster.step(2)
    expect(pods(page, "web, Running, 0.1 ready, 0 restarts")).to_be_visible()
    expect(pods(page, "other, Running, 1.1")).to_be_visible()
    switch.click()
    expect(switch).not_to_be_checked()
    cluster.step(2)
    expect(pods(page, "Running, 1.1")).to_have_count(2)


def test_the_inspector_gives_a_failed_start_and_no_use_on_a_silent_node(page, cluster):
    cluster.create(pod("split", container={"command": ["sleep 5"]}, restartPolicy="Never"))
    cluster.step(2)
    pods(page, "StartError").click()
    expect(panel(page, "inspector").locator(".container")).to_contain_text("file not found")
    expect(panel(page, "events")).to_contain_text("There is no program called sleep 5")
    cluster.command("stop", name="kubelet/worker-01")
    cluster.step(11)
    expect(panel(page, "inspector").locator(".container")).to_contain_text("unknown")


def test_the_inspector_says_what_is_assumed_about_a_program(page, cluster):
    cluster.create(pod("app", "python", container={"command": ["python", "-m", "http.server"]}))
    cluster.step(2)
    pods(page, "Running").click()
    expect(panel(page, "inspector").locator(".container")).to_contain_text("assumed to stay up")
    expect(panel(page, "events")).to_contain_text("miniplane cannot run this program")


def test_markup_stays_text(page, cluster):
    hostile = pod("web", schedulerName="nobody")
    hostile["metadata"]["annotations"] = {"note": MARKUP, SCHEDULING_ANNOTATION: '{"nodes": 1}'}
    created = cluster.create(hostile)
    about = {"kind": "Pod", "namespace": "default", "uid": created["metadata"]["uid"]}
    event = {"involvedObject": {**about, "name": MARKUP}, "reason": MARKUP, "message": MARKUP}
    cluster.create({"apiVersion": "v1", "kind": "Event", "metadata": {"name": "e"}, **event})
    expect(panel(page, "events")).to_contain_text(MARKUP)

    page.get_by_label("Manifest text").fill(f"apiVersion: v1\nkind: '{MARKUP}'\nmetadata: {{}}")
    button(page, "Apply").click()
    expect(page.get_by_label("Outcome")).to_contain_text(MARKUP)

    pods(page).click()
    page.get_by_text("YAML", exact=True).click()
    expect(page.locator(".yaml")).to_contain_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)


def test_the_editor_points_at_the_line_and_never_loses_the_text(page, cluster):
    editor = page.get_by_label("Manifest text")
    original = editor.input_value()
    mistaken = original.replace("replicas:", "replica:")
    line = mistaken.splitlines().index("  replica: 2") + 1
    editor.fill(mistaken)
    button(page, "Apply").click()
    button(page, f"Line {line}:").click()
    assert editor.evaluate("e => e.value.slice(e.selectionStart, e.selectionEnd)") == "  replica: 2"
    assert cluster.list("deployments") == []

    page.reload()
    expect(editor).to_have_value(mistaken)
    page.get_by_label("Example or draft").select_option("checkout.yaml")
    expect(editor).to_have_value(original)
    editor.fill("# another draft")
    page.get_by_label("Example or draft").select_option("my-checkout.yaml")
    expect(editor).to_have_value(mistaken)


def test_focus_survives_changes_and_the_picture_fits_projector_and_phone(page, cluster):
    cluster.create(example("checkout-six.yaml"))
    cluster.step()
    pods(page).first.focus()
    page.keyboard.press("Enter")
    expect(page.get_by_role("tab", name="Inspector")).to_be_focused()
    page.keyboard.press("Escape")
    cluster.step(2)
    expect(pods(page, "Running, 1.1").first).to_be_focused()
    page.get_by_text("Why", exact=True).click()
    expect(page.locator(".chain")).to_contain_text(re.compile("created Deployment.*bound Pod"))

    size = "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]"
    assert page.evaluate(size) == [1280, 720]
    button(page, "Labs").click()
    for name in ("labs", "tree", "nodes", "components", "load"):
        expect(panel(page, name)).to_be_in_viewport(ratio=1)
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate(size)[0] == 360


def test_many_pods_are_grouped(page, cluster):
    cluster.create(deployment("web", 40, pod_spec={"schedulerName": "nobody"}))
    cluster.step()
    panel(page, "tree").get_by_role("button", name="40 Pods Pending").click()
    expect(pods(page)).to_have_count(30)
    button(panel(page, "tree"), "Show more (10 left)").click()
    expect(pods(page)).to_have_count(40)


def test_the_page_adds_up_requests_as_the_scheduler_does(page, cluster):
    def asks(name, cpu, memory, **more):
        requests = {"cpu": cpu, "memory": memory}
        return {"name": name, "image": "nginx", "resources": {"requests": requests}, **more}

    sidecar = asks("sidecar", "0.07", "1e6", restartPolicy="Always")
    app = asks("app", "1100u", "1.5Mi")
    specs = [
        {"containers": [app, asks("more", "1", "129M")]},
        {"containers": [app], "initContainers": [sidecar, asks("init", "1.1", "1k")]},
        {"containers": [app], "resources": {"requests": {"cpu": "2"}}},
    ]
    for number, spec in enumerate(specs):
        stored = cluster.create(pod(f"pod-{number}", **spec))
        script = (
            "async pod => (await import('/dashboard/static/state/resources.js')).reservationOf(pod)"
        )
        assert page.evaluate(script, stored) == dict(Pod.model_validate(stored).spec.requests())


def test_a_class_follows_read_only_and_the_page_outlives_the_api_server(browser, up):
    own = up("--paused", "--share", "--nodes", 1)
    own.create(pod("before"))
    outage = ["net::ERR_", "WebSocket connection"]
    with new_tab(browser) as page, visit(page, own.shared_url, tolerate=outage):
        expect(page.get_by_role("status")).to_have_text("Following, read-only")
        pods(page, "before").click()
        for name in ("Delete", "Run", "Step", "Rewind", "Reset", "Apply"):
            control = page.get_by_role("button", name=name, exact=True, include_hidden=True)
            expect(control).to_be_disabled()
        expect(page.locator("input:enabled")).to_have_count(0)
        expect(page.locator("body")).not_to_contain_text("Drag")

        # While `up` is frozen it cannot restart the API server, so the outage lasts until seen.
        server = own.components()["apiserver"]["pid"]
        own.process.send_signal(signal.SIGSTOP)
        try:
            os.kill(server, signal.SIGKILL)
            expect(page.get_by_role("status")).to_contain_text("Disconnected")
        finally:
            own.process.send_signal(signal.SIGCONT)
        expect(page.get_by_role("status")).to_have_text("Following, read-only")
        expect(panel(page, "restart")).to_contain_text("has started again")
        expect(panel(page, "restart")).not_to_contain_text(str(own.folder))
        own.create(pod("after"))
        expect(pods(page, "after")).to_be_visible()
        expect(pods(page)).to_have_count(len(own.list("pods")))


def test_an_operator_and_its_custom_objects_are_named_for_what_they_are(page, cluster):
    owner = custom("one.test/v1", "ReplicaSet", "shop")
    applied(cluster, definition("one.test", "ReplicaSet", "v1"), owner)
    stored = cluster.client.get("/apis/one.test/v1/namespaces/default/replicasets/shop")
    reference = {"apiVersion": "one.test/v1", "kind": "ReplicaSet", "name": "shop"}
    reference |= {"uid": stored["metadata"]["uid"], "controller": True}
    for made in (deployment("web", 0), pod("solo")):
        made["metadata"]["ownerReferences"] = [reference]
        cluster.as_program("shop-operator").create(made)
    components = panel(page, "components")
    expect(components).to_contain_text("shop-operator created Pod solo")
    expect(components).to_contain_text("you (miniplane) created ReplicaSet.one.test shop")
    expect(components.locator(".head.outside")).to_contain_text("shop-operator")
    expect(panel(page, "tree")).to_contain_text(re.compile("ReplicaSet.*shop.*Deployment.*web"))
    pods(page).click()
    inspector = panel(page, "inspector")
    expect(inspector).to_contain_text("what follows is up to its owner")
    expect(inspector).to_contain_text("shop-operator created Pod solo")
    button(inspector, "YAML").click()
    expect(inspector.locator(".yaml")).to_contain_text("ownerReferences")
    expect(inspector).not_to_contain_text(re.compile(r"you \(shop|managedFields|fieldsV1"))


def test_a_program_that_only_watches_has_a_lane_of_its_own(page, cluster):
    before = cluster.create(pod("early"))["metadata"]["resourceVersion"]
    cluster.create(pod("missed"))
    watches = [each.watch("pods", before) for each in (cluster.as_program("auditor"), cluster)]
    assert [next(each)["type"] for each in watches] == ["ADDED", "ADDED"]
    cluster.create(pod("seen"))
    page.reload()
    expect(page.locator(".head.outside")).to_contain_text("auditor")
    lanes = page.locator(".head > b").all_inner_texts()
    for name in ("missed", "seen"):
        arrows = page.locator(".exchange", has_text=f"created Pod {name}").locator(".arrow.told")
        ends = arrows.evaluate_all("all => all.map(({dataset}) => +dataset.to)")
        assert {"auditor", "You"} <= {lanes[end] for end in ends}, name
