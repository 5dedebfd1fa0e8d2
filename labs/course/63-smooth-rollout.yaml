version: 1
name: smooth-rollout
title: A rollout that drops no request
part: Requests
intro: |
  `shop` has three Pods behind a Service. Its rolling update has `maxUnavailable: 0`, so an old Pod
  is deleted only after a new one has become Ready.

  Its server needs 5 seconds to start, and stops at once when it is told to. It has no probes.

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
              command: [sh, -c, "sleep 5; exec nginx -g 'daemon off;'"]

setup: &setup
  - apply: shop.yaml
  - apply:
      apiVersion: v1
      kind: Service
      metadata: {name: shop}
      spec: {selector: {app: shop}, ports: [{port: 80}]}
  - step: 9

questions:
  - ask: You roll out a new image while requests arrive. Which of them fail?
    choose:
      - Some that go to new Pods, and some that go to old ones
      - Some that go to new Pods, and none that go to old ones
      - Some that go to old Pods, and none that go to new ones
      - There are none, because three Pods are Ready all the time
    explanation: A new Pod is Ready before it listens. An old one stops before every node knows.
    case:
      setup: *setup
      checks:
        - that: the rollout drops requests
          try:
            - &traffic {traffic: "http://shop"}
            - &update
              patch: deployment/shop
              with: {spec: {template: {spec: {containers: [{name: web, image: "nginx:1.28"}]}}}}
            - step: 15
          then:
            - {that: some fail, requests: shop, where: {ok: false}}
  - ask: A Pod is deleted. Which comes first, its signal to stop or its removal from the Service?
    choose:
      - Both begin at once, and neither waits for the other
      - It is removed on every node, and then it gets the signal
      - It gets the signal, and is removed when it has exited
    explanation: The kubelet and the EndpointSlice controller each see the deletion, and act alone.

tasks:
  - do: |
      Start some traffic, roll out a new image, and read what failed in each second.

          miniplane traffic http://shop
          miniplane set image deployment/shop web=nginx:1.28
          miniplane step 20
          miniplane traffic
    checks:
      - that: requests failed after a rollout began
        requests: shop*
        where: {ok: false}
        after: {writes: replicaset/shop-*, where: {verb: create}}
    hints:
      - The traffic must run while the Pods are replaced.
  - do: |
      Change `shop.yaml` so that the next rollout drops no request, and takes less than a minute.
      Leave the command as it is. The rollout that brings in your change may still drop some, because
      the old Pods do not have that change.
    checks:
      - that: the server still takes 5 seconds to start
        objects: deployment/shop
        where: {spec.template.spec.containers.command: "sleep 5; exec nginx -g 'daemon off;'"}
      - that: your change has been rolled out, and three Pods are Ready
        objects: deployment/shop
        where:
          status.readyReplicas: {atLeast: 3}
          status.conditions.Progressing.reason: NewReplicaSetAvailable
      - that: the next rollout drops no request
        try:
          - step: 8
          - *traffic
          - {patch: deployment/shop, with: {spec: {template: {metadata: {labels: {trial: next}}}}}}
          - step: 65
        then:
          - that: no request fails
            requests: shop
            where: {port: 80, path: /, ok: false}
            after: {writes: deployment/shop, where: {user: true}}
            count: 0
          - that: three new Pods are Ready
            objects: pod/shop-*
            where: {metadata.labels.trial: next, READY: 1/1}
            count: {atLeast: 3}
    hints:
      - There are two gaps, one at each end of a Pod's life. Close one, roll out again, and look.
      - |
        A `readinessProbe` keeps a new Pod out of the Service until it answers. A `preStop` hook that
        sleeps keeps an old Pod serving until every node has stopped sending to it.
      - |
        Edit `shop.yaml`, or use this patch.

            miniplane patch deployment/shop -p '{"spec":{"template":{"spec":{"containers":[{"name":"web","readinessProbe":{"httpGet":{"path":"/","port":80},"periodSeconds":1},"lifecycle":{"preStop":{"sleep":{"seconds":3}}}}]}}}}'
            miniplane step 30

explanation: |
  `maxUnavailable: 0` is a promise about Pods that are Ready. With no readiness probe, Ready only
  means that the container has started.

  The second gap is a race. News of a deletion must pass through the EndpointSlice to kube-proxy on
  each node, while the kubelet stops the container at once. Nothing puts the two in order, so the
  usual cure is to wait for a few seconds in `preStop`.
evidence:
  - that: the requests that failed
    requests: shop*
    where: {ok: false}
    show: [hop]

solution:
  - *traffic
  - *update
  - step: 6
  - patch: deployment/shop
    with:
      spec:
        template:
          spec:
            containers:
              - name: web
                readinessProbe: &probe {httpGet: {path: /, port: 80}, periodSeconds: 1}
                lifecycle: &wait {preStop: {sleep: {seconds: 3}}}
  - step: 30
wrong:
  only a probe:
    - *traffic
    - patch: deployment/shop
      with: {spec: {template: {spec: {containers: [{name: web, readinessProbe: *probe}]}}}}
    - step: 30
  only a preStop sleep:
    - *traffic
    - patch: deployment/shop
      with: {spec: {template: {spec: {containers: [{name: web, lifecycle: *wait}]}}}}
    - step: 20
  minReadySeconds in place of a probe:
    - *traffic
    - patch: deployment/shop
      with: {spec: {minReadySeconds: 6, template: {spec: {containers: [{name: web, lifecycle: *wait}]}}}}
      why: The rollout waits longer, but the Service does not.
    - step: 36
  a paused Deployment:
    - *traffic
    - *update
    - step: 20
    - {patch: deployment/shop, with: {spec: {paused: true}}}
