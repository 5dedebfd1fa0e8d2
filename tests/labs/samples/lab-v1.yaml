version: 1
name: cordon
title: Close a node to new Pods
intro: The Pod `old` runs on worker-01. A cordon marks a node as unschedulable.

files:
  new.yaml: |
    apiVersion: v1
    kind: Pod
    metadata: {name: new}
    spec: {containers: [{name: web, image: "nginx:1.27"}]}

setup:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: old}
      spec: {containers: [{name: web, image: "nginx:1.27"}]}
  - step: 3

questions:
  - ask: You cordon worker-01. What happens to `old`?
    choose: [It keeps running, It is evicted]    # the right one first

tasks:
  - do: Cordon worker-01, apply `new.yaml`, and take a step.
    checks:
      - that: worker-01 is cordoned
        objects: node/worker-01
        where: {spec.unschedulable: true}
      - that: the scheduler put new on worker-02
        writes: pod/new
        where: {actor: scheduler, to.spec.nodeName: worker-02}
    hints:
      - A cordon is one field in the Node's spec.
      - Use `kubectl cordon worker-01`.

explanation: A cordon is a filter for new Pods. It does nothing to those that are there.
evidence:
  - {that: old still runs, objects: pod/old, where: {STATUS: Running}, show: [STATUS, NODE]}

solution:
  - &cordon {patch: node/worker-01, with: {spec: {unschedulable: true}}}
  - apply: new.yaml
  - step: 1
wrong:    # the cordon comes too late
  - apply: new.yaml
  - step: 1
  - *cordon
