version: 1
name: mystery
title: The shop is down
part: Failures
intro: |
  The Deployment `shop` should have two Ready Pods, and has none. More than one thing is wrong,
  and nobody will tell you what.

  Follow the path that a Pod takes. At each stage, ask who should have acted, and what they say.

setup:
  - stop: controllers
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: shop}, data: {currency: EUR}}
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: shop}
      spec:
        replicas: 2
        strategy: {type: Recreate}
        selector: {matchLabels: {app: shop}}
        template:
          metadata: {labels: {app: shop}}
          spec:
            schedulerName: default-schedular
            containers:
              - name: web
                image: nginx:1.27
                env:
                  - name: CURRENCY
                    valueFrom: {configMapKeyRef: {name: shop, key: currency}}
                  - name: DATABASE
                    valueFrom: {configMapKeyRef: {name: shop, key: database}}
  - step: 1

questions:
  - ask: Before you look, make a plan. For each symptom, whose work would you look into first?
    match:
      A Deployment has no Pods: The controllers'
      A Pod has no node: The scheduler's
      A Pod has a node, and does not start: The kubelet's
    others: [The API server's]
    points: 3
    explanation: How far a Pod got tells you whose turn it was.

tasks:
  - do: Get `shop` to have Pods.
    checks:
      - that: shop has two Pods, which a ReplicaSet owns
        objects: pod/shop-*
        where: {metadata.ownerReferences.kind: ReplicaSet}
        count: {atLeast: 2}
    hints:
      - There is not even a ReplicaSet. Who makes those?
      - |
        See whether everyone is at work.

            miniplane components
      - |
        The controllers are stopped.

            miniplane start controllers
            miniplane step
  - do: Get its Pods placed, in a way that will work for the next Pod too.
    checks:
      - that: the scheduler bound two Pods of shop
        writes: pod/shop-*
        where: {actor: scheduler, subresource: binding}
        count: {atLeast: 2}
    hints:
      - A scheduler that finds no node says so in an event. These Pods have none. Did it even try?
      - |
        A scheduler takes only the Pods that name it. Read closely.

            miniplane get deployment shop -o yaml
      - |
        `schedulerName` is misspelt.

            miniplane patch deployment/shop -p '{"spec":{"template":{"spec":{"schedulerName":"default-scheduler"}}}}'
            miniplane step 3
  - do: Get them Ready, with all the settings that they ask for.
    checks:
      - that: the container still gets each of its settings
        objects: deployment/shop
        where:
          spec.template.spec.containers.env.name: DATABASE
          spec.template.spec.containers.env.valueFrom.configMapKeyRef.optional: {not: true}
      - that: two Pods of shop are Ready
        objects: pod/shop-*
        where: {READY: 1/1}
        count: 2
        show: [STATUS]
    hints:
      - |
        Now it is a kubelet's turn, and it does say what is wrong.

            miniplane describe pod -l app=shop
      - |
        The ConfigMap lacks a key. Any value will do.

            miniplane patch configmap/shop -p '{"data":{"database":"db.example"}}'
            miniplane step 3

explanation: |
  There were three faults, each hidden behind the one before: stopped controllers, a misspelt
  `schedulerName`, and a key missing from a ConfigMap. The API server had accepted all of it,
  because each object was valid by itself.

  Only the last fault produced an error. The first two showed as silence, and silence means that
  the component whose turn it is has not looked.
evidence:
  - that: your repair of the Deployment
    writes: deployment/shop
    where: {user: true}
    show: [from.spec.template.spec.schedulerName, to.spec.template.spec.schedulerName]
  - that: the Pods now
    objects: pod/shop-*
    show: [STATUS, NODE]

solution:
  - start: controllers
  - {patch: deployment/shop, with: {spec: {template: {spec: {schedulerName: default-scheduler}}}}}
  - &setting {patch: configmap/shop, with: {data: {database: db.example}}}
  - step: 3
wrong:
  - start: controllers
  - step: 1
  - {bind: pod/shop-*, to: worker-01, why: The next Pod will be stuck again.}
  - *setting
  - step: 3
