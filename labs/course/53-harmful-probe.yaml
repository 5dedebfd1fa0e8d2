version: 1
name: harmful-probe
title: A liveness probe that makes things worse
part: Inside a container
intro: |
  The kubelet runs a container's liveness probe again and again. When it has failed a few times in
  a row, the kubelet restarts that container.

  `shop` has two Pods, which serve its pages without the database `db`. Only ordering needs `db`.
  Someone wanted a thorough probe, so it fetches the front page and also connects to `db`.

files:
  shop.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: shop
    spec:
      replicas: 2
      selector:
        matchLabels: {app: shop}
      template:
        metadata:
          labels: {app: shop}
        spec:
          containers:
            - name: web
              image: nginx:1.27-alpine
              livenessProbe:
                exec:
                  command: [sh, -c, "wget -qO- http://127.0.0.1/ && nc -z db 6379"]
                periodSeconds: 2
                failureThreshold: 2

setup:
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: db}
      spec:
        replicas: 1
        selector: {matchLabels: {app: db}}
        template:
          metadata: {labels: {app: db}}
          spec:
            containers:
              - {name: redis, image: "redis:7"}
  - apply:
      apiVersion: v1
      kind: Service
      metadata: {name: db}
      spec: {selector: {app: db}, ports: [{port: 6379}]}
  - apply:
      apiVersion: v1
      kind: Service
      metadata: {name: shop}
      spec: {selector: {app: shop}, ports: [{port: 80}]}
  - step: 4
  - apply: shop.yaml
  - step: 5

questions:
  - ask: "`db` is down for a few minutes. What happens to the pages of `shop`, which do not need it?"
    choose:
      - They fail, because both Pods keep restarting
      - They are served, because Kubernetes restarts one Pod at a time
      - They are served, because a failed liveness probe only makes an Event
      - They fail, because both Pods are deleted and replaced
    explanation: Each kubelet acts alone, and nothing limits how many containers restart together.
  - ask: Suppose that the same check is a readiness probe instead. What happens while `db` is down?
    choose:
      - Nothing restarts, and every page fails
      - Nothing restarts, and the pages are served
      - Containers restart, and every page fails
    explanation: Both Pods leave the Service together, so it has nowhere to send a request.

tasks:
  - do: |
      Take `db` down, and watch `shop`. Then bring `db` back.

          miniplane traffic http://shop
          miniplane scale deployment/db --replicas 0
          miniplane step 20
          miniplane get pods
          miniplane traffic
          miniplane scale deployment/db --replicas 1
          miniplane step 12
    checks:
      - that: a container of shop was restarted
        writes: pod/shop-*
        where: {to.status.containerStatuses.restartCount: {atLeast: 1}}
      - that: db is back
        objects: pod/db-*
        where: {READY: 1/1}
    hints:
      - Leave `db` down until RESTARTS rises for the Pods of `shop`.
  - do: |
      Change `shop.yaml` so that the pages are served while `db` is down. A container that has lost
      its own front page must still be restarted, within 35 seconds. You can break one like this:
      `miniplane exec deployment/shop -- rm /usr/share/nginx/html/index.html`.
    checks:
      - that: shop has two Ready Pods
        objects: pod/shop-*
        where: {READY: 1/1}
        count: {atLeast: 2}
        show: [STATUS]
      - that: the pages are served while db is down
        try:
          - step: 10
          - &down {patch: deployment/db, with: {spec: {replicas: 0}}}
          - {traffic: "http://shop", rate: 2}
          - step: 45
        then:
          - that: no container of shop is restarted
            writes: pod/shop-*
            where: &restarted {to.status.containerStatuses.restartCount: {atLeast: 1}}
            count: 0
          - {that: no request fails, requests: shop, where: {port: 80, path: /, ok: false}, count: 0}
      - that: a container that has lost its front page is restarted
        try:
          - step: 10
          - {exec: pod/shop-*, command: rm -f /usr/share/nginx/html/index.html}
          - step: 40
        then:
          - {that: a restart, writes: pod/shop-*, where: *restarted}
    hints:
      - A liveness probe should fail only for a fault that a restart of this container can cure.
      - Keep the half that fetches the page, and remove the half about `db`.
      - |
        Edit `shop.yaml`, or use this patch.

            miniplane patch deployment/shop -p '{"spec":{"template":{"spec":{"containers":[{"name":"web","livenessProbe":{"exec":null,"httpGet":{"path":"/","port":80}}}]}}}}'
            miniplane step 10

explanation: |
  Restarting `shop` cannot repair `db`. The probe turned a fault in one feature into a fault in all
  of them, on every replica at once. And the restart back-off can keep `shop` down after `db` is back.

  Let a liveness probe ask only whether this container is stuck. Take the same care with a readiness
  probe: if it checks something that all replicas share, they all leave the Service together.
evidence:
  - that: the restarts of shop
    writes: pod/shop-*
    where: {to.status.containerStatuses.restartCount: {atLeast: 1}}
    show: [to.status.containerStatuses.restartCount]

solution:
  - *down
  - step: 12
  - &up {patch: deployment/db, with: {spec: {replicas: 1}}}
  - patch: deployment/shop
    with:
      spec:
        template:
          spec:
            containers: [{name: web, livenessProbe: &own {exec: null, httpGet: {path: /, port: 80}}}]
  - step: 12
wrong:
  no probe:
    - *down
    - step: 12
    - *up
    - patch: deployment/shop
      with: {spec: {template: {spec: {containers: [{name: web, livenessProbe: null}]}}}}
      why: With no probe, a broken container is never restarted.
    - step: 12
  a more patient probe:
    - *down
    - step: 12
    - *up
    - patch: deployment/shop
      with: {spec: {template: {spec: {containers: [{name: web, livenessProbe: {failureThreshold: 100}}]}}}}
      why: The probe now overlooks a real fault for just as long.
    - step: 12
  db in a readiness probe:
    - *down
    - step: 12
    - *up
    - patch: deployment/shop
      with:
        spec:
          template:
            spec:
              containers:
                - name: web
                  livenessProbe: *own
                  readinessProbe: {exec: {command: [nc, -z, db, "6379"]}, periodSeconds: 2}
      why: Both Pods leave the Service while db is down.
    - step: 16
  only the port:
    - *down
    - step: 12
    - *up
    - patch: deployment/shop
      with:
        spec:
          template:
            spec: {containers: [{name: web, livenessProbe: {exec: null, tcpSocket: {port: 80}}}]}
      why: The port is open even when the page is lost.
    - step: 12
