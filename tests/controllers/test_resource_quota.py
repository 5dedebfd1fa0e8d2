"""A quota is counted, is never passed, and explains the Pods that it refuses."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from controllers.resource_quota import status_of
from miniplane.api.errors import ApiError
from miniplane.models.resource_quota import ResourceQuotaSpec
from miniplane.timestamps import format_time
from tests.support.apps import stateful_set
from tests.support.batch import job
from tests.support.harness import Api, deployment, pod, service
from tests.support.policy import claim_of, limit_range, quota, selecting, sized
from tests.support.real_cluster import RealCluster


def attempt(api, manifest, namespace="default"):
    try:
        api.create(manifest, namespace)
    except ApiError as error:
        return error.message
    return "created"


def used(hard, pods, now=0, **spec):
    spec = ResourceQuotaSpec.from_wire({"hard": dict.fromkeys(hard, "9"), **spec})
    return status_of(spec, [("pods", each) for each in pods], ["pods"], now).used


def test_a_finished_pod_counts_only_as_an_object():
    done = {**sized("a", {"cpu": "1"}), "status": {"phase": "Succeeded"}}
    totals = used(["cpu", "pods", "count/pods", "count/pod"], [done, sized("b", {"cpu": "250m"})])
    assert totals == {"cpu": "250m", "pods": "1", "count/pods": "2"}


def test_a_pod_that_is_stuck_in_terminating_is_released():
    stuck = pod("a")
    stuck["metadata"] |= {"deletionTimestamp": format_time(130), "deletionGracePeriodSeconds": 30}
    assert [used(["pods"], [stuck], now)["pods"] for now in (100, 160, 161)] == ["1", "1", "0"]


@pytest.mark.parametrize(
    ("scope", "count"),
    [(["In", "a"], 1), (["NotIn", "a"], 6), (["Exists"], 3), (["DoesNotExist"], 4)],
)
def test_a_scope_selects_by_priority_class(scope, count):
    pods = [pod("p", priorityClassName=name) for name in "abb"] + [pod("p")] * 4
    assert used(["pods"], pods, **selecting("PriorityClass", *scope)) == {"pods": str(count)}


def test_creates_at_the_same_moment_cannot_pass_it(cluster):
    cluster.create(quota("few", {"pods": 3}))
    with ThreadPoolExecutor(12) as threads:
        clients = [Api(cluster.kubeconfig) for _ in range(12)]
        answers = list(threads.map(attempt, clients, [pod(f"p{n}") for n in range(12)]))
    assert answers.count("created") == len(cluster.list("pods")) == 3


def test_the_total_follows_an_edit_of_an_object_or_of_the_quota(cluster):
    cluster.create(quota("q", {"services.nodeports": 1}))
    cluster.create(service("a", type="NodePort"))
    assert "used: services.nodeports=1" in attempt(cluster, service("b", type="NodePort"))
    cluster.patch("services", "a", {"spec": {"type": "ClusterIP"}})
    assert attempt(cluster, service("b", type="NodePort")) == "created"
    cluster.patch("resourcequotas", "q", {"spec": {"hard": {"services": "2"}}})
    assert "used: services=3" in attempt(cluster, service("c"))  # a, b and kubernetes


def test_a_refused_pod_is_explained_and_comes_once_there_is_room(cluster):
    cluster.kubectl("create", "quota", "team", "--hard=pods=2,requests.cpu=1")
    cluster.create(limit_range("usual", {"defaultRequest": {"cpu": "100m"}}))
    cluster.create(deployment("web", 3))
    cluster.step()
    told = " ".join(cluster.cli("why", "deployment/web").stdout.split())
    [replica_set] = cluster.list("replicasets")
    assert f"replicaset/{replica_set['metadata']['name']} cannot create its Pods" in told
    assert "exceeded quota: team, requested: pods=1, used: pods=2, limited: pods=2" in told
    described = cluster.cli("describe", "quota/team", "limits/usual").stdout
    rows = [line.split() for line in described.splitlines()]
    assert ["requests.cpu", "200m", "1"] in rows
    assert ["Container", "cpu", "-", "-", "100m", "-", "-"] in rows

    cluster.patch("resourcequotas", "team", {"spec": {"hard": {"pods": "3"}}})
    cluster.step_until(lambda: len(cluster.list("pods")) == 3)
    assert "cannot create" not in cluster.cli("why", "deployment/web").stdout


def test_a_pod_that_waits_for_its_update_is_not_a_refused_one(cluster):
    cluster.create(quota("few", {"pods": 1}))
    cluster.create(stateful_set("db", 2, updateStrategy={"type": "OnDelete"}))
    cluster.step_until(lambda: "was refused" in cluster.cli("why", "statefulset/db").stdout)
    template = {"metadata": {"annotations": {"edition": "2"}}}
    cluster.patch("statefulsets", "db", {"spec": {"replicas": 1, "template": template}})
    cluster.step()
    assert "was refused" not in cluster.cli("why", "statefulset/db").stdout


def test_a_work_queue_wants_no_refused_pod_after_its_first_success(cluster):
    cluster.create(quota("few", {"count/pods": 2}))
    cluster.create(job("queue", "until [ -e /tmp/done ]; do sleep 1; done", parallelism=3))
    cluster.step(4)
    assert "was refused" in cluster.cli("why", "job/queue").stdout
    cluster.cli("exec", cluster.list("pods")[0]["metadata"]["name"], "--", "touch", "/tmp/done")
    cluster.step_until(lambda: cluster.get("jobs", "queue")["status"].get("succeeded"))
    assert cluster.get("jobs", "queue")["status"]["active"] == 1
    assert "was refused" not in cluster.cli("why", "job/queue").stdout


def test_a_cluster_that_is_over_a_later_quota_can_be_edited(cluster):
    for manifest in (
        service("a"),
        service("b"),
        quota("q", {"services": 1, "services.nodeports": 0}),
    ):
        cluster.create(manifest)
    cluster.patch("services", "a", {"metadata": {"labels": {"a": "b"}}})
    with pytest.raises(ApiError, match=r"requested: services\.nodeports=1,"):
        cluster.patch("services", "a", {"spec": {"type": "NodePort"}})


def test_a_total_that_nothing_counts_towards_draws_a_warning(cluster):
    made = cluster.kubectl("create", "quota", "q", "--hard=count/deployments=1,count/secrets=1")
    assert "count/deployments]: nothing counts" in made.stderr and "secrets" not in made.stderr


SLOW = "slow.storageclass.storage.k8s.io/"
QUOTAS = [
    quota("compute", {"cpu": 1, "limits.memory": "1Gi"}, scopes=["NotTerminating"]),
    quota("idle", {"pods": 1}, scopes=["BestEffort"]),
    quota("counts", {"count/deployments.apps": 1, "secrets": 1, "count/foos.example.com": 1}),
    quota("network", {"services": 3, "services.nodeports": 2, "services.loadbalancers": 0}),
    quota("storage", {"requests.storage": "5G", f"{SLOW}persistentvolumeclaims": 1}),
]
SECRET = {"apiVersion": "v1", "kind": "Secret"}
ATTEMPTS = [
    pod("a", initContainers=[{"name": "first", "image": "busybox"}]),
    *(pod(name, activeDeadlineSeconds=600) for name in "bc"),
    *(sized(name, {"cpu": "400m"}, {"memory": "512Mi"}) for name in "def"),
    *(deployment(name, 0) for name in "ab"),
    *({**SECRET, "metadata": {"name": name}} for name in "ab"),
    *(service(name, type="NodePort") for name in "abc"),
    service("d", type="LoadBalancer"),
    *(claim_of(name, "2G") for name in "ab"),
    *(claim_of(name, "2G", "fast") for name in "cd"),
]


def statuses(quotas):
    return {each["metadata"]["name"]: each.get("status") for each in quotas}


@pytest.mark.long
def test_refusals_and_totals_are_those_of_kubernetes(cluster, tmp_path):
    def assert_the_same_totals():
        cluster.step()
        ours = statuses(cluster.list("resourcequotas", "team"))
        with suppress(AssertionError):  # the comparison below shows what differs
            real.wait_for("resourcequotas", lambda theirs: statuses(theirs) == ours, "team")
        assert ours == statuses(real.list("resourcequotas", "team"))

    with closing(RealCluster(tmp_path)) as real:
        controllers = "--controllers=resourcequota,replicaset,deployment"
        real.programs.start_component("kube-controller-manager", real.kubeconfig, controllers)
        for api in (cluster, real):
            api.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "team"}})
            for manifest in QUOTAS:
                api.create(manifest, "team")
        assert_the_same_totals()
        for manifest in ATTEMPTS:
            assert attempt(cluster, manifest, "team") == attempt(real, manifest, "team")
            assert_the_same_totals()
        for api in (cluster, real):
            api.delete("pods", "d", "team", gracePeriodSeconds=0)
            api.delete("secrets", "a", "team")
            api.patch("services", "a", {"spec": {"type": "ClusterIP"}}, namespace="team")
            api.patch("deployments", "a", {"spec": {"replicas": 1}}, namespace="team")
        assert_the_same_totals()
        for api in (cluster, real):
            api.wait_for("deployments", lambda found: "ReplicaFailure" in str(found), "team")
            refused = api.wait_for("events", bool, "team", fieldSelector="reason=FailedCreate")
            assert refused[0]["involvedObject"]["kind"] == "ReplicaSet"
            assert (
                "failed quota: compute: must specify cpu for: app; limits" in refused[0]["message"]
            )
