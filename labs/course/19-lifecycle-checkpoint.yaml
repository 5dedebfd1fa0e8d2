version: 1
name: lifecycle-checkpoint
title: "Checkpoint: Pod lifecycle"
part: Pod lifecycle
intro: Three new cases, for 7 points. Each starts with two empty nodes of 2000m and 2Gi.
target: 70

questions:
  - ask: |
      A Deployment wants 7 Pods. Each requests 600m of CPU and 768Mi of memory, and is limited
      to 2000m and 2Gi. How many of them get a node?
    number: &placed 4
    points: 2
    explanation: |
      A Pod must fit in every resource. A node has CPU for three of these, but memory for only
      two (1536Mi of 2048Mi). Limits do not count.
    case:
      setup:
        - apply:
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: shop}
            spec:
              replicas: 7
              selector: {matchLabels: {app: shop}}
              template:
                metadata: {labels: {app: shop}}
                spec:
                  containers:
                    - {name: web, image: "nginx:1.27", resources: {requests: {cpu: 600m, memory: 768Mi},
                       limits: {cpu: 2000m, memory: 2Gi}}}
        - step: 1
      checks:
        - {that: so many have a node, objects: pod, where: {NODE: worker-*}, count: *placed}

  - ask: Three bare Pods are applied, and left for a while. What is the state of each?
    match:
      It requests 3Gi of memory: Phase Pending, with no node
      Its image's tag is mistyped: Phase Pending, on a node
      It is limited to 64Mi, and keeps needing 100Mi: Phase Running, on a node
    others:
      - Phase Failed, on a node
    points: 3
    explanation: |
      The first fits nowhere. The second is bound, but no container has ever started. The third
      keeps being killed, yet a Pod whose container will be restarted counts as Running.
    case:
      setup:
        - apply:
            apiVersion: v1
            kind: Pod
            metadata: {name: large, labels: {app: large}}
            spec:
              containers:
                - {name: web, image: "nginx:1.27", resources: {requests: {memory: 3Gi}}}
        - apply:
            apiVersion: v1
            kind: Pod
            metadata: {name: mistyped, labels: {app: mistyped}}
            spec:
              containers:
                - {name: web, image: "nginx:1.2.7.x"}
        - apply:
            apiVersion: v1
            kind: Pod
            metadata: {name: tight, labels: {app: tight}}
            spec:
              containers:
                - {name: web, image: "nginx:1.27", resources: {limits: {memory: 64Mi}}}
        - load: {memory: 100Mi}
        - step: 4
      checks:
        - that: the first has no node
          objects: pod/large
          where: {status.phase: Pending, spec.nodeName: null}
        - that: the second has one
          objects: pod/mistyped
          where: {status.phase: Pending, NODE: worker-*}
        - that: the third is Running, though killed
          objects: pod/tight
          where: {status.phase: Running, STATUS: {not: Running}}

  - ask: |
      A Deployment has a Pod of 2000m on each node, with a grace period of 3 seconds. You delete
      one of the Pods. Put what follows in order.
    order:
      - A new Pod is created
      - The scheduler finds no node for the new Pod
      - The old Pod is removed
      - The new Pod is bound to a node
    points: 2
    explanation: |
      The ReplicaSet stops counting a Pod as soon as it is marked for deletion, but its node
      counts it until it has stopped. So the replacement comes at once, and has to wait.
    case:
      setup:
        - apply:
            apiVersion: v1
            kind: Pod
            metadata: {name: other, labels: {app: other}}
            spec:
              nodeName: worker-02
              containers:
                - {name: web, image: "nginx:1.27", resources: {requests: {cpu: 2000m}}}
        - apply:
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: shop}
            spec:
              replicas: 1
              selector: {matchLabels: {app: shop}}
              template:
                metadata: {labels: {app: shop}}
                spec:
                  terminationGracePeriodSeconds: 3
                  containers:
                    - {name: web, image: "nginx:1.27", resources: {requests: {cpu: 2000m}}}
        - step: 2
        - delete: pod/shop-*
        - step: 5
      checks:
        - that: they come in this order
          writes: pod/shop-*
          where: {subresource: binding}
          after:
            writes: pod/shop-*
            where: {removed: true}
            after:
              writes: pod/shop-*
              where: {to.status.conditions.reason: Unschedulable}
              after:
                writes: pod/shop-*
                where: {verb: create}
                after: {writes: pod/shop-*, where: {verb: delete, user: true}}
