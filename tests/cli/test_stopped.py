"""A command says so when a stopped component is the reason for what it shows."""

from tests.cli.helpers import applied, cli
from tests.support.harness import example, pod


def said(cluster, command):
    return " ".join(cli(cluster, command).stdout.split())


def test_moving_the_clock_names_a_stopped_component(cluster):
    cluster.command("stop", name="scheduler")
    cluster.command("start", name="scheduler")
    expected = "scheduler is stopped, so new Pods get no node. Run `miniplane start scheduler`."
    assert expected in said(cluster, "rewind")
    assert "stopped" not in said(cluster, "forward")
    cluster.command("rewind")
    assert expected in said(cluster, "resume")


def test_why_names_only_the_stopped_components_that_an_object_needs(cluster):
    cluster.command("stop", name="kubelet/worker-02")
    cluster.command("stop", name="scheduler")
    applied(cluster, example("checkout.yaml"))
    cluster.step()
    name = cluster.list("pods")[0]["metadata"]["name"]
    assert "scheduler is stopped, so it gets no node" in said(cluster, f"why pod/{name}")
    answer = said(cluster, "why deployment/checkout")
    assert "scheduler is stopped, so pod/checkout-" in answer and "worker-02" not in answer
    assert "sends no heartbeats" in said(cluster, "why node/worker-02")

    cluster.command("start", name="scheduler")
    cluster.step()
    assert "is stopped" not in said(cluster, "why deployment/checkout")
    cluster.command("stop", name="controllers")
    assert "controllers is stopped" in said(cluster, "why deployment/checkout")
    assert "is stopped" not in said(cluster, f"why pod/{name}")
    cluster.delete("pods", name, gracePeriodSeconds=0)
    assert "its ReplicaSet does not create anything" in said(cluster, f"why pod/{name}")

    cluster.create(pod("placed", nodeName="worker-02"))
    assert "worker-02 is stopped, so nobody starts it" in said(cluster, "why pod/placed")


def test_a_component_that_was_stopped_forgets_what_it_was_told(cluster):
    applied(cluster, example("checkout.yaml"))
    cluster.command("stop", name="controllers")
    cluster.command("start", name="controllers")
    turn = said(cluster, "step --turn controllers")
    assert "listed deployment/checkout" in turn and "woken by" not in turn
    assert "after listing v" in said(cluster, "trace --no-follow --kind replicasets")


def test_step_names_all_stopped_components_in_one_line(cluster):
    cluster.command("stop", name="scheduler")
    cluster.command("stop", name="controllers")
    assert cli(cluster, "step").stderr == "Skipped controllers, scheduler: they are stopped.\n"
