version: 1
name: own-replicaset
title: Write the ReplicaSet controller
part: Write your own
intro: |
  The built-in controllers are stopped, so the ReplicaSet `web` has no Pods. You will write the
  controller that it needs.

  Counting Pods is the easy part. A real controller also misses events, reads a cache that is out
  of date, and finds Pods that it did not create. `miniplane lab check` does each of these to your
  running program, and then undoes it. So keep the program running while you check.

files:
  my_replicaset.py: |
    """A small ReplicaSet controller, with a slow cache."""

    import miniplane
    from miniplane.models import ObjectMeta, Pod, ReplicaSet

    LAG = 2


    def new_pod(replica_set: ReplicaSet) -> Pod:
        metadata = ObjectMeta(
            generate_name=f"{replica_set.name}-",
            namespace=replica_set.namespace,
            labels=replica_set.spec.template.metadata.labels,
            owner_references=[replica_set.as_owner()],
        )
        return Pod(metadata=metadata, spec=replica_set.spec.template.spec)


    def counted(replica_set: ReplicaSet, pods: list[Pod]) -> list[Pod]:
        # TODO 1: the Pods that count as its replicas. See `pod.controller` and `pod.deleting`.
        return []


    def is_orphan(replica_set: ReplicaSet, pod: Pod) -> bool:
        # TODO 4: whether it may adopt this Pod. See `replica_set.spec.selector.matches(labels)`.
        return False


    def setup(component: miniplane.Component) -> None:
        client, clock, started = component.client, component.clock, component.clock.now()
        replica_sets, all_pods = component.informer(ReplicaSet), component.informer(Pod)

        def slow_cache(namespace: str) -> list[Pod]:
            """A Pod that is created while this program runs appears only after LAG seconds."""
            newest = max(started, clock.now() - LAG)
            here = [pod for pod in all_pods if pod.namespace == namespace]
            return [pod for pod in here if (pod.metadata.creation_timestamp or 0) <= newest]

        async def reconcile(key: str) -> None:
            replica_set = replica_sets.get(key)
            if not replica_set or replica_set.deleting:
                return
            loop.wake_at(key, clock.now() + 1)  # In a busy cluster, changes would wake it this often.
            wanted, pods = replica_set.spec.replicas, slow_cache(replica_set.namespace)

            # TODO 4: adopt the orphans among `pods`, with `await client.replace(changed_pod)`.

            # TODO 3: `pods` may lack the Pods that you have just created.

            mine = counted(replica_set, pods)
            why = f"wanted {wanted}, counted {len(mine)}"
            # TODO 2: `await client.create(new_pod(replica_set), why=why)` for each that is missing,
            # and `await client.delete(pod, why=why)` for each that is too many.

        loop = component.loop("my-replicaset", reconcile)
        loop.watch(replica_sets)


    if __name__ == "__main__":
        miniplane.run("my-replicaset", setup)

setup:
  - stop: controllers
  - apply: &replica-set
      apiVersion: apps/v1
      kind: ReplicaSet
      metadata: {name: web}
      spec:
        replicas: 2
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: &containers {containers: [{name: web, image: "nginx:1.27"}]}

questions:
  - ask: |
      A ReplicaSet wants 2 Pods, and has none. Once a second, your controller counts the Pods in
      its cache, and creates those that are missing. A new Pod reaches that cache after 2 seconds.
      How many Pods does it create in all?
    number: 4
    explanation: It counts 0 in the first second, and 0 again in the next. Later it counts 4, and deletes 2.

tasks:
  - do: |
      Save the skeleton, and fill in TODO 1 and 2. Run it in a terminal of its own, with the Python
      that miniplane is installed in. After each edit, end it with Ctrl-C and run it again.

          miniplane lab file my_replicaset.py > my_replicaset.py
          MINIPLANE_SERVER=$SERVER python my_replicaset.py

      Step until `web` has two Ready Pods, and count how many were created on the way.

          miniplane step 8
    checks:
      - that: the built-in controllers are stopped
        objects: simulation
        where: {stopped: controllers}
      - that: my-replicaset created Pods
        writes: pod/web-*
        where: {actor: my-replicaset, verb: create}
        count: {atLeast: 2}
      - &two-pods
        that: web has two Ready Pods
        objects: pod/web-*
        where: {metadata.ownerReferences.name: web, READY: 1/1, metadata.deletionTimestamp: null}
        count: 2
      - that: your running controller deletes a Pod that is one too many
        try:
          - {patch: replicaset/web, with: {spec: {replicas: 1}}}
          - {delete: pod/web-b, by: my-replicaset, standIn: true}
          - step: 4
        then:
          - {<<: *two-pods, that: web has one Ready Pod, count: 1}
    hints:
      - A Pod's name or labels do not say whose it is. Its controller does.
      - |
        TODO 1 leaves out the Pods that will never serve again.

            mine = [pod for pod in pods if pod.controller == replica_set.as_owner()]
            return [pod for pod in mine if not pod.deleting and not pod.finished]
      - |
        TODO 2 needs no `if`, because one of these loops is always empty.

            for _ in range(wanted - len(mine)):
                await client.create(new_pod(replica_set), why=why)
            for pod in mine[wanted:]:
                await client.delete(pod, why=why)
  - do: |
      Missed events. The check stops your controller, deletes a Pod, and starts it again. That Pod
      has a finalizer, so it stays Terminating. Your controller must replace it all the same. If
      you only ever count, you may have nothing to change.
    checks:
      - that: your controller replaces a Pod whose deletion it missed
        try:
          - stop: my-replicaset
          - {patch: pod/web-*, where: {metadata.deletionTimestamp: null}, first: true, with: {metadata: {finalizers: [example.com/keep]}}}
          - {delete: pod/web-*, where: {metadata.finalizers: example.com/keep}}
          - step: 3
          - start: my-replicaset
          - apply: {apiVersion: v1, kind: Pod, metadata: {name: web-c, ownerReferences: &of-web [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: web, controller: true}]}, spec: *containers}
            by: my-replicaset
            standIn: true
          - step: 7
        then: [*two-pods]
    hints:
      - A controller that starts gets a list of what exists. Nothing tells it what was deleted.
      - Keep no count in a variable, and do not count a Pod that is `deleting`.
  - do: |
      A stale cache. Do TODO 3, so that your controller creates exactly as many Pods as are missing.
      Leave `slow_cache` as it is: it stands for the delay that every real cache has.
    checks:
      - that: your controller creates no Pod too many
        try:
          - apply: {<<: *replica-set, metadata: {name: burst}, spec: {replicas: 2, selector: {matchLabels: {app: burst}}, template: {metadata: {labels: {app: burst}}, spec: *containers}}}
            why: It wants two Pods.
          - {apply: {apiVersion: v1, kind: Pod, metadata: {name: burst-a}, spec: *containers}, by: my-replicaset, standIn: true}
          - {apply: {apiVersion: v1, kind: Pod, metadata: {name: burst-b}, spec: *containers}, by: my-replicaset, standIn: true}
          - step: 5
        then:
          - that: it created two Pods for a ReplicaSet that wants two
            writes: pod/burst-*
            where: {verb: create}
            count: 2
            show: [why]
    hints:
      - The cache is good enough to see that nothing needs doing. Who knows for certain?
      - |
        Before you act, ask the API server.

            if len(counted(replica_set, pods)) != wanted:
                pods, _ = await client.list(Pod, replica_set.namespace)
  - do: |
      An orphan. Do TODO 4. A Pod that matches the selector, and has no controller, must be adopted
      and counted. Leave every other Pod alone.
    checks:
      - that: your controller adopts an orphan, and no other Pod
        try:
          - apply: {apiVersion: v1, kind: Pod, metadata: {name: stray, labels: {app: cart}}, spec: *containers}
            why: It has the label `app=cart`, and no owner.
          - apply: {apiVersion: v1, kind: Pod, metadata: {name: other-labels, labels: {app: blog}}, spec: *containers}
            why: It has `app=blog`.
          - apply:
              apiVersion: v1
              kind: Pod
              metadata:
                name: other-owner
                labels: {app: cart}
                ownerReferences: [{apiVersion: batch/v1, kind: Job, name: report, uid: report, controller: true}]
              spec: *containers
            why: It has `app=cart`, and belongs to a Job.
          - step: 2
          - apply: {<<: *replica-set, metadata: {name: cart}, spec: {replicas: 2, selector: {matchLabels: {app: cart}}, template: {metadata: {labels: {app: cart}}, spec: *containers}}}
            why: It wants two Pods with `app=cart`.
          - patch: pod/stray
            with: {metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: cart, uid: cart, controller: true}]}}
            by: my-replicaset
            standIn: true
          - {apply: {apiVersion: v1, kind: Pod, metadata: {name: cart-a}, spec: *containers}, by: my-replicaset, standIn: true}
          - step: 5
        then:
          - that: it did not try to change the other Pods
            calls: pod/other-*
            where: {actor: my-replicaset}
            count: 0
          - that: it did not change the other Pods
            writes: pod/other-*
            where: {actor: my-replicaset}
            count: 0
          - that: cart is the controller of stray
            objects: pod/stray
            where: {metadata.ownerReferences.name: cart, metadata.ownerReferences.controller: true, metadata.deletionTimestamp: null}
          - that: it created only the one Pod that was still missing
            writes: pod/cart-*
            where: {verb: create}
            count: 1
            show: [why]
    hints:
      - To adopt a Pod, add the ReplicaSet to its owners. Do that before you count.
      - |
        First say which Pods are orphans.

            is_free = not pod.controller and not pod.deleting
            return is_free and replica_set.spec.selector.matches(pod.labels)
      - |
        `replace` sends the version that you read, so it fails if someone else adopted the Pod
        first. `miniplane examples my_replicaset.py` prints it all.

            if orphans := [pod for pod in pods if is_orphan(replica_set, pod)]:
                for pod in orphans:
                    owners = [*pod.metadata.owner_references, replica_set.as_owner()]
                    adopted = pod.replace(metadata=pod.metadata.replace(owner_references=owners))
                    await client.replace(adopted, why="it matches, and has no controller")
                return

explanation: |
  Missed events needed no code, because your controller never asks what happened. It counts.

  The stale cache did need code: a count is only as good as the cache that it reads. You asked the
  API server, which is simple, but too costly for thousands of ReplicaSets. Kubernetes remembers how
  many creations it still expects to see. miniplane's library holds a key back until its informers
  show the last write, which is why this lab had to slow the cache down.

  `controllers/replicaset/` does the rest: it writes the status, releases a Pod whose labels no
  longer match, and chooses which Pods to delete.

  End your controller with Ctrl-C, or it will compete with the built-in one in the next lab.
evidence:
  - that: your controller's writes
    writes: pod
    where: {actor: my-replicaset}
    show: [verb, why]

solution:
  - apply: &first {apiVersion: v1, kind: Pod, metadata: {name: web-a, ownerReferences: *of-web}, spec: *containers}
    by: my-replicaset
    why: A program must make these writes. `miniplane examples my_replicaset.py` prints one.
  - apply: &second {apiVersion: v1, kind: Pod, metadata: {name: web-b, ownerReferences: *of-web}, spec: *containers}
    by: my-replicaset
  - step: 3
wrong:
  start the built-in controllers: [{start: controllers}, {step: 4}]
  borrow their Pods: [{start: controllers}, {step: 4}, {stop: controllers}]
  create the Pods by hand: [{apply: *first}, {apply: *second}, {step: 3}]
  create them once, and exit:
    - {apply: *first, by: my-replicaset}
    - {apply: *second, by: my-replicaset}
    - step: 3
