version: 1
name: autoscaler
title: Fifty percent of what?
part: Other controllers
intro: |
  A HorizontalPodAutoscaler sets a Deployment's `replicas`. This one keeps `shop` between 1 and 10
  Pods, and aims at a CPU use of 50%.

  Traffic is arriving, and answering it takes about 280m of CPU, however many Pods share it. `shop`
  has one Pod, with no requests and no limits. Its node has 2000m.

files:
  shop.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: shop
    spec:
      selector:
        matchLabels: {app: shop}
      template:
        metadata:
          labels: {app: shop}
        spec:
          containers:
            - name: web
              image: nginx:1.27

setup: &setup
  - apply: shop.yaml
  - apply:
      apiVersion: v1
      kind: Service
      metadata: {name: shop}
      spec: {selector: {app: shop}, ports: [{port: 80}]}
  - apply:
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: shop}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
        minReplicas: 1
        maxReplicas: 10
        metrics:
          - type: Resource
            resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}
  - step: 4
  - {traffic: "http://shop", rate: 55}
  - step: 6

questions:
  - ask: What does the autoscaler measure for that Pod?
    choose:
      - Nothing, so it would not scale under any load
      - 14%, which is the Pod's share of its node
      - 28%, which is the Pod's share of one CPU
      - 100%, because the Pod has reserved nothing
    explanation: The percentage is of the Pod's request. With no request, there is no percentage.
  - ask: |
      You give the container a CPU request of 100m, and a limit of 1000m. About how many replicas
      does the autoscaler settle on?
    choose: [6, 1, 3, 10]
    explanation: Each Pod should use half of 100m. 280m / 50m is 5.6, which is rounded up.
    case:
      setup: *setup
      checks:
        - that: it settles on 6
          try:
            - &request
              patch: deployment/shop
              with:
                spec:
                  template:
                    spec:
                      containers: [{name: web, resources: {requests: {cpu: 100m}, limits: {cpu: 1000m}}}]
            - step: 70
          then:
            - {that: six replicas, objects: deployment/shop, where: {spec.replicas: 6}}

tasks:
  - do: |
      See why the autoscaler does nothing. Then give the container a request of 100m and a limit of
      1000m of CPU, and step until the number of Pods has settled. Leave the autoscaler as it is.

          miniplane get hpa
          miniplane describe hpa shop
    checks:
      - that: the autoscaler was not changed
        writes: hpa/shop
        where: {user: true}
        count: 0
      - that: the container requests 100m of CPU
        objects: deployment/shop
        where: {spec.template.spec.containers.resources.requests.cpu: 100m}
      - that: the autoscaler has scaled shop up to 6 or more
        writes: deployment/shop
        where: &scaled-up {user: false, to.spec.replicas: {atLeast: 6}}
    hints:
      - It looks every 5 seconds, and may at most double the Pods each time, or go to 4.
      - |
        Add `resources` in `shop.yaml`, or use this patch.

            miniplane patch deployment/shop -p '{"spec":{"template":{"spec":{"containers":[{"name":"web","resources":{"requests":{"cpu":"100m"},"limits":{"cpu":"1000m"}}}]}}}}'
            miniplane step 30
            miniplane why hpa/shop
  - do: |
      Stop the traffic, and let the autoscaler go back to one Pod. Count the steps that this takes.

          miniplane traffic --stop
          miniplane step 10
          miniplane why hpa/shop
    checks:
      - that: the autoscaler has scaled shop down to 1
        writes: deployment/shop
        where: {user: false, to.spec.replicas: 1}
        after: {writes: deployment/shop, where: *scaled-up}
    hints:
      - |
        It keeps the highest number that it has wanted in the last 30 seconds.

            miniplane step 35

explanation: |
  Utilization is use divided by the request. The limit and the node's size play no part, so it can
  be far above 100%. A request that is too large keeps the autoscaler from scaling up, and one that
  is missing switches it off.

  It scales up quickly and down slowly, so that a short quiet spell does not remove Pods that are
  needed again at once. The wait is 30 seconds here, and 5 minutes on a real cluster.
evidence:
  - that: each change of the replicas
    writes: deployment/shop
    where: {to.spec.replicas: "*"}
    show: [to.spec.replicas, why]

solution:
  - *request
  - step: 30
  - &quiet {traffic: "http://shop", rate: 0}
  - step: 45
wrong:
  only a limit:
    - patch: deployment/shop
      with: {spec: {template: {spec: {containers: [{name: web, resources: {limits: {cpu: 1000m}}}]}}}}
      why: The request then equals the limit, and 28% is below the target.
    - step: 20
  scaling up by hand:
    - *quiet
    - *request
    - {patch: deployment/shop, with: {spec: {replicas: 6}}}
    - step: 45
  a higher minimum: [*request, {patch: hpa/shop, with: {spec: {minReplicas: 6}}}, {step: 10}]
  scaling down by hand:
    - *request
    - step: 30
    - *quiet
    - {patch: deployment/shop, with: {spec: {replicas: 1}}}
    - step: 2
