"""Keeps one agent Pod on every node: a small DaemonSet controller."""

import miniplane
from miniplane.models import Container, Node, ObjectMeta, Pod, PodSpec


def agent_for(node: Node) -> Pod:
    containers = [Container(name="agent", image="nginx:1.27")]
    return Pod(
        metadata=ObjectMeta(name=f"agent-{node.name}", owner_references=[node.as_owner()]),
        spec=PodSpec(node_name=node.name, containers=containers),
    )


def setup(component: miniplane.Component) -> None:
    nodes, pods = component.informer(Node), component.informer(Pod)

    async def reconcile(name: str) -> None:
        node, agent = nodes.get(name), pods.get(f"default/agent-{name}")
        if node and not agent:
            await component.client.create(agent_for(node), why=f"{name} has no agent")

    loop = component.loop("my-controller", reconcile)
    loop.watch(nodes)
    loop.watch(pods, lambda pod: [pod.spec.node_name])


if __name__ == "__main__":
    miniplane.run("my-controller", setup)
