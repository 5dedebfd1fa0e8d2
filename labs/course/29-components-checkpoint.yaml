version: 1
name: components-checkpoint
title: "Checkpoint: who does what"
part: Who does what
intro: Three new cases, for 7 points. Each starts with two empty nodes, and every component running.

questions:
  - ask: You apply a Deployment. Put the writes that follow in order.
    order:
      - The Deployment controller creates a ReplicaSet
      - The ReplicaSet controller creates a Pod
      - The scheduler binds the Pod
      - A kubelet reports that the Pod is Running
    points: 2
    explanation: Each write is what the next component is watching for. None of them calls another.
    case:
      setup:
        - apply: &shop
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: shop}
            spec:
              replicas: 1
              selector: {matchLabels: {app: shop}}
              template:
                metadata: {labels: {app: shop}}
                spec:
                  containers:
                    - {name: web, image: "nginx:1.27", resources: {limits: {memory: 64Mi}}}
        - step: 2
      checks:
        - that: they come in this order
          writes: pod
          where: {actor: kubelet/*, to.status.phase: Running}
          after:
            writes: pod
            where: {actor: scheduler, subresource: binding}
            after:
              writes: pod
              where: {loop: replicaset-controller, verb: create}
              after: {writes: replicaset, where: {loop: deployment-controller, verb: create}}

  - ask: |
      A Deployment's Pod is running. Then both the controllers and the scheduler are stopped.
      What comes of each of these?
    match:
      Its container is OOM-killed once: The container is started
      You apply a bare Pod with `nodeName` filled in: The container is started
      You apply a bare Pod without `nodeName`: Nothing is started
    others:
      - The API server refuses it
    points: 3
    explanation: |
      A kubelet needs nobody but the API server. It starts, and restarts, whatever has its node's
      name on it. Only the third Pod needs a scheduler to get one.
    case:
      setup:
        - apply: *shop
        - step: 2
        - stop: controllers
        - stop: scheduler
        - load: {memory: 100Mi, selector: app=shop}
        - apply:
            apiVersion: v1
            kind: Pod
            metadata: {name: pinned, labels: {app: pinned}}
            spec:
              nodeName: worker-02
              containers:
                - {name: web, image: "nginx:1.27"}
        - apply:
            apiVersion: v1
            kind: Pod
            metadata: {name: unpinned, labels: {app: unpinned}}
            spec:
              containers:
                - {name: web, image: "nginx:1.27"}
        - step: 1
        - load: {memory: 32Mi, selector: app=shop}
        - step: 3
      checks:
        - that: the first is restarted
          objects: pod/shop-*
          where: {STATUS: Running, status.containerStatuses.restartCount: 1}
        - {that: the second runs, objects: pod/pinned, where: {STATUS: Running}}
        - {that: the third does not, objects: pod/unpinned, where: {STATUS: Pending}}

  - ask: |
      A Deployment has 3 Pods. While the controllers are stopped, you scale it to 9, change the
      labels of all three Pods so that they no longer match, and scale it to 2. You start the
      controllers. How many Pods are there once all is quiet?
    number: &left 5
    points: 2
    explanation: |
      The controller finds 2 wanted and none that match, and creates 2. The three that it
      releases run on, with no owner. It never learns of the 9.
    case:
      setup:
        - apply:
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: shop}
            spec:
              replicas: 3
              selector: {matchLabels: {app: shop}}
              template:
                metadata: {labels: {app: shop}}
                spec:
                  containers:
                    - {name: web, image: "nginx:1.27"}
        - step: 1
        - stop: controllers
        - {patch: deployment/shop, with: {spec: {replicas: 9}}}
        - {patch: pod, with: {metadata: {labels: {app: other}}}}
        - {patch: deployment/shop, with: {spec: {replicas: 2}}}
        - start: controllers
        - step: 3
      checks:
        - {that: so many run, objects: pod, where: {STATUS: Running}, count: *left}
        - {that: and no others, objects: pod, count: *left}
