version: 1
name: failures-checkpoint
title: "Checkpoint: failures"
part: Failures
intro: Three new cases, for 7 points. Each starts with two empty nodes, with room for every Pod.

questions:
  - ask: |
      A Deployment has 5 Ready Pods, `maxSurge: 2` and `maxUnavailable: 1`. You roll out an image
      that does not exist. How many Pods with the new image are there when it stalls?
    number: &stuck 3
    points: 2
    explanation: There may be 7 Pods in all, and 4 old ones must stay. That leaves room for 3.
    case:
      setup:
        - apply:
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: shop}
            spec:
              replicas: 5
              strategy: {rollingUpdate: {maxSurge: 2, maxUnavailable: 1}}
              selector: {matchLabels: {app: shop}}
              template:
                metadata: {labels: {app: shop}}
                spec:
                  containers:
                    - {name: web, image: "nginx:1.27"}
        - step: 3
        - &break
          patch: deployment/shop
          with: {spec: {template: {spec: {containers: [{name: web, image: "nginx:missing"}]}}}}
        - step: 4
      checks:
        - that: so many are stuck
          objects: pod
          where: {spec.containers.image: "nginx:missing"}
          count: *stuck

  - ask: |
      A Deployment has 3 Ready Pods, and the strategy `Recreate`. You roll out the same missing
      image. How many Pods are Ready a minute later?
    number: &ready 0
    points: 2
    explanation: Recreate removes every old Pod before it tries the first new one.
    case:
      setup:
        - apply:
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: shop}
            spec:
              replicas: 3
              strategy: {type: Recreate}
              selector: {matchLabels: {app: shop}}
              template:
                metadata: {labels: {app: shop}}
                spec:
                  containers:
                    - {name: web, image: "nginx:1.27"}
        - step: 3
        - *break
        - step: 6
      checks:
        - {that: so many are Ready, objects: pod, where: {READY: 1/1}, count: *ready}
        - {that: three are stuck, objects: pod, where: {STATUS: "*ImagePull*"}, count: 3}

  - ask: |
      Three Pods are on a node that goes silent for good. The first two tolerate that for only a
      second. What becomes of each?
    match:
      A Deployment's Pod: It is evicted, and another is started elsewhere
      A bare Pod: It is evicted, and nothing replaces it
      A Deployment's Pod that tolerates every taint, with no time limit: It is not evicted
    others:
      - It is bound to the other node
    points: 3
    explanation: |
      Eviction is only deletion, and replacing is the ReplicaSet's doing. A Pod that tolerates
      the taint for ever is never deleted, so it is still counted, and never replaced.
    case:
      setup:
        - apply:
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: owned}
            spec:
              replicas: 1
              selector: {matchLabels: {app: owned}}
              template:
                metadata: {labels: {app: owned}}
                spec:
                  tolerations: &briefly
                    - key: node.kubernetes.io/unreachable
                      operator: Exists
                      effect: NoExecute
                      tolerationSeconds: 1
                  containers:
                    - {name: web, image: "nginx:1.27"}
        - apply:
            apiVersion: v1
            kind: Pod
            metadata: {name: bare, labels: {app: bare}}
            spec:
              tolerations: *briefly
              containers:
                - {name: web, image: "nginx:1.27"}
        - apply:
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: patient}
            spec:
              replicas: 1
              selector: {matchLabels: {app: patient}}
              template:
                metadata: {labels: {app: patient}}
                spec:
                  tolerations: [{operator: Exists}]
                  containers:
                    - {name: web, image: "nginx:1.27"}
        - step: 2
        - stop: kubelet/worker-01
        - step: 15
      checks:
        - {that: the first is evicted, objects: pod/owned-*, where: {STATUS: Terminating}}
        - {that: and replaced, objects: pod/owned-*, where: {NODE: worker-02}}
        - {that: the second is evicted, objects: pod/bare, where: {STATUS: Terminating}}
        - {that: the third stays, objects: pod/patient-*, where: {STATUS: Running}}
        - {that: there is one new Pod in all, objects: pod, count: 4}
