version: 1
name: scheduling-checkpoint
title: "Checkpoint: scheduling"
part: Scheduling
intro: Three new cases, for 7 points. Each starts with two empty nodes of 2000m and 2Gi.

questions:
  - ask: |
      worker-01 holds a Pod of 1200m. Then come four Pods of 400m, placed by `least-allocated`.
      None requests memory, and a tie goes to worker-01. How many of the four go to worker-02?
    number: &spread 3
    points: 2
    explanation: |
      worker-02 is the emptier node until it too holds 1200m, which takes three. The fourth is a
      tie. The policy evens out what is reserved, not the number of Pods.
    case:
      setup:
        - apply:
            apiVersion: v1
            kind: Pod
            metadata: {name: resident, labels: {app: resident}}
            spec:
              nodeName: worker-01
              containers:
                - {name: web, image: "nginx:1.27", resources: {requests: {cpu: 1200m}}}
        - apply:
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: shop}
            spec:
              replicas: 4
              selector: {matchLabels: {app: shop}}
              template:
                metadata: {labels: {app: shop}}
                spec:
                  schedulerName: least-allocated
                  containers:
                    - {name: web, image: "nginx:1.27", resources: {requests: {cpu: 400m}}}
        - step: 1
      checks:
        - {that: so many go there, objects: pod/shop-*, where: {NODE: worker-02}, count: *spread}

  - ask: |
      worker-01 has the label `disk=ssd`, and a `NoSchedule` taint. worker-02 has neither. Where
      does first-fit put each of these Pods?
    match:
      It selects `disk=ssd`, and tolerates nothing: Nowhere
      It selects nothing, and tolerates the taint: &first worker-01
      It selects nothing, and tolerates nothing: &second worker-02
    points: 3
    explanation: |
      A node must pass every filter. The first Pod loses one node to the taint and the other to
      its selector. The second may go anywhere, and worker-01 comes first. The third is kept off
      worker-01.
    case:
      setup:
        - patch: node/worker-01
          with: {metadata: {labels: {disk: ssd}}, spec: {taints: [{key: db, effect: NoSchedule}]}}
        - apply:
            apiVersion: v1
            kind: Pod
            metadata: {name: selects, labels: {app: selects}}
            spec:
              nodeSelector: {disk: ssd}
              containers:
                - {name: web, image: "nginx:1.27"}
        - apply:
            apiVersion: v1
            kind: Pod
            metadata: {name: tolerates, labels: {app: tolerates}}
            spec:
              tolerations: [{key: db, operator: Exists}]
              containers:
                - {name: web, image: "nginx:1.27"}
        - apply:
            apiVersion: v1
            kind: Pod
            metadata: {name: plain, labels: {app: plain}}
            spec:
              containers:
                - {name: web, image: "nginx:1.27"}
        - step: 1
      checks:
        - {that: the first goes nowhere, objects: pod/selects, where: {spec.nodeName: null}}
        - {that: the second goes there, objects: pod/tolerates, where: {NODE: *first}}
        - {that: the third goes there, objects: pod/plain, where: {NODE: *second}}

  - ask: |
      A Pod with no requests runs on worker-01, and uses 1900m of its CPU. A new Pod requests
      2000m. What does first-fit do with it?
    choose:
      - It binds it to worker-01
      - It binds it to worker-02
      - It evicts the busy Pod, to make room
      - It leaves it Pending
    points: 2
    explanation: Nothing is reserved on worker-01, so to the scheduler it is empty, however busy.
    case:
      setup:
        - apply:
            apiVersion: v1
            kind: Pod
            metadata: {name: busy, labels: {app: busy}}
            spec:
              containers:
                - {name: web, image: "nginx:1.27"}
        - load: {cpu: 1900m}
        - step: 3
        - apply:
            apiVersion: v1
            kind: Pod
            metadata: {name: new, labels: {app: new}}
            spec:
              containers:
                - {name: web, image: "nginx:1.27", resources: {requests: {cpu: 2000m}}}
        - step: 1
      checks:
        - {that: one is busy, objects: podreport/busy, where: {containers.cpu: 1900}}
        - {that: both are on worker-01, objects: pod, where: {NODE: worker-01}, count: 2}
