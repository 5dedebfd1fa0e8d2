"""Drives a real cluster from a test: real processes, over HTTP, stepped and never slept on."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import yaml

from apiserver.kinds.built_in import BUILT_IN
from miniplane.api.blocking import BlockingClient
from miniplane.api.connection import find_cluster
from miniplane.api.errors import ApiError
from miniplane.protocol import GROUP, MERGE_PATCH, ROUTES, resource_path
from miniplane.tls import ROOT_CA_CONFIG_MAP
from tests.support.programs import program

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
MINIPLANE = [sys.executable, "-P", "-m", "cli"]
# Without cached bytecode, each of the many processes would compile the project again.
ENVIRONMENT = {
    key: value
    for key, value in os.environ.items()
    if not key.startswith(("MINIPLANE_", "PYTHONDONTWRITEBYTECODE"))
} | {"KUBERC": "off"}  # a user's own preferences would change what kubectl does
# A bound on waiting, so that a broken test fails and does not hang. No test times anything.
PATIENCE = 60
# A field selector that leaves out the ConfigMap that every namespace has.
NOT_THE_ROOT_CA = f"metadata.name!={ROOT_CA_CONFIG_MAP}"

_VERSIONS = {
    **dict.fromkeys(["deployments", "replicasets"], "apps/v1"),
    **dict.fromkeys(["daemonsets", "statefulsets", "controllerrevisions"], "apps/v1"),
    **dict.fromkeys(
        ["simulations", "components", "loads", "podreports", "nodereports", "proxyrules"],
        f"{GROUP}/v1",
    ),
    "volumereports": f"{GROUP}/v1",
    "storageclasses": "storage.k8s.io/v1",
    "priorityclasses": "scheduling.k8s.io/v1",
    "poddisruptionbudgets": "policy/v1",
    **dict.fromkeys(
        ["roles", "clusterroles", "rolebindings", "clusterrolebindings"],
        "rbac.authorization.k8s.io/v1",
    ),
    **dict.fromkeys(["jobs", "cronjobs"], "batch/v1"),
    "horizontalpodautoscalers": "autoscaling/v2",
    "leases": "coordination.k8s.io/v1",
    "endpointslices": "discovery.k8s.io/v1",
    **dict.fromkeys(["ingresses", "ingressclasses", "networkpolicies"], "networking.k8s.io/v1"),
}
_CLUSTER_SCOPED = {
    "nodes",
    "priorityclasses",
    "namespaces",
    "clusterroles",
    "clusterrolebindings",
    "persistentvolumes",
    "storageclasses",
    "volumereports",
    "simulations",
    "components",
    "loads",
    "nodereports",
    "ingressclasses",
}
_PLURALS = {kind.kind: kind.plural for kind in BUILT_IN}


def path(plural, name="", subresource="", namespace="default"):
    scope = None if plural in _CLUSTER_SCOPED else namespace
    return resource_path(_VERSIONS.get(plural, "v1"), plural, scope, name, subresource)


def plural_of(manifest):
    return _PLURALS.get(manifest["kind"], manifest["kind"].lower() + "s")


def pod(name, image="nginx:1.27", *, labels=None, container=None, **spec):
    containers = [{"name": "app", "image": image, **(container or {})}]
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "labels": labels or {"app": name}},
        "spec": {"containers": containers, **spec},
    }


def deployment(name, replicas=2, image="nginx:1.27", *, container=None, pod_spec=None, **spec):
    template = {
        "metadata": {"labels": {"app": name}},
        "spec": pod(name, image, container=container, **(pod_spec or {}))["spec"],
    }
    selector = {"matchLabels": {"app": name}}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name},
        "spec": {"replicas": replicas, "selector": selector, "template": template, **spec},
    }


def service(name, **spec):
    """It selects the Pods of `deployment(name)`."""
    spec = {"selector": {"app": name}, "ports": [{"port": 80}], **spec}
    return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": spec}


def free_port():
    """The system chooses it. A port that a client guesses may belong to an open connection."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def without_root_ca(objects):
    """Every namespace has that ConfigMap, and few tests are about it."""
    return [each for each in objects if each["metadata"]["name"] != ROOT_CA_CONFIG_MAP]


def example(name):
    return yaml.safe_load((EXAMPLES / name).read_bytes())


class Api:
    """Plain JSON calls to any API server, ours or a real one."""

    def __init__(self, kubeconfig):
        self.kubeconfig = Path(kubeconfig)
        self.connection = find_cluster(kubeconfig=kubeconfig)
        self.url = self.connection.server
        self.client = BlockingClient(self.connection, tool="test")

    def create(self, manifest, namespace="default"):
        namespace = manifest["metadata"].get("namespace", namespace)
        collection = path(plural_of(manifest), namespace=namespace)
        return self.client.send("POST", collection, manifest).body

    def get(self, plural, name, namespace="default"):
        """The object, or None."""
        try:
            return self.client.get(path(plural, name, namespace=namespace))
        except ApiError as error:
            if error.code != 404:
                raise
            return None

    def list(self, plural, namespace="default", **query):
        return without_root_ca(self.client.get(path(plural, namespace=namespace), query)["items"])

    def patch(self, plural, name, patch, subresource="", namespace="default"):
        target = path(plural, name, subresource, namespace)
        return self.client.send("PATCH", target, patch, content_type=MERGE_PATCH).body

    def delete(self, plural, name, namespace="default", **options):
        return self.client.send("DELETE", path(plural, name, namespace=namespace), options).body

    def scale(self, name, replicas, namespace="default"):
        return self.patch("deployments", name, {"spec": {"replicas": replicas}}, "scale", namespace)

    def watch(self, plural, after, namespace="default", **query):
        query = {"watch": "true", "resourceVersion": after, "timeoutSeconds": PATIENCE, **query}
        return map(json.loads, self.client.lines(path(plural, namespace=namespace), query))

    def wait_for(self, plural, holds, namespace="default", **query):
        """List, then watch, until `holds(objects)` is true. Returns those objects."""
        listed = self.client.get(path(plural, namespace=namespace), query)
        objects = {each["metadata"]["uid"]: each for each in listed["items"]}
        events = self.watch(plural, listed["metadata"]["resourceVersion"], namespace, **query)
        while not holds(without_root_ca(objects.values())):
            event = next(events, None)
            assert event and event["type"] != "ERROR", f"{plural}: {event}, {objects}"
            objects[event["object"]["metadata"]["uid"]] = event["object"]
            if event["type"] == "DELETED":
                del objects[event["object"]["metadata"]["uid"]]
        return without_root_ca(objects.values())

    def kubectl(self, *arguments, **options):
        cache = self.kubeconfig.parent / "kubectl-cache"
        flags = [f"--kubeconfig={self.kubeconfig}", f"--cache-dir={cache}"]
        return run([program("kubectl"), *flags, *arguments], **options)

    def cli(self, *arguments, **options):
        return run([*MINIPLANE, "--kubeconfig", self.kubeconfig, *arguments], **options)


class Simulated(Api):
    """The calls that only our API server answers."""

    def command(self, command, /, **arguments):
        return self.client.send("POST", f"{ROUTES}/{command}", arguments).body

    def as_program(self, name):
        """The same calls, from an outside program such as an operator."""
        other = Api(self.kubeconfig)
        connection = replace(self.connection, headers={"User-Agent": name})
        other.client = BlockingClient(connection, tool="")
        return other

    def step(self, count=1):
        return self.command("step", count=count)

    def step_until(self, holds, most=60):
        """Step until `holds()` is true. Returns the number of steps taken."""
        for steps in range(most + 1):
            if holds():
                return steps
            self.step()
        raise AssertionError(f"still not so after {most} steps")

    def causes(self, **query):
        return [json.loads(line) for line in self.client.lines(f"{ROUTES}/causes", query)]

    def components(self):
        return {each["name"]: each for each in self.client.get(f"{ROUTES}/components")}


class Cluster(Simulated):
    """`miniplane up` in a folder of its own, on a free port."""

    def __init__(self, folder, *flags):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.output = []
        self.process = subprocess.Popen(
            [*MINIPLANE, "up", "--dir", self.folder, "--port", "0", *map(str, flags)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=ENVIRONMENT,
        )
        self._printed = threading.Condition()
        threading.Thread(target=self._read_output, daemon=True).start()
        try:
            self.wait_for_output("kubeconfig")
        except BaseException:
            self.close()
            raise
        super().__init__(self.folder / "kubeconfig")

    def _read_output(self):
        with self.process.stdout:
            for line in self.process.stdout:
                with self._printed:
                    self.output.append(line)
                    self._printed.notify_all()
        with self._printed:
            self.process.wait()
            self._printed.notify_all()

    def wait_for_output(self, text):
        def printed():
            return any(text in line for line in self.output)

        with self._printed:
            self._printed.wait_for(lambda: printed() or self.process.poll() is not None, PATIENCE)
        assert printed(), f"up never printed {text!r}:\n{''.join(self.output)}"

    @property
    def shared_url(self):
        """The address of the read-only listener, if it was started with --share."""
        self.wait_for_output("read-only")
        ports = set(re.findall(r"http://\S+:(\d+)", "".join(self.output)))
        [port] = ports - {self.url.split(":")[-1]}
        return f"http://127.0.0.1:{port}"

    def close(self):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGTERM)
        self.process.wait(PATIENCE)


def run(command, *, check=True, stdin=None, env=None, cwd=None):
    result = subprocess.run(
        list(map(str, command)),
        input=stdin or "",
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        env={**ENVIRONMENT, **(env or {})},
        cwd=cwd,
    )
    assert not check or result.returncode == 0, result.stdout + result.stderr
    return result
