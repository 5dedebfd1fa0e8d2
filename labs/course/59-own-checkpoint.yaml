version: 1
name: own-checkpoint
title: "Checkpoint: write your own"
part: Write your own
intro: Three questions on control loops, for 7 points.

questions:
  - ask: Someone deletes a Pod that your controller looks after. Put what follows in order.
    order:
      - The API server sends an event down the watch
      - The informer removes the Pod from its cache
      - A key is put in the queue
      - "`reconcile` finds the Pod missing"
    points: 2
    explanation: The cache changes before the key is queued, so `reconcile` sees that change or later.

  - ask: Three controllers have one bug each. Which symptom does each show?
    match:
      It does not watch the objects that it creates: A deleted Pod is not replaced for a long time
      It counts from a cache that lacks its own last write: It creates too many Pods
      It writes the time into an object that it watches, on every run: It never comes to rest
    others:
      - The API server refuses to let it watch
    points: 3
    explanation: |
      The first is never woken. The second fills the same gap twice, which is why the library
      waits for the cache to show your writes. The third wakes itself, with every write.

  - ask: |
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
