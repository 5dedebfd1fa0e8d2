"""Pause, step, causes, rewind and save, over the real processes."""

import json
import os
import signal
from itertools import islice
from pathlib import Path

import pytest

from apiserver import limits
from apiserver.kinds.built_in import BUILT_IN
from apiserver.server import ApiServer
from miniplane.api.errors import ApiError, SetupError
from miniplane.protocol import ROUTES
from tests.support.access import is_in_every_namespace
from tests.support.harness import deployment, example, path, pod

SAVED = Path(__file__).parent / "saved-cluster-v1.json"


def state(cluster):
    """All that a rewind restores. Versions are left out, since they never go back."""
    saved = cluster.client.get(f"{ROUTES}/save")
    for obj in saved["objects"]:
        del obj["metadata"]["resourceVersion"]
    return saved


def why(cluster, kind, name):
    return cluster.client.get(f"{ROUTES}/why", {"kind": kind, "name": name})


def history(cluster):
    return cluster.client.get(f"{ROUTES}/history")


def test_a_turn_shows_what_one_component_saw_and_wrote(cluster):
    cluster.create(example("checkout.yaml"))
    assert "deployment-controller: default/checkout" in cluster.components()["controllers"]["queue"]
    (turn,) = cluster.command("step", turn="controllers")["turns"]
    assert (turn["saw"][0]["kind"], turn["saw"][0]["user"]) == ("Deployment", True)
    created = [write["kind"] for write in turn["wrote"] if write["verb"] == "create"]
    assert [kind for kind in created if kind != "Event"] == ["ReplicaSet", "Pod", "Pod"]
    assert not any(each["spec"].get("nodeName") for each in cluster.list("pods"))
    queues = {name: each["queued"] for name, each in cluster.components().items()}
    assert (queues["controllers"], queues["scheduler"]) == (0, 2)


def test_why_leads_from_the_edit_to_the_pod_even_when_it_is_gone(cluster):
    cluster.create(example("checkout.yaml"))
    cluster.step(3)
    name = cluster.list("pods")[0]["metadata"]["name"]
    chain = why(cluster, "Pod", name)["chain"]
    assert [write["loop"] or write["actor"] for write in chain[:5]] == [
        *("test", "deployment-controller", "replicaset-controller", "default-scheduler", "kubelet")
    ]
    assert "scheduler" in chain[2]["told"]
    cluster.scale("checkout", 0)
    cluster.step(4)
    answer = why(cluster, "Pod", name)
    assert answer["gone"]
    assert answer["chain"][-1]["removed"]
    (scaled,) = [w for w in answer["chain"] if w["user"] and w["subresource"] == "scale"]
    assert {"path": "spec.replicas", "from": 2, "to": 0} in scaled["changes"]


def test_why_finds_the_edit_behind_a_late_step_of_a_rollout(cluster):
    cluster.create(deployment("web", 4, strategy={"rollingUpdate": {"maxUnavailable": 0}}))
    cluster.step(4)
    labels = {"metadata": {"labels": {"release": "2"}}}
    edit = cluster.patch("deployments", "web", {"spec": {"template": labels}})
    cluster.step(14)
    last = max(cluster.list("pods"), key=lambda each: each["metadata"]["creationTimestamp"])
    edits = [
        w["version"] for w in why(cluster, "Pod", last["metadata"]["name"])["chain"] if w["user"]
    ]
    assert edits == [int(edit["metadata"]["resourceVersion"])]


def test_rewind_and_forward_restore_each_moment_and_the_same_actions_give_the_same_future(cluster):
    actions = [
        lambda: cluster.create(example("checkout-rolling.yaml")),
        *[cluster.step] * 4,
        lambda: cluster.command("load", memory="1Gi"),
        lambda: cluster.scale("checkout", 9),
        *[cluster.step] * 3,
        lambda: cluster.command("stop", name="kubelet/worker-02"),
        lambda: cluster.delete("pods", cluster.list("pods")[0]["metadata"]["name"]),
        *[cluster.step] * 13,
    ]
    moments = [state(cluster)]
    for action in actions:
        action()
        moments.append(state(cluster))
    version = int(cluster.client.get(path("pods"))["metadata"]["resourceVersion"])

    cluster.command("rewind", count=len(actions))
    assert state(cluster) == moments[0]
    assert cluster.components()["kubelet/worker-02"]["state"] == "running"
    cluster.command("forward", count=len(actions) - 1)
    assert state(cluster) == moments[-2]
    assert cluster.components()["kubelet/worker-02"]["state"] == "stopped"
    assert all(int(each["metadata"]["resourceVersion"]) > version for each in cluster.list("pods"))

    position = len(actions) - 1
    for start in (14, 8, 3):
        cluster.command("rewind", count=position - start)
        for position in range(start + 1, len(actions) + 1):
            actions[position - 1]()
            assert state(cluster) == moments[position], (start, position)


def test_acting_after_a_rewind_drops_the_future_and_its_causes(cluster):
    cluster.create(pod("a"))
    cluster.command("rewind")
    cluster.create(pod("b"))
    with pytest.raises(ApiError, match="0 entries after"):
        cluster.command("forward")
    assert [write["name"] for write in cluster.causes(kind="Pod")] == ["b"]


def test_a_rewind_ends_every_watch_with_410(cluster):
    version = cluster.create(pod("a"))["metadata"]["resourceVersion"]
    cluster.create(pod("b"))
    watch = cluster.watch("pods", version)
    assert next(watch)["type"] == "ADDED"
    cluster.command("rewind")
    assert [event["object"]["code"] for event in watch] == [410]
    for stale in (version, 10**9):
        assert [event["object"]["code"] for event in cluster.watch("pods", stale)] == [410]


def test_running_ticks_with_only_heartbeats_merge(cluster):
    cluster.step()
    first = cluster.command("speed", speed=1000)
    cluster.command("resume")
    cluster.wait_for("simulations", lambda found: found[0]["tick"] > first["tick"] + 40)
    cluster.command("pause")
    cluster.command("speed", speed=1)
    assert len([each for each in history(cluster)["entries"] if each["id"] > first["entry"]]) <= 2
    assert not cluster.causes(kind="Lease")
    assert all(node["spec"] == {} for node in cluster.list("nodes"))


def test_a_step_names_a_frozen_component_and_carries_on(cluster):
    cluster.create(deployment("web"))
    pid = cluster.components()["scheduler"]["pid"]
    os.kill(pid, signal.SIGSTOP)
    try:
        assert cluster.step(5)["skipped"] == [{"name": "scheduler", "state": "unresponsive"}]
        assert len(cluster.list("pods")) == 2
    finally:
        os.kill(pid, signal.SIGCONT)
    assert cluster.step()["skipped"] == []
    assert all(each["spec"]["nodeName"] for each in cluster.list("pods"))


async def test_history_is_bounded_shares_what_did_not_change_and_keeps_origins(http, server):
    await http.post(path("deployments"), json=deployment("web"))
    await http.post(f"{ROUTES}/step", json={"count": limits.HISTORY_ENTRIES + 50})
    await http.put(path("deployments", "web", "scale"), json={"metadata": {"name": "web"}})
    entries = server.cluster.history.entries
    assert len(entries) == limits.HISTORY_ENTRIES >= 600
    ((before, after),) = [states for entry in entries for states in entry.objects.values()]
    assert before["spec"]["template"] is after["spec"]["template"]
    answer = await (await http.get(f"{ROUTES}/why?kind=Deployment&name=web")).json()
    assert [write["verb"] for write in answer["chain"]] == ["create", "update"]


async def test_a_saved_cluster_of_format_1_opens_whole(aiohttp_client):
    http = await aiohttp_client(ApiServer(saved=SAVED).application([], read_only=False))
    again, saved = await (await http.get(f"{ROUTES}/save")).json(), json.loads(SAVED.read_bytes())
    for obj in (*again["objects"], *saved["objects"]):
        del obj["metadata"]["resourceVersion"]
    # The file is older than the objects of these kinds that every cluster now has.
    newer = ("Service", "Endpoints", "EndpointSlice", "IngressClass", "StorageClass", "Traffic")
    newer += ("PriorityClass",)
    newer += ("ClusterRole", "ClusterRoleBinding")
    for_namespaces = [it for it in again["objects"] if is_in_every_namespace(it)]
    again["objects"] = [it for it in again["objects"] if it not in for_namespaces]
    assert len(for_namespaces) == 2 * sum(it["kind"] == "Namespace" for it in saved["objects"])
    added = sum(obj["kind"] in newer for obj in again["objects"])
    assert added == sum(len(it.built_in_objects) for it in BUILT_IN if it.kind in newer)
    again["objects"] = [obj for obj in again["objects"] if obj["kind"] not in newer]
    counts, saved_counts = again.pop("counts"), saved.pop("counts")
    assert (again.pop("version"), saved.pop("version")) == (2, 1)
    assert again.pop("components") == {} and again.pop("checksum")
    assert saved_counts.items() <= counts.items()
    assert len(counts) == len(saved_counts) + added + len(for_namespaces)
    assert again == saved


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda text: text[: len(text) // 2], "is damaged"),
        (lambda text: text.replace('"version": 1', '"version": 3', 1), "newer miniplane"),
        (
            lambda text: text.replace('"replicas": 2', '"replicas": "two"'),
            "default/.*spec.replicas",
        ),
        (lambda text: text.replace('"kind": "Secret"', '"kind": "Nope"'), "unknown kind"),
        (lambda _: "[]", "not a cluster"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_by_name(tmp_path, damage, complaint):
    file = tmp_path / "handout.json"
    file.write_text(damage(SAVED.read_text()))
    with pytest.raises(SetupError, match=f"handout.json.*{complaint}"):
        ApiServer(saved=file)


def test_a_rewind_does_not_bring_back_a_deleted_node(cluster):
    cluster.delete("nodes", "worker-02")
    cluster.step(2)
    for command, count, nodes in (("rewind", 1, 1), ("rewind", 2, 2), ("forward", 3, 1)):
        assert cluster.command(command, count=count)["skipped"] == []
        assert len(cluster.list("nodes")) == nodes
    cluster.command("stop", name="kubelet/worker-02")
    cluster.command("start", name="kubelet/worker-02")
    assert len(cluster.list("nodes")) == 2


def test_a_silent_node_has_no_logs_and_its_eviction_is_not_blamed_on_an_edit(cluster):
    cluster.create(deployment("web", 1))
    cluster.step(4)
    name = cluster.list("pods")[0]["metadata"]["name"]
    cluster.patch("deployments", "web", {"metadata": {"labels": {"unrelated": "edit"}}})
    cluster.command("stop", name="kubelet/worker-01")
    cluster.step(32)
    with pytest.raises(ApiError, match="does not answer"):
        cluster.client.get(path("pods", name, "log"))
    measured = cluster.client.get("/apis/metrics.k8s.io/v1beta1/pods")["items"]
    assert name not in [each["metadata"]["name"] for each in measured]
    chain = why(cluster, "Pod", name)["chain"]
    assert "delete" in [write["verb"] for write in chain]
    assert [write["verb"] for write in chain if write["user"]] == ["create"]


async def test_a_cluster_with_an_object_outside_any_namespace_can_be_saved(http, tmp_path):
    await http.post(path("namespaces"), json={"metadata": {"name": "n"}})
    await http.post(path("pods", namespace="n"), json=pod("a"))
    await http.delete(path("namespaces", "n"))
    await http.put(path("namespaces", "n", "finalize"), json={"metadata": {"name": "n"}})
    assert (await http.get(path("namespaces", "n"))).status == 404
    (tmp_path / "saved").write_bytes(await (await http.get(f"{ROUTES}/save")).read())
    assert ApiServer(saved=tmp_path / "saved").cluster.store.get(("pods", "n", "a"))


def test_a_rewind_returns_though_a_component_cannot_start(up):
    cluster = up("--paused", "--nodes", 1, "--without", "controllers", "--without", "scheduler")
    # No kubelet takes over a Node without our annotation, so this one exits at every start.
    cluster.patch("nodes", "worker-01", {"metadata": {"annotations": None}})
    cluster.step()
    assert cluster.cli("rewind").returncode == 0
    assert cluster.components()["kubelet/worker-01"]["state"] != "running"


def test_kubectl_lists_events_in_the_order_that_they_happened(cluster):
    cluster.create(pod("a", "nginx"))
    cluster.step(3)
    rows = cluster.kubectl("events", "--for=pod/a", "--no-headers").stdout
    reasons = ["Scheduled", "Pulling", "Pulled", "Created", "Started"]
    assert sorted(reasons, key=lambda reason: rows.index(f" {reason} ")) == reasons


def test_at_real_speed_a_tick_waits_for_the_kubelets_only_under_traffic(up):
    own = up("--nodes", 1)

    def waits():
        """For each tick from now on, whether the kubelet must answer it."""
        [now] = own.list("simulations")
        tick = now["tick"]
        for event in own.watch("simulations", now["metadata"]["resourceVersion"]):
            if event["object"]["tick"] > tick:
                tick = event["object"]["tick"]
                yield "kubelet/worker-01" in event["object"]["asked"]

    assert not all(waits())
    own.command("traffic", url="http://web")
    assert list(islice(waits(), 3)) == [True] * 3
