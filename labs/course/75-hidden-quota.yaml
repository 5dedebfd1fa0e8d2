version: 1
name: hidden-quota
title: A quota that hides its error
part: Other controllers
intro: |
  A ResourceQuota limits the totals of a namespace. Here all Pods together may request 1000m of CPU.
  The nodes have 4000m.

  `shop` has three replicas, and each requests 250m. You are about to ask for five.

files:
  shop.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: shop
    spec:
      replicas: 3
      strategy:
        rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
      selector:
        matchLabels: {app: shop}
      template:
        metadata:
          labels: {app: shop}
        spec:
          containers:
            - name: web
              image: nginx:1.27
              resources:
                requests: {cpu: 250m}

setup: &setup
  - apply:
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec: {hard: {requests.cpu: 1000m}}
  - apply: shop.yaml
  - step: 4

questions:
  - ask: You scale `shop` to 5. What do you see?
    choose:
      - The command succeeds, and there are four Pods
      - The command succeeds, and the fifth Pod is Pending
      - The command fails, and there are still three Pods
      - The command fails, and there are four Pods
    explanation: The quota refuses the fifth Pod, so it never exists. It has no view on Deployments.
  - ask: |
      Five Pods of 200m would fit, so you then lower the request in the template. The rollout has
      `maxSurge: 1` and `maxUnavailable: 0`. How many Pods of 200m are there a minute later?
    number: 0
    explanation: A new Pod must come before an old one may go, and the old ones fill the quota.
    case:
      setup: *setup
      checks:
        - that: the rollout cannot begin
          try:
            - &five {patch: deployment/shop, with: {spec: {replicas: 5}}}
            - step: 4
            - &smaller
              patch: deployment/shop
              with:
                spec: {template: {spec: {containers: [{name: web, resources: {requests: {cpu: 200m}}}]}}}
            - step: 60
          then:
            - that: there are only the four old Pods
              objects: pod
              where: {spec.containers.resources.requests.cpu: 250m}
              count: 4
            - {that: and no others, objects: pod, count: 4}

tasks:
  - do: |
      Scale to 5, and find the error. It is not on any Pod.

          miniplane scale deployment/shop --replicas 5
          miniplane step 4
          miniplane get deployments,pods
          miniplane describe replicaset
          miniplane describe quota
    checks:
      - that: the quota refused a Pod of shop
        calls: pod/shop-*
        where: {verb: create, code: 403, message: "*exceeded quota*"}
    hints:
      - Who creates the Pods? Read that object's conditions and Events.
  - do: |
      Get five Ready Pods that request 200m each. Leave the quota alone, and keep at least two Pods
      available all the time.
    checks:
      - that: the quota was not changed
        writes: resourcequota/team
        where: {user: true}
        count: 0
      - that: the Deployment was never deleted
        writes: deployment/shop
        where: {verb: delete}
        count: 0
      - that: there were never fewer than two available Pods
        writes: deployment/shop
        where: {from.status.availableReplicas: "*", to.status.availableReplicas: {not: {atLeast: 2}}}
        count: 0
        show: [from.status.availableReplicas, to.status.availableReplicas]
      - that: five Pods of 200m are Ready
        objects: pod/shop-*
        where: {metadata.namespace: default, READY: 1/1, spec.containers.resources.requests.cpu: 200m}
        count: 5
    hints:
      - Lower the request, and see where the rollout stops. An old Pod has to go first.
      - |
        One of the five is unavailable already, so `maxUnavailable: 1` is not enough. Allow 2. Or
        scale down to 3, roll out, and scale up again.
      - |
        Edit `shop.yaml`, or use this patch. A refused Pod is tried again after 8 seconds.

            miniplane patch deployment/shop -p '{"spec":{"strategy":{"rollingUpdate":{"maxUnavailable":2}},"template":{"spec":{"containers":[{"name":"web","resources":{"requests":{"cpu":"200m"}}}]}}}}'
            miniplane step 45

explanation: |
  An error goes to whoever made the call. You changed a Deployment, and that was allowed. It was the
  ReplicaSet controller that created the Pod and was refused, so the message is on the ReplicaSet.

  A Pending Pod exists and has no node. If Pods are missing altogether, look one level up. And leave
  room in a quota for the extra Pods of a rollout.
evidence:
  - that: who was refused
    calls: pod/shop-*
    where: {code: 403}
  - that: the quota now
    objects: resourcequota/team
    show: [REQUEST]

solution:
  - *five
  - step: 4
  - *smaller
  - {patch: deployment/shop, with: {spec: {strategy: {rollingUpdate: {maxUnavailable: 2}}}}}
  - step: 45
wrong:
  a larger quota:
    - *five
    - step: 4
    - {patch: resourcequota/team, with: {spec: {hard: {requests.cpu: 2}}}}
    - *smaller
    - step: 20
  only a smaller request: [*five, {step: 4}, *smaller, {step: 45}]
  one unavailable Pod:
    - *five
    - step: 4
    - *smaller
    - {patch: deployment/shop, with: {spec: {strategy: {rollingUpdate: {maxUnavailable: 1}}}}}
    - step: 45
  all Pods at once:
    - *five
    - step: 4
    - {patch: deployment/shop, with: {spec: {strategy: {type: Recreate, rollingUpdate: null}}}}
    - *smaller
    - step: 20
