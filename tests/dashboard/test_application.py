"""A running application on the page: rollouts, traffic, and the inside of a container."""

import re

import pytest
from playwright.sync_api import expect

from tests.dashboard.browser import MARKUP, apply, button, new_tab, panel, pods, visit
from tests.support.harness import deployment, pod, service

pytestmark = pytest.mark.long


def set_image(cluster, name, image):
    cluster.cli("set", "image", f"deploy/{name}", f"*={image}")


def test_a_stalled_rollout_is_undone_and_empty_replica_sets_fold_away(page, cluster):
    cluster.create(deployment("web", 1, progressDeadlineSeconds=8))
    cluster.step(3)
    set_image(cluster, "web", "nginx:1.28")
    cluster.step(8)
    rollout = page.get_by_label("Rollout of web")
    expect(rollout).to_have_text("Revision 2 Undo to 1")
    sets = panel(page, "tree").get_by_role("button", name=re.compile("^ReplicaSet"))
    expect(sets).to_have_count(1)
    button(page, "Show 1 empty ReplicaSet").click()
    expect(sets).to_have_count(2)

    set_image(cluster, "web", "nginx:missing")
    cluster.step()
    button(page, "Pause rollout").click()
    expect(rollout).to_contain_text("Rollout paused")
    button(page, "Resume rollout").click()
    expect(rollout).to_contain_text("1 of 1 updated")
    cluster.step(10)
    expect(rollout).to_contain_text("Stalled past its deadline")
    with page.expect_response("**/deployments/web"):
        button(page, "Undo to 2").click()
    cluster.step(5)
    expect(rollout).to_have_text("Revision 4 Undo to 3")
    assert [each["spec"]["containers"][0]["image"] for each in cluster.list("pods")] == [
        "nginx:1.28"
    ]


def test_recreate_says_why_it_has_no_new_pod_yet(page, cluster):
    cluster.create(deployment("web", 1, strategy={"type": "Recreate"}))
    cluster.step(3)
    set_image(cluster, "web", "nginx:1.28")
    cluster.step()
    expect(page.get_by_label("Rollout of web")).to_contain_text("Old Pods stop first")
    cluster.step(8)
    expect(page.get_by_label("Rollout of web")).to_have_text("Revision 2 Undo to 1")


def test_a_rollout_drops_requests_and_a_rewind_takes_them_back(page, cluster):
    apply(page, "shop-slow.yaml")
    cluster.step(10)
    page.get_by_role("tab", name="Services").click()
    button(panel(page, "nodes"), "shop").click()
    button(page, "Send one request").click()
    expect(page.get_by_label("Hops")).to_contain_text(re.compile("DNS.*Service.*Pod.*port"))
    expect(page.locator(".reply")).to_contain_text("<h1>Welcome to nginx!</h1>")

    button(page, "Start traffic").click()
    strip = page.get_by_label("Traffic to http://shop", exact=True)
    expect(strip).to_contain_text("10 a second")
    before = cluster.step(2)["entry"]
    [stream] = cluster.client.get("/apis/miniplane.local/v1/traffic/cluster")["streams"]
    for name, count in stream["seconds"][-1]["answered"].items():
        expect(button(page, f"{name} is in, and answered {count}")).to_be_visible()
    set_image(cluster, "shop", "nginx:1.28")
    cluster.step(8)
    expect(strip).to_contain_text(re.compile(r"[1-9]\d* failed"))
    expect(strip).to_contain_text("refused: nothing listens on port 80")
    expect(strip.locator(".failing").first).to_be_visible()

    cluster.command("rewind", to=before)
    expect(strip).to_contain_text("20 answered 0 failed")
    expect(strip.locator(".second")).to_have_count(2)
    button(page, "Stop the traffic to http://shop").click()
    expect(strip).to_contain_text("stopped")


def test_a_request_that_a_rewind_took_back_does_not_return(page, cluster):
    cluster.create(service("web"))
    before = cluster.step()["entry"]
    page.get_by_role("tab", name="Services").click()
    button(panel(page, "nodes"), "web").click()
    button(page, "Send one request").click()
    expect(page.get_by_label("Hops")).to_be_visible()
    cluster.command("rewind", to=before)
    tick = cluster.step()["tick"]
    expect(panel(page, "timeline")).to_contain_text(f"second {tick}")
    expect(page.get_by_label("Hops")).to_have_count(0)


def test_stop_ends_only_the_stream_of_its_own_namespace(page, cluster):
    cluster.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "test"}})
    for namespace in ("default", "test"):
        cluster.command("traffic", url="http://web", namespace=namespace)
    button(page, "Stop the traffic to http://web in test").click()
    expect(page.locator(".strip .target")).to_have_text(["http://web10 a second"])


def edit_image(page, workload, old, new):
    panel(page, "tree").get_by_role("button", name=re.compile(f"^{workload},")).click()
    button(page, "YAML").click()
    expect(page.locator(".yaml")).to_contain_text(f"image: {old}")
    button(page, "Edit").click()
    text = page.get_by_label("YAML", exact=True)
    text.fill(text.input_value().replace(f"image: {old}", f"image: {new}"))
    button(page, "Save").press("Enter")
    expect(page.locator(".yaml")).to_be_focused()


def test_the_lesson_ends_with_a_rollout_that_drops_no_request(page, cluster):
    strip = page.get_by_label("Traffic to http://shop", exact=True)

    def roll_out_under_traffic(seconds):
        page.get_by_role("tab", name="Services").click()
        button(panel(page, "nodes"), "shop").click()
        button(page, "Start traffic").click()
        expect(strip).to_contain_text("10 a second")
        edit_image(page, "Deployment shop", "nginx:1.27", "nginx:1.28")
        cluster.step(seconds)

    apply(page, "shop-slow.yaml")
    before = cluster.step(10)["entry"]
    roll_out_under_traffic(8)
    expect(strip).to_contain_text(re.compile(r"[1-9]\d* failed"))

    cluster.command("rewind", to=before)
    expect(strip).to_have_count(0)
    apply(page, "shop-smooth.yaml")
    expect(page.get_by_label("Outcome")).to_contain_text("shop configured")
    cluster.step(30)
    roll_out_under_traffic(35)
    expect(strip).to_contain_text("350 answered 0 failed")
    images = [each["spec"]["containers"][0]["image"] for each in cluster.list("pods")]
    assert images == ["nginx:1.28"] * 3


@pytest.mark.parametrize("kind", ["StatefulSet", "DaemonSet"])
def test_other_workloads_are_found_by_kind_and_undone(page, cluster, kind):
    spec = deployment("web", 1)["spec"]
    template = spec["template"]
    template["spec"]["containers"][0]["image"] = "nginx:1.27"
    spec = {"selector": spec["selector"], "template": template}
    cluster.create(
        {"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": "web"}, "spec": spec}
    )
    cluster.step(5)
    page.get_by_role("tab", name="Find").click()
    page.get_by_label("Search", exact=True).fill(
        {"StatefulSet": "statefulset web", "DaemonSet": "ds web"}[kind]
    )
    expect(page.locator(".kinds .group")).to_have_text([f"{kind}1"])

    edit_image(page, f"{kind} web", "nginx:1.27", "nginx:1.28")
    cluster.step(15)
    with page.expect_response("**/web"):
        button(page, "Undo to 1").click()
    cluster.step(15)
    expect(page.get_by_label("Rollout of web")).to_have_text("Revision 3 Undo to 2")
    images = {each["spec"]["containers"][0]["image"] for each in cluster.list("pods")}
    assert images == {"nginx:1.27"}


def test_a_pod_of_a_deployment_with_a_long_name_is_shown_by_its_suffix(page, cluster):
    cluster.create(deployment("long-" * 11 + "name", 1))
    cluster.step(3)
    [made] = cluster.list("pods")
    expect(pods(page).locator(".name")).to_have_text("…" + made["metadata"]["name"][-5:])


def test_why_a_container_cannot_start_is_seen_without_scrolling(page, cluster):
    needs = {"envFrom": [{"configMapRef": {"name": "absent"}}]}
    cluster.create(pod("long-" * 11 + "name", "nginx", container=needs))
    cluster.step(3)
    pods(page).click()
    cause = panel(page, "inspector").get_by_text('configmap "absent" not found', exact=True)
    expect(cause.first).to_be_in_viewport(ratio=1)


def test_the_log_of_a_crash_is_one_click_from_its_exit_code(page, cluster):
    cluster.create(pod("db", "postgres:17"))
    cluster.step(5)
    pods(page).click()
    button(page, "Read its log").click()
    expect(page.get_by_label("Previous run")).to_be_visible()
    expect(page.get_by_label("Log", exact=True)).to_contain_text("POSTGRES_PASSWORD")


def test_a_log_follows_and_files_and_commands_stay_text(page, cluster):
    script = f"echo '{MARKUP}' | tee /tmp/note; sleep 3; echo later; sleep 999"
    cluster.create(pod("box", "busybox", container={"command": ["sh", "-c", script]}))
    cluster.step(3)
    pods(page).click()
    button(page, "Log").click()
    expect(page.get_by_label("Log", exact=True)).to_have_text(MARKUP)
    entry = cluster.step(3)["entry"]
    expect(page.get_by_label("Log", exact=True)).to_contain_text("later")

    inspector = panel(page, "inspector")
    for name in ("Files", "tmp/", "note"):
        button(inspector, name).click()
    expect(inspector.locator("pre")).to_have_text(MARKUP)
    assert cluster.client.get("/miniplane/v1/history")["present"] == entry

    button(page, "Command").click()
    page.get_by_label("Command", exact=True).fill("cat /tmp/note; sleep 1; exit 3")
    page.keyboard.press("Enter")
    output = page.get_by_label("Output")
    expect(output).to_contain_text(MARKUP)
    cluster.step(2)
    expect(output).to_contain_text("(exit code 3)")
    expect(page.locator("main img")).to_have_count(0)

    line = page.get_by_label("Command", exact=True)
    line.fill("half a li")
    line.press("ArrowUp")
    expect(line).to_have_value("cat /tmp/note; sleep 1; exit 3")
    line.press("ArrowDown")
    expect(line).to_have_value("half a li")
    for key in ("ArrowUp", "Enter", "Control+c"):
        line.press(key)
    expect(output).to_contain_text("Stopped.")


def test_a_file_is_cut_by_its_bytes_and_read_again_after_a_rewind(page, cluster):
    cluster.create(pod("box", "busybox", container={"command": ["sleep", "999"]}))
    before = cluster.step(3)["entry"]
    # Each of these characters has three bytes, so the cut at 64 KiB falls inside one.
    write = f"for n in $(seq 44); do printf {'€' * 500}; done > /tmp/long"
    cluster.cli("exec", "box", "--", "sh", "-c", write)
    pods(page).click()
    inspector = panel(page, "inspector")
    for name in ("Files", "tmp/", "long"):
        button(inspector, name).click()
    expect(inspector.locator("pre")).to_contain_text(re.compile(r"64 KiB are shown\.\)$"))

    cluster.command("rewind", to=before)
    expect(inspector).to_contain_text("The cluster was rewound")
    expect(inspector.locator("pre")).to_have_count(0)
    button(inspector, "Read again").click()
    expect(inspector.locator("pre")).to_contain_text("No such file")
    assert cluster.client.get("/miniplane/v1/history")["present"] == before


def test_the_shared_page_shows_no_secret(browser, up):
    own = up("--paused", "--share", "--nodes", 1)
    own.create({"kind": "Secret", "metadata": {"name": "keys"}, "stringData": {"WORD": "hunter2"}})
    reader = {
        "command": ["sh", "-c", "env; sleep 99"],
        "envFrom": [{"secretRef": {"name": "keys"}}],
    }
    own.create(pod("box", "busybox", container=reader))
    own.step(3)
    assert "hunter2" in own.cli("logs", "box").stdout
    received = []
    with new_tab(browser) as page:
        page.on(
            "websocket", lambda it: it.on("framereceived", lambda frame: received.append(frame))
        )
        with visit(page, own.shared_url, tolerate=["403"]):
            pods(page).click()
            for part in ("Log", "Files", "Command"):
                button(page, part).click()
                expect(panel(page, "inspector")).to_contain_text("not shared")
            button(page, "Secret keys").click()
            button(page, "YAML").click()
            expect(page.locator(".yaml")).to_contain_text('WORD: ""')
    assert "WORD" in "".join(received)
    assert not re.search("hunter2|aHVudGVyMg", "".join(received))
