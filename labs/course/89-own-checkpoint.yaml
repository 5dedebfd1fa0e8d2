version: 1
name: own-checkpoint
title: "Checkpoint: write your own"
part: Write your own
intro: Three questions on control loops, from a larger set, for 7 points.

questions:
  - topic: the loop
    ask: Someone deletes a Pod that your controller looks after. Put what follows in order.
    order:
      - The API server sends an event down the watch
      - The informer removes the Pod from its cache
      - A key is put in the queue
      - "`reconcile` finds the Pod missing"
    points: 2
    explanation: The cache changes before the key is queued, so `reconcile` sees that change or later.

  - topic: the loop
    ask: Your controller starts, and one node has no agent Pod. Put what follows in order.
    order:
      - The informer lists the Nodes
      - The node's name is put in the queue
      - The reconciler creates a Pod
      - The Pod appears in the informer's cache
    points: 2
    explanation: |
      A list makes every object look new, so each key is queued. Your own write reaches your cache
      as any other does, through the watch.

  - topic: the loop
    ask: |
      A Pod waits for your scheduler, because no node has room. Then another Pod is deleted. Put
      what follows in order.
    order:
      - A kubelet removes the deleted Pod
      - The waiting Pod's key is put in the queue
      - Your reconciler finds a node with room
      - The API server stores a binding
    points: 2
    explanation: |
      The room is free only once the old Pod has stopped. That change must queue the key of the Pod
      that waits, which has not changed itself.

  - topic: bugs and keys
    ask: Three controllers have one bug each. Which symptom does each show?
    match:
      It does not watch the objects that it creates: A deleted Pod is not replaced for a long time
      It counts from a cache that lacks its own last write: It creates too many Pods
      It writes the time into an object that it watches, on every run: It never comes to rest
    others:
      - The API server refuses to let it watch
      - A Pod is bound to two nodes
    points: 3
    explanation: |
      The first is never woken. The second fills the same gap twice, which is why the library
      waits for the cache to show your writes. The third wakes itself, with every write.

  - topic: bugs and keys
    ask: Three schedulers have one bug each. Which symptom does each show?
    match:
      It ignores what is reserved already: A kubelet fails some Pods
      It queues only the Pod that changed: A Pod waits although there is room now
      It ignores `schedulerName`: Some bindings get 409 Conflict
    others:
      - A running Pod moves to another node
      - The API server refuses a Pod that is too big
    points: 3
    explanation: |
      The first overfills a node, and only the kubelet checks. The second is not woken when another
      Pod leaves. The third races the default scheduler for the same Pods.

  - topic: bugs and keys
    ask: Which keys must be queued after each change?
    match:
      For a ReplicaSet controller, a Pod is deleted: The key of the object's owner
      For a ReplicaSet controller, a ReplicaSet is scaled: The object's own key
      For a scheduler, a Node is added: The key of every Pod that waits
    others:
      - No key
      - The key of every Node
    points: 3
    explanation: |
      Queue the keys whose `reconcile` could now decide differently. Often the object that changed
      is not one of them.

  - topic: how many
    ask: |
      Your scheduler is not running. A Deployment wants 3 Pods that name it. You bind one of them
      by hand. A few steps later, how many Pods does the Deployment have, in any state?
    number: &pods 3
    points: 2
    explanation: |
      One runs, and two wait. A Pending Pod counts as a replica, so no more are made, and the
      default scheduler leaves alone a Pod that names another.
    case:
      setup:
        - apply:
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: job}
            spec:
              replicas: 3
              selector: {matchLabels: {app: job}}
              template:
                metadata: {labels: {app: job}}
                spec:
                  schedulerName: my-scheduler
                  containers:
                    - {name: web, image: "nginx:1.27"}
        - step: 1
        - {bind: pod/job-*, first: true, to: worker-01}
        - step: 3
      checks:
        - {that: there are so many, objects: pod, count: *pods}
        - {that: two wait, objects: pod, where: {spec.nodeName: null}, count: 2}

  - topic: how many
    ask: |
      An object is edited 8 times while its key waits in the queue. How many times does `reconcile`
      run for those edits?
    number: 1
    points: 2
    explanation: A key is in the queue only once. `reconcile` reads the object as it is by then.

  - topic: how many
    ask: |
      `reconcile` is running for a key. Meanwhile that object is edited 5 times. How many times does
      `reconcile` run in all, counting the run that is under way?
    number: 2
    points: 2
    explanation: |
      The run under way may have read the object too early, so the key is queued again. It is queued
      only once.

  - topic: how many
    ask: |
      Your controller keeps an agent Pod on each of 6 nodes. While it is not running, 3 agents are
      deleted and 1 node is added. You start it. How many Pods does it create?
    number: 4
    points: 2
    explanation: |
      It lists 7 nodes, and finds 3 agents. It needs to know nothing of what happened meanwhile.
