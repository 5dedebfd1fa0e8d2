"""The cluster that goes with a request for help holds no Secret's value, and still opens."""

import base64
import json
import re
import subprocess
import zlib
from itertools import takewhile

import pytest

from classroom.student.secret_values import SecretValues
from tests.support.harness import ENVIRONMENT, MINIPLANE, PATIENCE, Simulated, deployment, pod

OLD, NEW, SHORT = "first-pa55word", "second-pa55word", "pin7"
READER = """
echo $PASSWORD $PIN; echo $PASSWORD | rev; cat /secret/password | rev > /node/reversed
echo $PASSWORD | rev > /dev/termination-log; echo $PIN > /tmp/pin; sleep 3600
"""


def secret(password):
    values = {"password": password, "pin": SHORT}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": values}


def shell(name, script, **container):
    volumes = [{"name": "node", "hostPath": {"path": f"/srv/{name}"}}]
    mounts = [{"name": "node", "mountPath": "/node"}]
    container = {"command": ["sh", "-c", script], "volumeMounts": mounts, **container}
    return pod(name, "busybox:1.36", container=container, volumes=volumes)


def everything_in(saved):
    """The file's text, with all that is packed or encoded in it."""
    found = [json.dumps(saved).encode()]
    for obj in saved["objects"]:
        blocks = {key: base64.b64decode(each) for key, each in obj.get("blocks", {}).items()}
        base = zlib.decompress(blocks.pop("base")) if "base" in blocks else b""
        found += [base, b"".join(blocks.values())]
        if obj["kind"].endswith("Report") and obj.get("state"):
            found.append(zlib.decompressobj(zdict=base).decompress(base64.b64decode(obj["state"])))
        if obj["kind"] == "Secret":
            found += map(base64.b64decode, obj["data"].values())
    return b"\n".join(found).decode("latin-1")


@pytest.fixture
def sent(student, board, cluster):
    def apply(manifest):
        student.miniplane("apply", "-f", "-", stdin=json.dumps(manifest))

    apply(secret(OLD))
    variables = [
        {"name": key.upper(), "valueFrom": {"secretKeyRef": {"name": "db", "key": key}}}
        for key in ("password", "pin")
    ]
    probe = {"exec": {"command": ["sh", "-c", "echo $PASSWORD | rev; false"]}}
    reader = shell("reader", READER, env=variables, readinessProbe=probe)
    reader["spec"]["volumes"].append({"name": "secret", "secret": {"secretName": "db"}})
    reader["spec"]["containers"][0]["volumeMounts"].append(
        {"name": "secret", "mountPath": "/secret"}
    )
    apply(reader)
    apply(shell("ended", "echo $PASSWORD | rev | tee /dev/termination-log; exit 1", env=variables))
    apply(shell("plain", "echo hello; echo kept > /node/note; sleep 3600"))
    apply(shell("pasted", "sleep 3600"))
    apply(deployment("web", 1, container={"env": [{"name": "URL", "value": f"db://{NEW}@db"}]}))
    cluster.step(5)
    apply(secret(NEW))
    apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}, "data": {"a": NEW}})
    student.type("miniplane exec plain -- sh -c 'echo mine >/tmp/note'")
    student.type(f"miniplane exec pasted -- sh -c 'seq 409 >/tmp/big; echo {NEW} >>/tmp/big'")
    cluster.step()
    said = student.lab("ask", "--yes", "It is", "not Ready")
    return board.ask(f"students/{board.rows()['Ada']['id']}/cluster"), said


def test_no_value_is_sent_in_any_place_or_spelling(sent, cluster):
    saved, said = sent
    original = everything_in(cluster.client.get("/miniplane/v1/save"))
    copy = everything_in(saved)
    for value in (OLD, NEW, SHORT, OLD[::-1], base64.b64encode(NEW.encode()).decode()):
        assert value in original
        assert value not in copy
    assert "mine" in copy and "hello" in copy
    for name in ("pod/reader", "pod/ended", "pod/pasted", "configmap/c", "deployment/web"):
        assert name in said
    assert "pod/plain" not in said


@pytest.mark.long
def test_the_instructor_opens_the_same_cluster(sent, board, cluster):
    def table(api):
        return re.sub(r" +", " ", api.cli("get", "pods", "-o", "wide").stdout)

    command = [*MINIPLANE, "class", "open", "ada", "--dir", board.folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT) as opened:
        try:
            assert "It is not Ready" in opened.stdout.readline()
            line = next(line for line in opened.stdout if "kubeconfig  " in line)
            copy = Simulated(line.split()[-1])
            banner = "".join(takewhile(lambda line: "miniplane step" not in line, opened.stdout))
            assert "get pods" in banner and "apply" not in banner
            assert table(copy) == table(cluster)
            assert (
                copy.cli("exec", "plain", "--", "cat", "/tmp/note", "/node/note").stdout
                == "mine\nkept\n"
            )
            for each in (copy, cluster):
                each.step(5)
            assert table(copy) == table(cluster)
            printed = copy.cli("exec", "reader", "--", "printenv", "PASSWORD").stdout
            assert printed == "left-out\n"
            assert "the log was left out" in copy.cli("logs", "reader").stdout
        finally:
            opened.terminate()
            opened.communicate(timeout=PATIENCE)


@pytest.mark.parametrize("user", ["a", "ab", "abc"])
def test_a_value_is_found_inside_a_longer_base64_text(user):
    values = SecretValues([{"metadata": {}, **secret("hunter2")}])
    assert values.are_in(base64.b64encode(f"{user}:hunter2\n".encode()))
    assert not values.are_in(base64.b64encode(f"{user}:hamster\n".encode()))
