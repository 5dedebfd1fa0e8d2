"""What a container says can hold a Secret, so the shared listener does not repeat it."""

import pytest
from aiohttp import ClientSession

from apiserver.kinds.container_output import redact_event
from miniplane.protocol import ROUTES
from tests.support.harness import path, pod, service

TABLE = "application/json;as=Table;v=v1;g=meta.k8s.io"


def sh(script):
    return {"command": ["sh", "-c", script]}


# Each changes the value, as an encoding would, so that no search for the Secret could find it.
WAYS = {
    "readiness": {"readinessProbe": {"exec": sh("echo ${WORD%2}-readiness; exit 1")}},
    "liveness": {"livenessProbe": {"exec": sh("echo ${WORD%2}-liveness; exit 1")}},
    "hook": {"lifecycle": {"postStart": {"exec": sh("echo ${WORD%2}-hook; exit 1")}}},
    "message": sh("echo ${WORD%2}-message > /dev/termination-log"),
    "log": sh("echo ${WORD%2}-log; exit 1") | {"terminationMessagePolicy": "FallbackToLogsOnError"},
    "start": {"command": ["$(SHORT)-start"]},
    "assumed": sh("find / -${WORD%2}-assumed; sleep 99"),
}


@pytest.mark.slow
async def test_no_way_of_saying_a_secret_reaches_the_shared_listener(up):
    own = up("--paused", "--share", "--nodes", 1)
    values = {"WORD": "hunter2", "SHORT": "hunter"}
    own.create({"kind": "Secret", "metadata": {"name": "s"}, "stringData": values})
    own.create(service("web"))
    for name, way in WAYS.items():
        container = {**sh("sleep 99"), **way, "envFrom": [{"secretRef": {"name": "s"}}]}
        own.create(pod(name, "busybox", labels={"app": "web"}, container=container))
    own.step(15)
    watch = "?watch=true&resourceVersion=1&timeoutSeconds=-1"
    targets = [
        *(
            path(plural) + query
            for plural in ("pods", "events", "podreports")
            for query in ("", watch)
        ),
        *(path("pods", name, "status") for name in WAYS),
        *(f"{ROUTES}/why?kind=Pod&name={name}" for name in WAYS),
        *(f"{ROUTES}/{each}" for each in ("causes", "history", "why?kind=Service&name=web")),
        f"{ROUTES}/overview?timeoutSeconds=-1",
    ]

    async def everything(url):
        async with ClientSession(url, raise_for_status=True) as client:
            return "".join(
                [
                    await (await client.get(target, headers={"Accept": accept})).text()
                    for target in targets
                    for accept in ("application/json", TABLE)
                ]
            )

    seen = await everything(own.url)
    assert [name for name in WAYS if f"hunter-{name}" not in seen] == []
    seen = await everything(own.shared_url)
    assert "hunter" not in seen
    assert "Readiness probe failed: [not shared]" in seen


@pytest.mark.parametrize(
    ("reason", "message", "shared"),
    [
        ("Unhealthy", "Liveness probe failed: hunter2", "Liveness probe failed: [not shared]"),
        (
            "Unhealthy",
            "Readiness probe failed: HTTP probe failed with statuscode: 503",
            "Readiness probe failed: HTTP probe failed with statuscode: 503",
        ),
        (
            "Unhealthy",
            "Startup probe failed: root:hunter2@db: connection refused",
            "Startup probe failed: connection refused",
        ),
        ("Failed", 'Error: exec: "hunter2": not found', "Error: [not shared]"),
        ("Failed", 'Error: secret "s" not found', 'Error: secret "s" not found'),
    ],
)
def test_a_shared_event_keeps_only_the_kubelets_own_words(reason, message, shared):
    assert redact_event({"reason": reason, "message": message})["message"] == shared
