version: 1
name: own-controller
title: Write a controller
part: Write your own
intro: |
  Every controller has the same shape. A change puts a key in a queue, and `reconcile` compares
  what should be with what is, for that key.

  Yours will keep one Pod, `agent-NODE`, on every node, as a real cluster's DaemonSet controller
  does for log collectors. Its key is a node's name.

files:
  my_controller.py: |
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
            # TODO 1: either may be None. If the node exists, and has no agent:
            # await component.client.create(agent_for(node), why="...")

        loop = component.loop("my-controller", reconcile)
        loop.watch(nodes)
        # TODO 2: when a Pod changes, queue its node's name: loop.watch(pods, lambda pod: [...])


    if __name__ == "__main__":
        miniplane.run("my-controller", setup)

questions:
  - ask: Your controller watches only Nodes. Someone deletes an agent Pod. When is it replaced?
    choose:
      - When that Node next changes, or the controller restarts
      - At once, because the Pod has an owner
      - Never, even if the controller restarts
    explanation: The logic would notice, but nothing asks it to look. An owner reference is no alarm.

tasks:
  - do: |
      Save the skeleton, and fill in TODO 1. Run it in a terminal of its own, with the Python
      that miniplane is installed in, and step until both agents are Ready.

          miniplane lab file my_controller.py > my_controller.py
          MINIPLANE_SERVER=$SERVER python my_controller.py
    checks:
      - that: my-controller created an agent for each node
        writes: pod/agent-*
        where: {actor: my-controller, verb: create}
        count: {atLeast: 2}
    hints:
      - Do not ask what happened. Ask what is missing, and create only that.
      - |
        It is two lines.

            if node and not agent:
                await component.client.create(agent_for(node), why=f"{name} has no agent")
  - do: |
      Do TODO 2, and run your controller again. Take a step. Then delete an agent: it should come
      back by itself. Leave the controller running while you check.

          miniplane delete pod agent-worker-01
          miniplane step 6
    checks:
      - that: my-controller created an agent after one was removed
        writes: pod/agent-*
        where: {actor: my-controller, verb: create}
        after: {writes: pod/agent-*, where: {removed: true}}
      - that: worker-01 has one Ready agent
        objects: pod/agent-*
        where: {NODE: worker-01, READY: 1/1}
        count: 1
      - that: worker-02 has one Ready agent
        objects: pod/agent-*
        where: {NODE: worker-02, READY: 1/1}
        count: 1
      - that: your controller, which must still be running, replaces an agent without a restart
        try:
          - step: 1
          - delete: pod/agent-worker-02
          - step: 4
          - apply: &second
              apiVersion: v1
              kind: Pod
              metadata: {name: agent-worker-02}
              spec:
                nodeName: worker-02
                containers:
                  - {name: agent, image: "nginx:1.27"}
            by: my-controller
            standIn: true
        then:
          - that: my-controller created it again
            writes: pod/agent-worker-02
            where: {actor: my-controller, verb: create}
    hints:
      - A Pod's node is `pod.spec.node_name`. Your function returns a list of keys.
      - |
        `miniplane examples my_controller.py` prints it all.

            loop.watch(pods, lambda pod: [pod.spec.node_name])

explanation: |
  You wrote no code for "a Pod was deleted", "a node has joined" or "I was restarted". One
  comparison covers all three, as long as each puts the right key in the queue.

  Nor did you write any for a node that is deleted. Its agent has the Node as its owner, so the
  garbage collector deletes it.

  End your controller with Ctrl-C, or it will put its agents into the next lab too.
evidence:
  - that: your controller's writes
    writes: pod/agent-*
    where: {actor: my-controller}
    show: [why]

solution:
  - apply: &first
      apiVersion: v1
      kind: Pod
      metadata: {name: agent-worker-01, labels: {app: agent-worker-01}}
      spec:
        nodeName: worker-01
        containers:
          - {name: web, image: "nginx:1.27"}
    by: my-controller
    why: A program should make these writes. `miniplane examples my_controller.py` prints one.
  - {apply: *second, by: my-controller}
  - delete: pod/agent-worker-01
  - step: 3
  - {apply: *first, by: my-controller}
  - step: 3
wrong:
  the agent stays away:
    - {apply: *first, by: my-controller}
    - {apply: *second, by: my-controller}
    - {delete: pod/agent-worker-01, why: A controller that watches only Nodes never notices.}
    - step: 3
  the agent comes back only after a restart:
    - {apply: *first, by: my-controller}
    - {apply: *second, by: my-controller}
    - delete: pod/agent-worker-01
    - step: 3
    - {apply: *first, by: my-controller}
    - step: 3
  creating the agents by hand:
    - apply: *first
    - apply: *second
    - step: 3
