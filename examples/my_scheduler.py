"""A scheduler for the Pods that say `schedulerName: my-scheduler`. It counts only CPU."""

import miniplane
from miniplane.models import Node, Pod


def setup(component: miniplane.Component) -> None:
    pods, nodes = component.informer(Pod), component.informer(Node)

    def free_cpu(node: Node) -> int:
        here = [pod for pod in pods if pod.spec.node_name == node.name and not pod.finished]
        return node.allocatable()["cpu"] - sum(pod.spec.requests()["cpu"] for pod in here)

    async def reconcile(key: str) -> None:
        pod = pods.get(key)
        if not pod or pod.spec.node_name or pod.spec.scheduler_name != "my-scheduler":
            return
        node = max(nodes, key=free_cpu, default=None)
        if node and free_cpu(node) >= pod.spec.requests()["cpu"]:
            await component.client.bind(pod, node.name, why=f"{free_cpu(node)}m is free there")

    loop = component.loop("my-scheduler", reconcile)
    # Any change to a Pod or a node may have made room for those that wait.
    loop.watch(pods, lambda _: [pod.key for pod in pods if not pod.spec.node_name])
    loop.watch(nodes, lambda _: [pod.key for pod in pods if not pod.spec.node_name])


if __name__ == "__main__":
    miniplane.run("my-scheduler", setup)
