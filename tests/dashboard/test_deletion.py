"""Each forecast of a deletion is read on the page, and then checked by doing that deletion."""

import pytest
from playwright.sync_api import expect

from miniplane.api.errors import ApiError
from tests.dashboard.browser import button, panel, pods
from tests.support.apps import daemon_set, replication_controller, with_storage
from tests.support.batch import cron_job, job
from tests.support.harness import deployment, pod, service
from tests.support.storage import claim, storage_class, user

pytestmark = pytest.mark.long

CLAIMS, VOLUMES = "persistentvolumeclaims", "persistentvolumes"
QUICK = {"terminationGracePeriodSeconds": 1}
HOLD = "example.com/hold"
_FORECAST = """async ([plural, uid]) => {
  const { cluster } = await import("/dashboard/static/state/cluster.js");
  const { ifDeleted } = await import("/dashboard/static/text/deletion.js");
  return ifDeleted(cluster[plural].get(uid));
}"""


@pytest.fixture
def forecast(page, cluster):
    def read(plural, name):
        page.reload()  # so that the page has seen every write
        page.locator("#clock button").first.wait_for()
        return page.evaluate(_FORECAST, [plural, cluster.get(plural, name)["metadata"]["uid"]])

    return read


@pytest.fixture
def delete(forecast, cluster):
    """Checks the forecast, deletes, and returns the names of the Pods that were created since."""

    def act(plural, name, foretold, steps=5):
        assert foretold in forecast(plural, name)
        before = {each["metadata"]["uid"] for each in cluster.list("pods")}
        cluster.delete(plural, name, propagationPolicy="Background")
        cluster.step(steps)
        return names(each for each in cluster.list("pods") if each["metadata"]["uid"] not in before)

    return act


def names(objects):
    return sorted(each["metadata"]["name"] for each in objects)


def first(cluster, plural):
    return names(cluster.list(plural))[0]


def start(cluster, *manifests, steps=4):
    for manifest in manifests:
        cluster.create(manifest)
    cluster.step(steps)


def start_web(cluster, **options):
    """Returns the names of its ReplicaSet and of one of its Pods."""
    start(cluster, deployment("web", pod_spec=QUICK, **options))
    return first(cluster, "replicasets"), first(cluster, "pods")


def set_image(cluster, image):
    template = {"spec": {"containers": [{"name": "app", "image": image}]}}
    cluster.patch("deployments", "web", {"spec": {"template": template}})


def test_a_pod_is_replaced_unless_its_deployment_is_about_to_scale_down(cluster, delete):
    _, name = start_web(cluster)
    assert len(delete("pods", name, "its ReplicaSet replaces it")) == 1
    cluster.scale("web", 1)
    assert delete("pods", first(cluster, "pods"), "not replaced: its Deployment wants only 1") == []


@pytest.mark.parametrize(
    "strategy", [{"type": "Recreate"}, {"rollingUpdate": {"maxUnavailable": 1}}]
)
def test_a_pod_that_a_rollout_is_about_to_remove(cluster, delete, strategy):
    old, name = start_web(cluster, strategy=strategy)
    set_image(cluster, "nginx:missing")
    created = delete("pods", name, "not replaced from its old template")
    assert created
    assert not any(each.startswith(old) for each in created)


def test_the_old_pods_and_replica_set_of_a_stalled_rollout(cluster, delete):
    old, name = start_web(cluster)
    set_image(cluster, "nginx:missing")
    cluster.step(3)
    [replacement] = delete("pods", name, "replaces it from the old template")
    assert replacement.startswith(old)
    delete("replicasets", old, "none would be left to serve")
    assert {each["status"]["phase"] for each in cluster.list("pods")} == {"Pending"}
    assert cluster.get("replicasets", old) is None


def test_the_current_replica_set_comes_back_unless_the_deployment_is_paused(cluster, delete):
    current, _ = start_web(cluster)
    assert len(delete("replicasets", current, "its Deployment creates it again")) == 2
    cluster.patch("deployments", "web", {"spec": {"paused": True}})
    delete("replicasets", current, "makes no new ReplicaSet")
    assert cluster.list("replicasets") == cluster.list("pods") == []


def test_an_empty_replica_set_and_then_the_whole_deployment(cluster, delete, forecast):
    old, _ = start_web(cluster, strategy={"type": "Recreate"})
    set_image(cluster, "nginx:1.28")
    cluster.step(5)
    assert delete("replicasets", old, "this old revision is lost") == []
    assert cluster.get("replicasets", old) is None
    assert "removes its ReplicaSets and their Pods" in forecast("deployments", "web")
    cluster.delete("deployments", "web")
    delete("pods", first(cluster, "pods"), "nothing replaces it for long")
    assert cluster.list("replicasets") == cluster.list("pods") == []


@pytest.mark.parametrize(
    ("plural", "manifest", "foretold"),
    [
        ("daemonsets", daemon_set, "its DaemonSet puts a new Pod on the node"),
        ("replicationcontrollers", replication_controller, "its ReplicationController replaces"),
    ],
)
def test_other_owners_replace_a_pod_and_take_all_with_them(
    cluster, delete, plural, manifest, foretold
):
    start(cluster, manifest("web", pod_spec=QUICK))
    assert len(delete("pods", first(cluster, "pods"), foretold)) == 1
    delete(plural, "web", "its Pods go too")
    assert cluster.list("pods") == []


@pytest.mark.parametrize("policy", ["Retain", "Delete"])
def test_a_stateful_set_with_its_pods_and_claims(cluster, delete, policy):
    retention = {"whenDeleted": policy, "whenScaled": policy}
    manifest = with_storage("db", pod_spec=QUICK, persistentVolumeClaimRetentionPolicy=retention)
    start(cluster, manifest, steps=12)
    claims = cluster.list(CLAIMS)
    assert delete("pods", "db-1", "with the same name and claims", steps=8) == ["db-1"]
    assert cluster.list(CLAIMS) == claims

    kept = policy == "Retain"
    cluster.patch("statefulsets", "db", {"spec": {"replicas": 1}})
    assert delete("pods", "db-1", "not replaced:" if kept else "and its claims go too") == []
    assert len(cluster.list(CLAIMS)) == (2 if kept else 1)
    delete("statefulsets", "db", "their claims stay" if kept else "and so do their claims")
    assert (cluster.list("pods"), len(cluster.list(CLAIMS))) == ([], 2 if kept else 0)


def test_a_stateful_pod_waits_for_those_before_it_and_for_a_new_claim(cluster, delete):
    start(cluster, with_storage("db", pod_spec=QUICK), steps=12)
    old = cluster.delete(CLAIMS, "data-db-1")["metadata"]["uid"]
    assert delete("pods", "db-1", "a new claim in place of the deleted", steps=8) == ["db-1"]
    assert cluster.get(CLAIMS, "data-db-1")["metadata"]["uid"] != old
    cluster.patch("pods", "db-0", {"metadata": {"finalizers": [HOLD]}})
    cluster.delete("pods", "db-0")
    assert delete("pods", "db-1", "and every Pod before it is Ready") == []


def test_a_job_counts_a_deleted_pod_as_a_failure(cluster, delete):
    start(cluster, job("work", "sleep 3600", backoffLimit=1, pod_spec=QUICK))
    [second] = delete("pods", first(cluster, "pods"), "failure, and starts another", steps=15)
    assert delete("pods", second, "and fails, because backoffLimit is 1") == []
    assert "Failed" in [
        each["type"] for each in cluster.get("jobs", "work")["status"]["conditions"]
    ]


@pytest.mark.parametrize(
    ("change", "foretold"),
    [({"suspend": True}, "no Pod while it is suspended"), ({"parallelism": 0}, "needs no other")],
)
def test_a_job_that_wants_no_more_pods(cluster, delete, change, foretold):
    start(cluster, job("work", "sleep 3600", pod_spec=QUICK))
    cluster.patch("jobs", "work", {"spec": change})
    assert delete("pods", first(cluster, "pods"), foretold, steps=15) == []
    assert cluster.get("jobs", "work")["status"]["failed"] == 1


def test_a_cron_job_with_its_job_and_its_finished_pod(cluster, delete):
    cluster.create(cron_job("often", "@every 20s"))
    cluster.step_until(lambda: any(j["status"].get("succeeded") for j in cluster.list("jobs")))
    assert delete("pods", first(cluster, "pods"), "its Job still counts it", steps=1) == []
    assert cluster.list("jobs")[0]["status"]["succeeded"] == 1
    delete("jobs", first(cluster, "jobs"), "does not repeat this run", steps=2)
    assert cluster.list("jobs") == []
    cluster.step_until(lambda: cluster.list("pods"))
    delete("cronjobs", "often", "removes its Jobs and their Pods")
    assert cluster.list("jobs") == cluster.list("pods") == []


@pytest.mark.parametrize(
    ("policy", "foretold", "left"),
    [("Delete", "its volume is deleted too", []), ("Retain", "stays, as Released", ["Released"])],
)
def test_a_claim_is_held_by_its_pod(cluster, delete, forecast, policy, foretold, left):
    disks = storage_class("disks", reclaimPolicy=policy, volumeBindingMode="WaitForFirstConsumer")
    start(cluster, disks, claim("data", storageClassName="disks"), user("app", **QUICK), steps=6)
    assert foretold in forecast(CLAIMS, "data")
    delete(CLAIMS, "data", "until you delete the Pod app")
    assert "waits for the Pod app to be gone" in forecast(CLAIMS, "data")
    delete("pods", "app", "gone for good")
    assert cluster.list(CLAIMS) == []
    assert [each["status"]["phase"] for each in cluster.list(VOLUMES)] == left


def test_a_volume_is_held_by_its_claim(cluster, delete, forecast):
    start(cluster, claim("data"), user("app"), steps=6)
    volume = first(cluster, VOLUMES)
    delete(VOLUMES, volume, "until its claim data is gone")
    assert "waits for its claim data to be gone" in forecast(VOLUMES, volume)


def test_a_finalizer_keeps_an_owner_and_so_its_dependents(cluster, delete):
    start_web(cluster)
    cluster.patch("deployments", "web", {"metadata": {"finalizers": [HOLD]}})
    delete("deployments", "web", f"it stays until somebody removes its finalizer {HOLD}. Then")
    assert len(cluster.list("pods")) == 2


def test_force_is_offered_only_where_it_helps(page, cluster):
    held = pod("held")
    held["metadata"]["finalizers"] = [HOLD]
    start(cluster, held, pod("free"))
    inspector = panel(page, "inspector")
    pods(page, "held").click()
    button(inspector, "Delete").click()
    expect(inspector).to_contain_text(f"{HOLD}. Forcing the deletion would not help")
    expect(button(inspector, "Force it now")).to_have_count(0)
    cluster.delete("pods", "held", gracePeriodSeconds=0)
    pods(page, "free").click()
    button(inspector, "Delete").click()
    button(inspector, "Force it now").click()
    cluster.wait_for("pods", lambda left: names(left) == ["held"])


def test_a_node_comes_back_with_its_kubelet(cluster, delete):
    start(cluster, pod("bare", nodeName="worker-01"))
    delete("nodes", "worker-01", "switch its kubelet off and on")
    cluster.step_until(lambda: not cluster.list("pods"))
    for verb in ("stop", "start"):
        cluster.command(verb, name="kubelet/worker-01")
    cluster.step_until(lambda: cluster.get("nodes", "worker-01"))


def test_any_other_kind_takes_what_it_owns_and_a_namespace_what_it_holds(cluster, delete):
    owner = cluster.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "top"}})
    reference = {"apiVersion": "v1", "kind": "ConfigMap", "name": "top"}
    owned = pod("owned", **QUICK)
    owned["metadata"]["ownerReferences"] = [{**reference, "uid": owner["metadata"]["uid"]}]
    start(cluster, owned, {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}})
    cluster.create(pod("inside", **QUICK), "shop")
    delete("configmaps", "top", "also removes what it owns: 1 Pod")
    delete("namespaces", "shop", "every object in it is deleted too")
    assert cluster.list("pods") == cluster.list("pods", "shop") == []


def test_a_service_leaves_its_pods_running(cluster, delete):
    start(cluster, pod("web"), service("web"), steps=6)
    assert not cluster.command("request", url="http://web")["request"]["failure"]
    delete("services", "web", "requests to it fail. Its Pods keep running", steps=2)
    assert cluster.command("request", url="http://web")["request"]["failure"]
    assert cluster.get("pods", "web")["status"]["phase"] == "Running"


def test_a_secret_is_missed_only_by_the_next_pod(cluster, delete):
    keys = {"kind": "Secret", "metadata": {"name": "keys"}}
    reader = {"envFrom": [{"secretRef": {"name": "keys"}}]}
    start(cluster, keys, deployment("web", 1, container=reader))
    delete("secrets", "keys", "carry on, but a new Pod that needs it cannot start")
    cluster.scale("web", 2)
    cluster.step(4)
    phases = sorted(each["status"]["phase"] for each in cluster.list("pods"))
    assert phases == ["Pending", "Running"]


def test_what_the_cluster_keeps_comes_back(cluster, delete):
    start(cluster, service("web"), steps=1)
    [of_web] = [name for name in names(cluster.list("endpointslices")) if name.startswith("web")]
    for plural, name, foretold in [
        ("serviceaccounts", "default", "the API server creates it again"),
        ("services", "kubernetes", "the API server creates it again"),
        ("endpoints", "web", "creates another"),
        ("endpointslices", of_web, "creates another"),
    ]:
        before = len(cluster.list(plural))
        delete(plural, name, foretold, steps=1)
        assert len(cluster.list(plural)) == before
    with pytest.raises(ApiError, match="cannot be deleted"):
        delete("priorityclasses", "system-node-critical", "The API server refuses")
