version: 1
name: controllers-checkpoint
title: "Checkpoint: other controllers"
part: Other controllers
intro: Five new cases, for 11 points. Each attempt draws its own.

questions:
  - topic: what stays
    ask: |
      A Job has `restartPolicy: Never` and `backoffLimit: 4`. Its program always fails. How many Pods
      does it leave?
    number: &pods 5
    points: 2
    explanation: The first try, and four retries. Each is a Pod, and failed Pods are kept.
    case:
      setup:
        - apply:
            apiVersion: batch/v1
            kind: Job
            metadata: {name: fails}
            spec:
              backoffLimit: 4
              template:
                spec:
                  restartPolicy: Never
                  containers: [{name: app, image: "busybox:1.37", command: ["false"]}]
        - step: 45
      checks:
        - {that: it has failed, objects: job/fails, where: {STATUS: Failed}}
        - {that: so many Pods stay, objects: pod, count: *pods}
  - topic: what stays
    ask: |
      A StatefulSet has two `volumeClaimTemplates`. You run it with 4 replicas, scale it to 1, and
      then to 2. How many claims are there?
    number: 8
    points: 2
    explanation: Each of the four Pods got two, and none was deleted. The second Pod found its old ones.
  - topic: what stays
    ask: |
      A Job has `restartPolicy: OnFailure` and `backoffLimit: 6`. Its program fails twice, and then
      succeeds. How many Pods does it leave?
    number: 1
    points: 2
    explanation: The kubelet restarts the container inside the same Pod.

  - topic: autoscaling
    ask: |
      Four Pods each request 200m of CPU, have a limit of 500m, and use 300m. Their autoscaler aims
      at 60%, and allows up to 20. How many replicas does it want?
    number: 10
    points: 2
    explanation: They use 150% of their request, and 4 * 150 / 60 is 10. The limit plays no part.
  - topic: autoscaling
    ask: |
      Six Pods each request 500m of CPU, have a limit of 1000m, and use 200m. Their autoscaler aims
      at 80%, and allows as few as 1. How many replicas does it want?
    number: 3
    points: 2
    explanation: They use 40% of their request, and 6 * 40 / 80 is 3. The limit plays no part.
  - topic: autoscaling
    ask: |
      Five Pods each request 100m of CPU, have a limit of 400m, and use 70m. Their autoscaler aims
      at 50%, and allows up to 20. How many replicas does it want?
    number: 7
    points: 2
    explanation: They use 70% of their request, and 5 * 70 / 50 is 7. The limit plays no part.

  - topic: budgets
    ask: |
      A Deployment has 7 replicas, and two of its Pods are Pending. The rest are Ready. Its budget
      has `minAvailable: 4`. How many of the Ready Pods may be evicted now?
    number: 1
    points: 2
    explanation: The budget counts Ready Pods. There are five, and it needs four.
  - topic: budgets
    ask: |
      A Deployment has 6 replicas, and two of its Pods are Pending. The rest are Ready. Its budget
      has `maxUnavailable: 2`. How many of the Ready Pods may be evicted now?
    number: 0
    points: 2
    explanation: The two Pending Pods have used the budget up, though no eviction caused that.
  - topic: budgets
    ask: |
      A Deployment has 9 replicas, and one of its Pods is Running but not Ready. The rest are
      Ready. Its budget has `minAvailable: 50%`. How many of the Ready Pods may be evicted now?
    number: 3
    points: 2
    explanation: Half of nine is rounded up to five, and eight are Ready.

  - topic: quotas
    ask: |
      An empty namespace has a quota of 1Gi for `requests.memory`. You create a Deployment of 6
      replicas, each of which requests 300Mi. How many Pods exist, in any state?
    number: &fit 3
    points: 2
    explanation: A fourth would make 1200Mi. It is refused, so it is not even Pending.
    case:
      setup:
        - &quota
          apply:
            apiVersion: v1
            kind: ResourceQuota
            metadata: {name: team}
            spec: {hard: {requests.memory: 1Gi}}
        - apply:
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: shop}
            spec:
              replicas: 6
              selector: {matchLabels: {app: shop}}
              template:
                metadata: {labels: {app: shop}}
                spec:
                  containers: [{name: web, image: "nginx:1.27", resources: {requests: {memory: 300Mi}}}]
        - step: 3
      checks:
        - {that: so many exist, objects: pod, count: *fit}
  - topic: quotas
    ask: |
      Six Pods run, and each requests 300Mi. You then give their namespace a quota of 1Gi for
      `requests.memory`, and delete two of them. Their Deployment still wants 6. How many Pods are
      there a minute later?
    number: &left 4
    points: 2
    explanation: A quota removes nothing. But four Pods are over it already, so no new one is allowed.
    case:
      setup:
        - apply:
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: shop}
            spec:
              replicas: 6
              selector: {matchLabels: {app: shop}}
              template:
                metadata: {labels: {app: shop}}
                spec:
                  containers: [{name: web, image: "nginx:1.27", resources: {requests: {memory: 300Mi}}}]
        - step: 3
        - *quota
        - &one {delete: pod, where: {STATUS: Running}, first: true}
        - *one
        - step: 12
      checks:
        - {that: so many are left, objects: pod, count: *left}
  - topic: quotas
    ask: |
      An empty namespace has a quota of 2000m for `requests.cpu`, and no LimitRange. You create a
      Deployment of 5 replicas, with no requests and no limits. How many Pods exist, in any state?
    number: 0
    points: 2
    explanation: With a quota on CPU requests, a Pod that sets none is refused.

  - topic: roles
    ask: Which right does each of these need?
    match:
      "`kubectl get pods`": "`list` on `pods`"
      "`kubectl get pod web`": "`get` on `pods`"
      Reading the log of a Pod: "`get` on `pods/log`"
    others: ["`watch` on `pods`", "`list` on `pods/log`"]
    points: 3
    explanation: One object is `get`, and a collection is `list`. A log is a resource of its own.
  - topic: roles
    ask: An account has only the one right that is named. Which values of Secrets can it read?
    match:
      "`list` on `secrets`": Those of every Secret
      "`get` on `secrets`, with `resourceNames: [mail]`": Those of one Secret
      "`list` on `pods`": None
    others: [Those of the Secrets that Pods use]
    points: 3
    explanation: A list holds whole objects. A Pod holds only the names of the Secrets that it uses.
