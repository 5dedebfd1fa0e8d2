"""Whatever `save` writes opens, and then behaves the same.

Run more seeds of the long test with MINIPLANE_SAVE_SEEDS=1-50.
"""

import json
import os
from contextlib import suppress
from pathlib import Path

import pytest

from apiserver.json_paths import differences
from apiserver.server import ApiServer
from cli.cluster.saved import read_saved
from miniplane.api.errors import ApiError, SetupError
from miniplane.protocol import ROUTES
from tests.labs.terminal import Terminal
from tests.support import random_clusters as students
from tests.support.harness import Cluster, deployment

FIRST, _, LAST = os.environ.get("MINIPLANE_SAVE_SEEDS", "1-3").partition("-")
# A sample of the released format. Never save it again.
VERSION_2 = Path(__file__).with_name("saved-cluster-v2.json")


def comparable(value):
    """Versions are new in a loaded cluster."""
    if isinstance(value, dict):
        left_out = ("resourceVersion", "checksum")
        return {key: comparable(each) for key, each in value.items() if key not in left_out}
    return list(map(comparable, value)) if isinstance(value, list) else value


def differing(expected, found):
    """Each field of a saved cluster that differs, with both values."""

    def by_name(state):
        objects = {
            (o["kind"], o["metadata"]["name"], o["metadata"]["uid"]): o for o in state["objects"]
        }
        return comparable(state | {"objects": {" ".join(key): o for key, o in objects.items()}})

    return [str(each)[:400] for each in differences(by_name(expected), by_name(found), "")]


async def send(http, calls):
    """Returns the status of each reply."""
    statuses = []
    for call in calls:
        headers = {"Content-Type": call.content_type}
        reply = await http.request(call.method, call.path, json=call.body, headers=headers)
        statuses.append(reply.status)
    assert max(statuses) < 500
    return statuses


async def saved(http):
    return await (await http.get(f"{ROUTES}/save")).json()


@pytest.mark.parametrize("seed", (0, 3))
async def test_a_random_cluster_opens_and_answers_the_same(http, aiohttp_client, tmp_path, seed):
    await send(http, students.calls_for(seed, 40))
    (file := tmp_path / "saved.json").write_text(json.dumps(await saved(http), indent=1))
    read_saved(file)
    copy = await aiohttp_client(ApiServer(paused=True, saved=file).application([], read_only=False))
    assert not differing(await saved(http), await saved(copy))
    later = without_rewinds(students.calls_for(f"after {seed}", 10))
    assert await send(copy, later) == await send(http, later)
    assert not differing(await saved(http), await saved(copy))


def without_rewinds(calls):
    return [call for call in calls if not call.path.endswith("/rewind")]


async def test_what_version_1_could_not_open_opens(http, tmp_path):
    calls = [students.node_without_status("a"), *students.pod_that_a_binding_makes_too_large("a")]
    assert await send(http, calls) == [201] * 3
    content = await saved(http) | {"version": 1}
    del content["components"], content["checksum"]
    (file := tmp_path / "saved.json").write_text(json.dumps(content))
    assert read_saved(file).plans == []
    store = ApiServer(saved=file).cluster.store
    assert store.get(("nodes", "", "a")) and store.get(("pods", "default", "a"))


@pytest.mark.long
def test_the_schedulers_table_does_not_make_a_pod_too_large_to_run(cluster):
    cluster.create(students.large_pod("a"))
    cluster.step(3)
    assert cluster.get("pods", "a")["status"]["phase"] == "Running"


async def test_a_file_of_version_2_opens_whole(aiohttp_client):
    http = await aiohttp_client(ApiServer(saved=VERSION_2).application([], read_only=False))
    again, original = comparable(await saved(http)), comparable(json.loads(VERSION_2.read_bytes()))
    # A later release may have more built-in objects, and more rules in its built-in roles.
    for each in (*original["objects"], *again["objects"]):
        if each["kind"] == "ClusterRole":
            each.pop("rules", None)
    assert original.pop("counts").items() <= again.pop("counts").items()
    objects = again.pop("objects")
    assert [each for each in original.pop("objects") if each not in objects] == []
    assert again == original
    setup = read_saved(VERSION_2)
    assert setup.scheduler_policy == "least-allocated"
    assert setup.catalogs == {"big": [students.CATALOG]}
    [plan] = setup.plans
    assert (plan.cpu, plan.labels) == ("8", {"disk": "ssd"})
    assert plan.taints == [("spot", "", "PreferNoSchedule")]  # and not the one that a user added


def test_an_edited_file_is_validated_and_its_bad_object_is_named(tmp_path):
    text = VERSION_2.read_text(encoding="utf-8")
    (file := tmp_path / "edited.json").write_text(text.replace('"replicas": 1', '"replicas": 2'))
    assert ApiServer(saved=file).cluster.store.list("deployments.apps")[0]["spec"]["replicas"] == 2
    file.write_text(text.replace('"replicas": 1', '"replicas": -1'))
    with pytest.raises(SetupError, match=r"is damaged: \w+ default/shop.*spec\.replicas"):
        ApiServer(saved=file)


def test_an_edited_file_cannot_put_an_object_in_a_missing_namespace(tmp_path):
    content = json.loads(VERSION_2.read_text(encoding="utf-8"))
    moved = next(each for each in content["objects"] if each["kind"] == "Deployment")
    moved["metadata"]["namespace"] = "team"
    (file := tmp_path / "edited.json").write_text(json.dumps(content))
    with pytest.raises(SetupError, match='Deployment shop: the file has no Namespace "team"'):
        ApiServer(saved=file)

    first = next(each for each in content["objects"] if each["kind"] == "Namespace")
    content["objects"].append(
        first | {"metadata": first["metadata"] | {"name": "team", "uid": "1"}}
    )
    file.write_text(json.dumps(content))
    assert ApiServer(saved=file).cluster.store.get(("deployments.apps", "team", "shop"))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    (folder / "images.yaml").write_text(students.CATALOG)
    flags = ["--catalog", folder / "images.yaml", "--scheduler-policy", "least-allocated"]
    cluster = Cluster(folder, "--paused", "--seed", 7, *flags)
    yield cluster
    cluster.close()


def play(cluster, calls):
    for call in calls:
        with suppress(ApiError):
            cluster.client.send(call.method, call.path, call.body, content_type=call.content_type)
    cluster.step(5)
    return cluster.client.get(f"{ROUTES}/save")


@pytest.mark.long
@pytest.mark.parametrize("seed", range(int(FIRST), int(LAST or FIRST) + 1))
def test_a_random_cluster_has_the_same_future_in_new_processes(original, up, tmp_path, seed):
    original.command("reset")
    original.step(3)  # so that no rewind reaches the previous seed
    play(original, students.calls_for(seed, 20))
    original.cli("save", tmp_path / "saved.json")
    copy = up("--paused", "--from", tmp_path / "saved.json")
    later = [students.create(deployment("later", 3, students.SHOP))]
    later += without_rewinds(students.calls_for(f"after {seed}", 5))
    assert not differing(play(original, later), play(copy, later))
    assert "Traceback" not in (printed := "".join(copy.output)), printed


@pytest.mark.long
def test_a_users_taint_stays_the_users(cluster, up, tmp_path):
    play(cluster, [students.taint("worker-01", "mine")])
    cluster.cli("save", tmp_path / "saved.json")
    copy = up("--paused", "--from", tmp_path / "saved.json")
    assert copy.get("nodes", "worker-01")["spec"]["taints"][0]["key"] == "mine"
    Terminal(copy).lab("start", "two-writers")
    assert copy.get("nodes", "worker-01")["spec"] == {}
