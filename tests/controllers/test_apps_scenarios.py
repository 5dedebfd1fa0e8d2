"""DaemonSets, StatefulSets and ReplicationControllers from start to end, with our kubelets.

Each scenario runs under our controllers and scheduler, and again under Kubernetes' own. So every
expected value here is one that the real controllers give too.
"""

from contextlib import closing

import pytest

from tests.controllers.helpers import image, is_deleting, is_ready, name, names, owners, version
from tests.support.apps import claim_template, daemon_set, replication_controller, stateful_set
from tests.support.harness import Cluster, pod, service
from tests.support.real_cluster import Programs
from tests.support.storage import only_on, volume

OLD, NEW, BROKEN = "nginx:1.27", "nginx:1.28", "nginx:no-such-tag"
REAL_CONTROLLERS = [
    *("daemonset", "statefulset", "replicationcontroller", "garbagecollector"),
    *("persistentvolume-binder", "pvc-protection", "endpointslice"),
]
LONG = pytest.mark.long


class Scene:
    def __init__(self, cluster, tick):
        self.cluster, self.tick, self._seen = cluster, tick, version(cluster)

    def expect(self, view, expected):
        for _ in range(100):
            if view() == expected:
                break
            self.tick()
        assert view() == expected

    def expect_status(self, plural, **counts):
        def reported():
            [obj] = self.cluster.list(plural)
            is_current = obj["status"].get("observedGeneration") == obj["metadata"]["generation"]
            return is_current and {key: obj["status"].get(key, 0) for key in counts}

        self.expect(reported, counts)

    def expect_pods(self, key, expected):
        """The image of each Pod, with a ! if it is not Ready or is Terminating."""

        def view():
            pods = self.cluster.list("pods")
            found = [(key(p), image(p) + "!" * (is_deleting(p) or not is_ready(p))) for p in pods]
            return sorted(found)

        self.expect(view, sorted(expected.items()))

    def expect_reasons(self, kind, *reasons):
        about = {"fieldSelector": f"involvedObject.kind={kind}"}
        self.expect(lambda: {e["reason"] for e in self.cluster.list("events", **about)}, {*reasons})

    def story(self, key):
        """What has happened to Pods since the last call: + created, R Ready, - stopped."""
        marker = self.cluster.create(pod("marker", schedulerName="nobody"))
        self.cluster.delete("pods", "marker")
        told, ready, stopped = [], {}, set()
        for event in self.cluster.watch("pods", self._seen):
            obj, uid = event["object"], event["object"]["metadata"]["uid"]
            if uid == marker["metadata"]["uid"]:
                break
            has_stopped = obj["status"]["phase"] in ("Succeeded", "Failed")
            if event["type"] == "ADDED":
                told.append("+" + key(obj))
            elif (has_stopped or event["type"] == "DELETED") and uid not in stopped:
                stopped.add(uid)
                told.append("-" + key(obj))
            elif is_ready(obj) and ready.get(uid) is False:
                told.append("R" + key(obj))
            ready[uid] = is_ready(obj)
        self._seen = version(self.cluster)
        return " ".join(told)

    def edit(self, plural, **spec):
        self.cluster.patch(plural, "web", {"spec": spec})

    def set_image(self, plural, new):
        self.edit(plural, template={"spec": {"containers": [{"name": "app", "image": new}]}})

    def revisions(self):
        found = self.cluster.list("controllerrevisions")
        return {each["revision"]: image(each["data"]) for each in found}


@pytest.fixture(params=["miniplane", pytest.param("kubernetes", marks=LONG)])
def scene(request, tmp_path):
    if request.param == "miniplane":
        cluster = request.getfixturevalue("cluster")
        yield Scene(cluster, cluster.step)
        return
    flags = ["--without", "scheduler", "--without", "controllers", "--speed", "5"]
    with closing(Cluster(tmp_path, *flags)) as cluster, closing(Programs(tmp_path)) as programs:
        programs.start_component("kube-scheduler", cluster.kubeconfig)
        chosen = f"--controllers={','.join(REAL_CONTROLLERS)}"
        # By default a claim that missed its volume waits 15 seconds, which is most of our patience.
        retry = "--pvclaimbinder-sync-period=1s"
        programs.start_component("kube-controller-manager", cluster.kubeconfig, chosen, retry)

        def tick():
            now = cluster.get("simulations", "cluster")["tick"]
            cluster.wait_for("simulations", lambda found: found[0]["tick"] > now)

        yield Scene(cluster, tick)
        programs.assert_alive()


def node(obj):
    """The last digit of the node that the Pod was made for."""
    required = obj["spec"]["affinity"]["nodeAffinity"]
    [term] = required["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"]
    return term["matchFields"][0]["values"][0][-1]


def ordinal(obj):
    return name(obj).removeprefix("web-")


def taint(cluster, effect):
    taints = effect and [{"key": "team", "effect": effect}]
    cluster.patch("nodes", "worker-02", {"spec": {"taints": taints}})


def test_a_daemon_set_follows_the_nodes(scene):
    cluster = scene.cluster
    cluster.create(daemon_set("web", pod_spec={"nodeSelector": {"disk": "ssd"}}))
    scene.expect_status("daemonsets", desiredNumberScheduled=0)
    for each in ("worker-01", "worker-02"):
        cluster.patch("nodes", each, {"metadata": {"labels": {"disk": "ssd"}}})
    scene.expect_pods(node, {"1": OLD, "2": OLD})
    scene.expect_status("daemonsets", desiredNumberScheduled=2, numberAvailable=2)
    made = cluster.list("pods")[0]
    assert made["spec"]["nodeName"].endswith(node(made))
    assert {*made["metadata"]["labels"]} == {
        *("app", "controller-revision-hash", "pod-template-generation")
    }
    assert [each["key"].partition("/")[2] for each in made["spec"]["tolerations"]] == [
        *("not-ready", "unreachable", "disk-pressure", "memory-pressure", "pid-pressure"),
        "unschedulable",
    ]
    assert "tolerationSeconds" not in str(made["spec"])

    taint(cluster, "NoSchedule")
    scene.edit("daemonsets", revisionHistoryLimit=3)  # or the real one would not count again yet
    scene.expect_status("daemonsets", desiredNumberScheduled=1, numberMisscheduled=1)
    scene.expect_pods(node, {"1": OLD, "2": OLD})
    taint(cluster, "NoExecute")
    scene.expect_pods(node, {"1": OLD})
    cluster.patch("nodes", "worker-01", {"metadata": {"labels": {"disk": None}}})
    scene.expect_pods(node, {})
    scene.expect_reasons("DaemonSet", "SuccessfulCreate", "SuccessfulDelete")


@LONG
def test_a_drained_node_keeps_its_daemon_and_gets_a_new_one(scene):
    cluster = scene.cluster
    cluster.create(daemon_set("web"))
    scene.expect_pods(node, {"1": OLD, "2": OLD})
    refused = cluster.kubectl("drain", "worker-01", check=False)
    assert "cannot delete DaemonSet-managed Pods" in refused.stderr
    assert "drained" in cluster.kubectl("drain", "worker-01", "--ignore-daemonsets").stdout
    scene.story(node)
    cluster.delete("pods", next(name(each) for each in cluster.list("pods") if node(each) == "1"))
    scene.expect_pods(node, {"1": OLD, "2": OLD})
    assert scene.story(node) == "-1 +1 R1"


@LONG
def test_a_daemon_set_is_updated_one_node_at_a_time(scene):
    cluster = scene.cluster
    cluster.create(daemon_set("web"))
    scene.expect_pods(node, {"1": OLD, "2": OLD})
    scene.story(node)
    cluster.kubectl("set", "image", "ds/web", f"app={NEW}")
    scene.expect_pods(node, {"1": NEW, "2": NEW})
    assert scene.story(node) in ("-1 +1 R1 -2 +2 R2", "-2 +2 R2 -1 +1 R1")
    scene.expect_status("daemonsets", updatedNumberScheduled=2, numberAvailable=2)
    assert "successfully rolled out" in cluster.kubectl("rollout", "status", "ds/web").stdout
    assert OLD in cluster.kubectl("rollout", "history", "ds/web", "--revision=1").stdout
    assert "skipped" in cluster.kubectl("rollout", "undo", "ds/web", "--to-revision=2").stdout

    scene.set_image("daemonsets", BROKEN)
    scene.expect_status("daemonsets", updatedNumberScheduled=1, numberAvailable=1)
    cluster.kubectl("rollout", "undo", "ds/web")
    scene.expect_pods(node, {"1": NEW, "2": NEW})
    assert scene.revisions() == {1: OLD, 3: BROKEN, 4: NEW}
    scene.story(node)

    surge = {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}
    scene.edit("daemonsets", updateStrategy=surge, revisionHistoryLimit=1)
    cluster.kubectl("rollout", "restart", "ds/web")
    scene.expect_status("daemonsets", updatedNumberScheduled=2, numberAvailable=2)
    scene.expect_pods(node, {"1": NEW, "2": NEW})
    story = scene.story(node).split()
    assert [each[0] for each in story[:2]] == ["+", "R"]
    assert all(story.index(f"R{each}") < story.index(f"-{each}") for each in "12")
    scene.expect(scene.revisions, {4: NEW, 5: NEW})

    scene.edit("daemonsets", updateStrategy={"type": "OnDelete", "rollingUpdate": None})
    scene.set_image("daemonsets", OLD)
    scene.expect_status("daemonsets", updatedNumberScheduled=0, numberAvailable=2)
    cluster.delete("pods", next(name(each) for each in cluster.list("pods") if node(each) == "2"))
    scene.expect_pods(node, {"1": NEW, "2": OLD})


def test_a_stateful_set_goes_up_and_down_in_order(scene):
    cluster = scene.cluster
    cluster.create(stateful_set("web", 3))
    scene.expect_status("statefulsets", replicas=3, availableReplicas=3, currentReplicas=3)
    assert scene.story(ordinal) == "+0 R0 +1 R1 +2 R2"
    made, status = cluster.get("pods", "web-1"), cluster.get("statefulsets", "web")["status"]
    assert (made["spec"]["hostname"], made["spec"]["subdomain"]) == ("web-1", "web")
    assert made["metadata"]["labels"] == {
        "app": "web",
        "apps.kubernetes.io/pod-index": "1",
        "statefulset.kubernetes.io/pod-name": "web-1",
        "controller-revision-hash": status["updateRevision"],
    }
    assert names(cluster.list("controllerrevisions")) == [status["currentRevision"]]
    cluster.patch("statefulsets", "web", {"spec": {"replicas": 1}}, "scale")
    scene.expect_pods(ordinal, {"0": OLD})
    assert scene.story(ordinal) == "-2 -1"
    scene.expect_reasons("StatefulSet", "SuccessfulCreate", "SuccessfulDelete")


@LONG
def test_a_stateful_set_is_updated_from_the_last_pod_down_to_the_partition(scene):
    cluster = scene.cluster
    cluster.create(stateful_set("web", 3, updateStrategy={"rollingUpdate": {"partition": 2}}))
    scene.expect_status("statefulsets", availableReplicas=3)
    cluster.kubectl("set", "image", "sts/web", f"app={NEW}")
    scene.expect_pods(ordinal, {"0": OLD, "1": OLD, "2": NEW})
    cluster.delete("pods", "web-0")
    scene.expect_pods(ordinal, {"0": OLD, "1": OLD, "2": NEW})
    scene.expect_status("statefulsets", readyReplicas=3, currentReplicas=2, updatedReplicas=1)
    scene.story(ordinal)
    scene.edit("statefulsets", updateStrategy={"rollingUpdate": {"partition": 0}})
    scene.expect_status("statefulsets", readyReplicas=3, currentReplicas=3, updatedReplicas=3)
    assert scene.story(ordinal) == "-1 +1 R1 -0 +0 R0"
    assert "complete" in cluster.kubectl("rollout", "status", "sts/web").stdout
    assert OLD in cluster.kubectl("rollout", "history", "sts/web", "--revision=1").stdout
    assert "skipped" in cluster.kubectl("rollout", "undo", "sts/web", "--to-revision=2").stdout

    # An undo does not replace a Pod that is not Ready. Someone must delete it.
    scene.set_image("statefulsets", BROKEN)
    scene.expect_pods(ordinal, {"0": NEW, "1": NEW, "2": f"{BROKEN}!"})
    cluster.kubectl("rollout", "undo", "sts/web")
    scene.expect_status("statefulsets", replicas=3, readyReplicas=2, updatedReplicas=2)
    assert not is_deleting(cluster.get("pods", "web-2"))
    cluster.delete("pods", "web-2")
    scene.expect_pods(ordinal, {"0": NEW, "1": NEW, "2": NEW})
    assert scene.revisions() == {1: OLD, 3: BROKEN, 4: NEW}

    scene.story(ordinal)
    cluster.kubectl("rollout", "restart", "sts/web")
    scene.expect_status("statefulsets", readyReplicas=3, updatedReplicas=3)
    assert scene.story(ordinal) == "-2 +2 R2 -1 +1 R1 -0 +0 R0"


@LONG
def test_a_parallel_stateful_set_does_not_wait_and_its_pods_can_be_adopted(scene):
    cluster = scene.cluster
    spec = {"podManagementPolicy": "Parallel", "updateStrategy": {"type": "OnDelete"}}
    cluster.create(stateful_set("web", 2, BROKEN, ordinals={"start": 5}, **spec))
    scene.expect_pods(ordinal, {"5": f"{BROKEN}!", "6": f"{BROKEN}!"})
    scene.set_image("statefulsets", OLD)
    scene.expect_status("statefulsets", replicas=2, currentReplicas=2, updatedReplicas=0)
    cluster.delete("pods", "web-6")
    scene.expect_pods(ordinal, {"5": f"{BROKEN}!", "6": OLD})

    cluster.delete("statefulsets", "web", propagationPolicy="Orphan")
    scene.expect(lambda: cluster.list("statefulsets"), [])
    scene.story(ordinal)
    cluster.create(stateful_set("web", 1, ordinals={"start": 6}, **spec))
    scene.expect_status("statefulsets", replicas=1, updatedReplicas=1)
    assert (scene.story(ordinal), owners(cluster.get("pods", "web-6"))) == ("-5", ["web"])
    cluster.delete("statefulsets", "web")
    scene.expect(lambda: cluster.list("pods") + cluster.list("controllerrevisions"), [])


def start_with_volumes(scene, **spec):
    """The real controllers have no provisioner, so the volumes are made by hand."""
    for number in (1, 2):
        scene.cluster.create(volume(f"disk-{number}", nodeAffinity=only_on(f"worker-0{number}")))
    container = {"volumeMounts": [{"name": "data", "mountPath": "/usr/share/nginx/html"}]}
    spec["volumeClaimTemplates"] = [claim_template(storageClassName="")]
    scene.cluster.create(stateful_set("web", container=container, **spec))
    scene.expect_status("statefulsets", availableReplicas=2)


def claims(cluster):
    return {name(each): owners(each) for each in cluster.list("persistentvolumeclaims")}


@LONG
def test_a_pod_keeps_its_files_and_its_name_in_dns(scene):
    cluster = scene.cluster
    cluster.create(service("web", clusterIP="None"))
    start_with_volumes(scene)
    for each in ("web-0", "web-1"):
        cluster.kubectl(
            "exec", each, "--", "sh", "-c", "hostname > /usr/share/nginx/html/index.html"
        )
    cluster.kubectl("scale", "sts/web", "--replicas=0")
    scene.expect_pods(ordinal, {})
    assert claims(cluster) == {"data-web-0": [], "data-web-1": []}
    cluster.kubectl("scale", "sts/web", "--replicas=2")
    scene.expect_status("statefulsets", availableReplicas=2)
    script = "curl -s web-0.web; curl -s web-1.web.default.svc.cluster.local"
    fetch = ["exec", "web-1", "--", "sh", "-c", script]
    scene.expect(lambda: cluster.kubectl(*fetch, check=False).stdout, "web-0\nweb-1\n")
    cluster.delete("statefulsets", "web")
    scene.expect_pods(ordinal, {})
    assert claims(cluster) == {"data-web-0": [], "data-web-1": []}


@LONG
def test_claims_follow_the_retention_policy(scene):
    cluster = scene.cluster
    policy = {"whenDeleted": "Delete", "whenScaled": "Delete"}
    start_with_volumes(scene, persistentVolumeClaimRetentionPolicy=policy)
    scene.expect(lambda: claims(cluster), {"data-web-0": ["web"], "data-web-1": ["web"]})
    assert cluster.get("persistentvolumeclaims", "data-web-0")["metadata"]["labels"] == {
        "app": "web"
    }
    scene.edit("statefulsets", replicas=1)
    scene.expect(lambda: claims(cluster), {"data-web-0": ["web"]})
    for when_deleted, expected in (("Retain", []), ("Delete", ["web"])):
        scene.edit(
            "statefulsets", persistentVolumeClaimRetentionPolicy={"whenDeleted": when_deleted}
        )
        scene.expect(lambda: claims(cluster), {"data-web-0": expected})
    cluster.delete("statefulsets", "web")
    scene.expect(lambda: claims(cluster), {})


@LONG
def test_a_replication_controller_keeps_its_count(scene):
    cluster = scene.cluster
    cluster.create(pod("web-early", labels={"app": "web"}))
    cluster.create(replication_controller("web", 3))
    scene.expect_status("replicationcontrollers", replicas=3, availableReplicas=3)
    assert [owners(each) for each in cluster.list("pods")] == [["web"]] * 3
    assert "app=web" in cluster.cli("describe", "rc/web").stdout
    assert "Found 3 Pods" in cluster.cli("logs", "rc/web").stderr
    cluster.kubectl("scale", "rc/web", "--replicas=1")
    scene.expect_status("replicationcontrollers", replicas=1, fullyLabeledReplicas=1)
    scene.expect_reasons("ReplicationController", "SuccessfulCreate", "SuccessfulDelete")
    cluster.kubectl("delete", "rc/web")
    scene.expect(lambda: cluster.list("pods"), [])
