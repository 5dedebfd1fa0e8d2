"""Quotas, LimitRanges and Pod Security get the same answers from both API servers."""

import re

import pytest

from miniplane.protocol import TABLE
from tests.compat.comparing import comparable, differences, outcome
from tests.support.harness import deployment, plural_of, pod
from tests.support.policy import claim_of, limit_range, quota, selecting, sized

pytestmark = pytest.mark.slow

CPU = {"cpu": "500m"}
CLAIM = {"type": "PersistentVolumeClaim"}
OBJECTS = [
    quota("a", {"cpu": 0.5, "limits.memory": "1024Mi", "count/deployments.apps": 1000}),
    quota("a", {"cpu": "0.0001", "requests.example.com/gpu": 1, "hugepages-2Mi": "1Gi"}),
    quota("a", None),
    quota("a", {"pods": 1, "count/secrets": 1}, scopes=["BestEffort", "Terminating"]),
    quota("a", {"cpu": 1}, **selecting("PriorityClass", "In", "high")),
    quota("a", {"requests.storage": "1Gi"}, **selecting("VolumeAttributesClass", "In", "gold")),
    *(quota("a", {name: 1}) for name in ("deployments", "storage", "limits.storage", "a/b/c")),
    *(quota("a", {name: "0.5"}) for name in ("pods", "count/pods", "requests.example.com/gpu")),
    quota("a", {"cpu": -1}),
    quota("a", {"cpu": 1}, scopes=["BestEffort"]),
    quota("a", {"services": 1}, scopes=["Terminating"]),
    quota("a", {"pods": 1}, scopes=["Terminating", "NotTerminating"]),
    quota("a", {"pods": 1}, scopes=["Cheap"]),
    quota("a", {"pods": 1}, **selecting("Cheap")),
    quota("a", {"pods": 1}, **selecting("BestEffort", "In", "a")),
    quota("a", {"pods": 1}, **selecting("PriorityClass", "In")),
    quota("a", {"pods": 1}, **selecting("PriorityClass", "Exists", "a")),
    quota("a", {"pods": 1}, **selecting("PriorityClass", "Is")),
    limit_range("a", {"max": {"cpu": 1}, "min": {"cpu": "0.1", "memory": "1Mi"}}),
    limit_range("a", {"default": CPU}, {"type": "Pod", "max": CPU}),
    limit_range("a", {**CLAIM, "max": {"storage": "1Gi"}}),
    limit_range("a", CLAIM),
    limit_range("a", {}, {}),
    limit_range("a", {"type": "container"}),
    limit_range("a", {"type": "Pod", "default": CPU, "defaultRequest": CPU}),
    limit_range("a", {"min": {"cpu": 1}, "max": CPU}),
    limit_range("a", {"defaultRequest": {"cpu": 1}, "max": CPU}),
    limit_range("a", {"default": {"cpu": 1}, "max": CPU}),
    limit_range("a", {"max": {"storage": 1}}),
    limit_range("a", {"maxLimitRequestRatio": CPU}),
    limit_range("a", {"maxLimitRequestRatio": {"cpu": 3}, "min": CPU, "max": {"cpu": 1}}),
    limit_range("a", {"default": {"example.com/a": 2}, "defaultRequest": {"example.com/a": 1}}),
]


def compare(ours, theirs, manifests, result):
    found = []
    for manifest in manifests:
        answers = [api.post(plural_of(manifest), manifest, dryRun="All") for api in (ours, theirs)]
        found += [f"{manifest['spec']}{line}" for line in differences(*map(result, answers))]
    assert not found, "\n".join(found)


def test_defaults_and_refusals(ours, theirs):
    compare(ours, theirs, OBJECTS, lambda answer: [outcome(answer), answer.fields])


def test_tables_updates_and_deletions(ours, theirs):
    def story(api):
        hard = {"pods": "2", "limits.cpu": "1", "requests.memory": "1Gi"}
        api.create(quota("a", hard))
        api.create(limit_range("a", {"max": CPU}))
        api.change("resourcequotas/a/status", {"status": {"hard": hard, "used": {"pods": "1"}}})
        yield api.patch("resourcequotas/a", {"spec": {"scopes": ["Terminating"]}}).fields
        for plural in ("resourcequotas", "limitranges"):
            table = api.get(plural, accept=TABLE).ok
            yield [(column["name"], column["type"]) for column in table["columnDefinitions"]]
            yield table["rows"][0]["cells"][:-1]
            yield api.remove(f"{plural}/a")["kind"]

    assert list(story(ours)) == list(story(theirs))


def admitted(answer):
    if answer.code >= 400:
        return answer.code, answer.body["message"]
    spec = answer.body["spec"]
    containers = spec.get("containers", []) + spec.get("initContainers", [])
    return comparable(
        [
            [each["resources"] for each in containers],
            answer.body["metadata"].get("annotations"),
            answer.body["status"].get("qosClass"),
        ]
    )


INIT = {"initContainers": [{"name": "first", "image": "busybox"}]}
SIZED = [
    sized("a"),
    sized("a", **INIT),
    *(sized("a", {"cpu": each}) for each in ("100m", "300m", "2")),
    *(sized("a", None, {"cpu": each}) for each in ("100m", "2")),
    sized("a", {"cpu": "200m"}, {"cpu": "900m", "memory": "1Gi"}, **INIT),
    *(claim_of("a", size) for size in ("500Mi", "1Gi", "3Gi")),
]


@pytest.mark.parametrize(
    "item",
    [
        {"min": {"cpu": "200m"}, "max": {"cpu": "1", "memory": "512Mi"}},
        {"default": CPU, "defaultRequest": {"cpu": "250m"}, "maxLimitRequestRatio": {"cpu": 2}},
        {"type": "Pod", "min": {"cpu": "200m"}, "max": {"memory": "512Mi"}},
        {"type": "Pod", "maxLimitRequestRatio": {"cpu": 2}},
        {**CLAIM, "min": {"storage": "1Gi"}, "max": {"storage": "2Gi"}},
    ],
)
def test_a_limit_range_fills_in_and_refuses(ours, theirs, item):
    for api in (ours, theirs):
        api.create(limit_range("a", item))
    compare(ours, theirs, SIZED, admitted)


PREFIX = "pod-security.kubernetes.io/"
LOCKED = {
    "allowPrivilegeEscalation": False,
    "capabilities": {"drop": ["ALL"]},
    "runAsNonRoot": True,
    "seccompProfile": {"type": "RuntimeDefault"},
}
SHARED = [
    {"runAsNonRoot": False, "runAsUser": 0},
    {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
    {"seccompProfile": {"type": "Unconfined"}, "appArmorProfile": {"type": "Unconfined"}},
    {"seLinuxOptions": {"type": "spc_t", "user": "u", "role": "r"}},
    {"seLinuxOptions": {"type": "container_engine_t"}},
]
SYSCTLS = [{"name": name, "value": "1"} for name in ("kernel.msgmax", "net.ipv4.tcp_rmem")]
PORTS = [{"containerPort": port, "hostPort": port} for port in (80, 443)]
SECURED = [
    pod("a", **INIT),
    pod("a", container={"securityContext": LOCKED}),
    pod("a", container={"securityContext": {"privileged": True}}),
    pod("a", container={"securityContext": {"procMount": "Unmasked"}}, hostUsers=False),
    pod("a", container={"securityContext": {"capabilities": {"add": ["SYS_TIME", "CHOWN"]}}}),
    *(pod("a", securityContext=each, **INIT) for each in SHARED),
    *(pod("a", container={"securityContext": each}, securityContext=each) for each in SHARED),
    pod("a", securityContext={"sysctls": SYSCTLS}),
    pod("a", container={"ports": PORTS}, hostNetwork=True, hostPID=True, hostIPC=True),
    pod("a", container={"livenessProbe": {"tcpSocket": {"port": 80, "host": "example.com"}}}),
    pod("a", volumes=[{"name": "a", "hostPath": {"path": "/a"}}, {"name": "b"}]),
    deployment("a", pod_spec={"hostNetwork": True}),
]


def label(api, query=None, **labels):
    labels = {PREFIX + key.replace("_", "-"): value for key, value in labels.items()}
    patch = {"metadata": {"labels": labels}}
    return api.patch(f"namespaces/{api.namespace}", patch, **(query or {}))


def judged(answer):
    warnings = [each for each in answer.warnings if "PodSecurity" in each]
    return answer.code, answer.body.get("message"), warnings


@pytest.mark.parametrize(
    "labels",
    [
        {"enforce": "baseline", "warn": "restricted"},
        {"enforce": "restricted"},
        {"enforce": "restricted", "enforce_version": "v1.21"},
    ],
    ids=str,
)
def test_pod_security_refuses_and_warns(ours, theirs, labels):
    for api in (ours, theirs):
        assert label(api, **labels).ok
    # A real server reads the labels from a cache, so ask until it has seen them.
    probe = pod("a", hostPID=True)
    assert any(theirs.post("pods", probe, dryRun="All").code == 403 for _ in range(1000))
    compare(ours, theirs, SECURED, judged)


def test_labelling_a_namespace_checks_the_labels_and_its_pods(ours, theirs):
    def story(api):
        for manifest in (pod("a"), pod("b"), pod("c"), pod("d", hostNetwork=True)):
            api.create(manifest)
        # A real server reads the Pods from a cache, so ask until it has seen the last one.
        tries = (label(api, {"dryRun": "All"}, enforce="baseline") for _ in range(1000))
        assert any(each.warnings for each in tries)
        for level in ("baseline", "restricted", "baseline"):
            warnings = label(api, enforce=level).warnings
            yield [re.sub(r"test-\w+", "NAME", each) for each in warnings]
        yield api.patch("pods/d", {"metadata": {"labels": {"a": "b"}}}).code
        for labels in ({"enforce": "strict"}, {"warn_version": "1.30"}, {"audit": "none"}):
            refusal = label(api, **labels)
            yield refusal.code, refusal.body["details"]["causes"]

    assert list(story(ours)) == list(story(theirs))
