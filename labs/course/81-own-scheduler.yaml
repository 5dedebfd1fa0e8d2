version: 1
name: own-scheduler
title: Write a scheduler
part: Write your own
intro: |
  A scheduler is a loop: take a Pod that has no node, pick one, and bind. `my_scheduler.py` has
  the loop, written with the library that miniplane's own components use. You add the decision.

  The Deployment `job` wants four Pods, which request 1000m each and name `my-scheduler`. The Pod
  `resident` holds 1000m of worker-01. Each node has 2000m.

files:
  my_scheduler.py: |
    """A scheduler for the Pods that say `schedulerName: my-scheduler`."""

    import miniplane
    from miniplane.models import Node, Pod


    def setup(component: miniplane.Component) -> None:
        pods, nodes = component.informer(Pod), component.informer(Node)

        def free_cpu(node: Node) -> int:
            # TODO 1: subtract what the node's Pods have reserved, unless they have finished.
            # A Pod has .spec.node_name, .finished and .spec.requests()["cpu"], in millicores.
            return node.allocatable()["cpu"]

        async def reconcile(key: str) -> None:
            pod = pods.get(key)
            if not pod or pod.spec.node_name or pod.spec.scheduler_name != "my-scheduler":
                return
            # TODO 2: find one of `nodes` that has room for the Pod. If there is one:
            # await component.client.bind(pod, node.name, why="...")

        loop = component.loop("my-scheduler", reconcile)
        # TODO 3: a change to a Pod queues only that Pod's key. What about those that wait for room?
        loop.watch(pods, lambda changed: [changed.key])


    if __name__ == "__main__":
        miniplane.run("my-scheduler", setup)

setup:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: resident, labels: {app: resident}}
      spec:
        nodeName: worker-01
        containers:
          - {name: web, image: "nginx:1.27", resources: {requests: {cpu: 1000m}}}
  - step: 3
  # No step follows, or a scheduler that is already running would do the task during the setup.
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: job}
      spec:
        replicas: 4
        selector: {matchLabels: {app: job}}
        template:
          metadata: {labels: {app: job}}
          spec:
            schedulerName: my-scheduler
            containers:
              - {name: web, image: "nginx:1.27", resources: {requests: {cpu: 1000m}}}

questions:
  - ask: Suppose that your scheduler binds all four Pods to worker-01. Who stops it?
    choose:
      - The kubelet, which fails the Pods that do not fit
      - The API server, which refuses the bindings that do not fit
      - The default scheduler, which moves the Pods
      - Nobody, and all four run
    explanation: They end as Failed, with the reason OutOfcpu, and the ReplicaSet makes more.

tasks:
  - do: |
      Save the skeleton, and fill in TODO 1 and 2. Run it in a terminal of its own, with the
      Python that miniplane is installed in, and step. It gets a turn like any other component.

          miniplane lab file my_scheduler.py > my_scheduler.py
          MINIPLANE_SERVER=$SERVER python my_scheduler.py

      Three Pods should run, and one should wait. After an edit, end it with Ctrl-C and run it
      again. For a clean cluster, start the lab again.
    checks:
      - that: no kubelet had to refuse a Pod
        writes: pod/job-*
        where: {to.status.phase: Failed}
        count: 0
        show: [to.status.reason]
      - that: my-scheduler bound three Pods
        writes: pod/job-*
        where: {actor: my-scheduler, subresource: binding}
        count: {atLeast: 3}
      - that: they are Ready
        objects: pod/job-*
        where: {READY: 1/1}
        count: {atLeast: 3}
        show: [STATUS, NODE]
    hints:
      - |
        `pods` and `nodes` are caches that a watch keeps current, and you can loop over them. If
        nothing happens, see whether `miniplane components` lists your scheduler, and step.
      - |
        TODO 1 is a sum over the Pods that are there.

            here = [pod for pod in pods if pod.spec.node_name == node.name and not pod.finished]
            return node.allocatable()["cpu"] - sum(pod.spec.requests()["cpu"] for pod in here)
      - |
        TODO 2, for the emptiest node.

            node = max(nodes, key=free_cpu, default=None)
            if node and free_cpu(node) >= pod.spec.requests()["cpu"]:
                await component.client.bind(pod, node.name, why=f"{free_cpu(node)}m is free there")
  - do: |
      Do TODO 3, and run your scheduler again. Take a step. Then make room: it should place the
      last Pod by itself. Leave it running while you check.

          miniplane delete pod resident
          miniplane step 6
    checks:
      - that: my-scheduler bound a Pod after resident was deleted
        writes: pod/job-*
        where: {actor: my-scheduler, subresource: binding}
        after: {writes: pod/resident, where: {verb: delete}}
      - that: all four Pods are Ready
        objects: pod/job-*
        where: {READY: 1/1}
        count: 4
        show: [STATUS, NODE]
      - that: your scheduler, which must still be running, notices new room without a restart
        try:
          - apply:
              apiVersion: v1
              kind: Pod
              metadata: {name: late}
              spec:
                schedulerName: my-scheduler
                containers:
                  - {name: web, image: "nginx:1.27", resources: {requests: {cpu: 1000m}}}
          - step: 2
          - {patch: deployment/job, with: {spec: {replicas: 3}}}
          - step: 4
          - {bind: pod/late, to: worker-01, by: my-scheduler, standIn: true}
          - step: 2
        then:
          - that: late runs in the room that became free
            objects: pod/late
            where: {STATUS: Running}
    hints:
      - "`reconcile` runs only for a key that is queued. Whose key is queued when `resident` goes?"
      - |
        On any change, queue every Pod that waits. `miniplane examples my_scheduler.py` prints it all.

            loop.watch(pods, lambda _: [pod.key for pod in pods if not pod.spec.node_name])

explanation: |
  Nothing was registered or configured. Your program watched, decided and wrote, and that is all
  it takes to be a scheduler. It runs unchanged against a real API server.

  The hard part was TODO 3: knowing which changes can alter a decision. Yours also ignores memory,
  taints and dead nodes. `scheduler/filters.py` shows what those take.
evidence:
  - that: your scheduler's bindings
    writes: pod/job-*
    where: {actor: my-scheduler}
    show: [to.spec.nodeName, why]

solution:
  - step: 1
  - &place
    bind: pod/job-*
    where: {spec.nodeName: null}
    first: true
    to: worker-02
    by: my-scheduler
    why: A program should make these writes. `miniplane examples my_scheduler.py` prints one.
  - {<<: *place, to: worker-01, why: ""}
  - {<<: *place, why: ""}
  - delete: pod/resident
  - step: 3
  - {<<: *place, to: worker-01, why: ""}
  - step: 3
wrong:
  everything on one node:
    - step: 1
    - {bind: pod/job-*, to: worker-01, by: my-scheduler, why: It never counts what is reserved.}
    - step: 1
  the last Pod is placed only after a restart:
    - step: 1
    - *place
    - {<<: *place, to: worker-01}
    - *place
    - delete: pod/resident
    - step: 3
    - {<<: *place, to: worker-01}
    - step: 3
  binding by hand:
    - step: 1
    - {<<: *place, by: curl}
    - {<<: *place, by: curl, to: worker-01}
    - {<<: *place, by: curl}
    - step: 3
