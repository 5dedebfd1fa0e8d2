version: 1
name: no-endpoints
title: A Service with no endpoints
part: Requests
intro: |
  A Service gives some Pods one name and one address. It finds them by its `selector`. The addresses
  of those that are Ready are its endpoints.

  The Deployment `shop` has the labels `app=store` and `tier=front`, and the Service `shop` selects
  just these two. The template of its three Pods has the labels `app=store` and `role=web`. All
  three are Ready. A fourth Pod, `cache`, belongs to the same application and serves no pages.

files:
  service.yaml: |
    apiVersion: v1
    kind: Service
    metadata:
      name: shop
    spec:
      selector: {app: store, tier: front}
      ports:
        - port: 80
  shop.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: shop
      labels: {app: store, tier: front}
    spec:
      replicas: 3
      selector:
        matchLabels: {app: store, role: web}
      template:
        metadata:
          labels: {app: store, role: web}
        spec:
          containers:
            - name: web
              image: nginx:1.27

setup:
  - apply: shop.yaml
  - apply: service.yaml
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: cache, labels: {app: store, role: cache}}
      spec:
        containers:
          - {name: redis, image: "redis:7"}
  - step: 5

questions:
  - ask: How many endpoints does the Service have?
    number: 0
    explanation: A Service looks only at Pods, and a Pod must have every label in the selector.
  - ask: A Pod sends a request to a Service that has no endpoints. What does it get?
    choose:
      - Connection refused, at once
      - No such name, from DNS
      - A reply with the status 503
      - Nothing, until a Pod is Ready to answer
    explanation: The name and the address exist. It is the node that refuses the connection.

tasks:
  - do: |
      Send a request, and see at which hop it fails. Then ask why.

          miniplane request http://shop
          miniplane why service/shop
          miniplane get pods --show-labels
    checks:
      - that: a request to shop was refused
        requests: shop*
        where: {failure: refused}
    hints:
      - Send the request before you repair anything. If it is too late for that, rewind.
  - do: Make every request to `http://shop` succeed, also after its Pods have been replaced.
    checks:
      - that: the Service has endpoints
        objects: endpointslice/shop-*
        where: {endpoints.targetRef.name: shop-*}
      - that: every request succeeds after the Pods have been replaced
        try:
          - delete: pod/shop-*
          - step: 10
          - {traffic: "http://shop", rate: 20}
          - step: 2
        then:
          - that: no request fails
            requests: shop
            where: {port: 80, path: /, ok: false}
            after: {writes: traffic}
            count: 0
          - {that: the Pods of shop answer, requests: shop, where: {ok: true, pod: shop-*}}
    hints:
      - Compare the selector with the labels of the Pods, not with those of the Deployment.
      - "`app=store` alone selects too much. And a label that you put on a Pod goes with that Pod."
      - |
        Select `role=web` instead of `tier=front`. Edit `service.yaml`, or use this patch.

            miniplane patch service/shop -p '{"spec":{"selector":{"tier":null,"role":"web"}}}'
            miniplane step 2

explanation: |
  A Service knows nothing of Deployments, even of one with the same name. Its selector is compared
  with the labels of Pods, which come from the template. The Deployment's own labels are not copied.

  A selector that matches nothing is no error, because the Pods may come later. So when a Service
  does not answer, look at its endpoints first. If it has none, then no Pod matches or none is Ready.
evidence:
  - that: the endpoints now
    objects: endpointslice/shop-*
    show: [endpoints.targetRef.name]

solution:
  - &request {request: "http://shop"}
  - {patch: service/shop, with: {spec: {selector: {tier: null, role: web}}}}
  - step: 2
wrong:
  a label on each Pod:
    - *request
    - {patch: pod/shop-*, with: {metadata: {labels: {tier: front}}}}
    - step: 2
  a selector that includes the cache:
    - *request
    - {patch: service/shop, with: {spec: {selector: {tier: null}}}}
    - step: 2
  one more label in the selector:
    - *request
    - {patch: service/shop, with: {spec: {selector: {role: web}}}}
    - step: 2
  new Pods:
    - *request
    - delete: pod/shop-*
    - step: 6
