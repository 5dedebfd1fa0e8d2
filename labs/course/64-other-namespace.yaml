version: 1
name: other-namespace
title: A name in another namespace
part: Requests
intro: |
  The Service `prices` and its Pod have moved to the namespace `billing`. Two clients have stayed
  in `default`, and both still ask for `http://prices` every two seconds. `shop` reads that address
  from a variable. `till` has it built in.

  There is no other Service of that name, and no NetworkPolicy.

files:
  shop.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: shop
    spec:
      replicas: 1
      selector:
        matchLabels: {app: shop}
      template:
        metadata:
          labels: {app: shop}
        spec:
          containers:
            - name: app
              image: busybox:1.37
              command: [sh, -c, 'while true; do wget -qO- -T 1 "$PRICES_URL"; sleep 2; done']
              env:
                - {name: PRICES_URL, value: "http://prices"}
  alias.yaml: |
    # A start for the second task.
    apiVersion: v1
    kind: Service
    metadata:
      name: prices
      namespace: default
    spec:
      selector: {app: prices}
      ports:
        - port: 80

setup: &setup
  - apply: {apiVersion: v1, kind: Namespace, metadata: {name: billing}}
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: prices, namespace: billing}
      spec: &prices
        selector: {matchLabels: {app: prices}}
        template:
          metadata: {labels: {app: prices}}
          spec:
            containers:
              - {name: web, image: "hashicorp/http-echo:1.0", args: ["-text=Tea costs 3"]}
  - apply:
      apiVersion: v1
      kind: Service
      metadata: {name: prices, namespace: billing}
      spec: {clusterIP: 10.96.0.40, selector: {app: prices}, ports: [{port: 80, targetPort: 5678}]}
  - apply: shop.yaml
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: till}
      spec:
        selector: {matchLabels: {app: till}}
        template:
          metadata: {labels: {app: till}}
          spec:
            containers:
              - name: app
                image: busybox:1.37
                command: [sh, -c, "while true; do wget -qO- -T 1 http://prices; sleep 2; done"]
  - step: 5

questions:
  - ask: A Pod in `default` sends a request to each of these. What does it get?
    match:
      "`http://prices`": No such name
      "`http://prices.billing`": An answer
      "`http://prices.svc.cluster.local`": No such name
    others: [A timeout, Forbidden]
    points: 3
    explanation: A name needs the namespace in it. Nothing else stands between two namespaces.
    case:
      setup: *setup
      checks:
        - that: each ends as the key says
          try:
            - request: http://prices
            - request: http://prices.billing
            - request: http://prices.svc.cluster.local
          then:
            - {that: the short name fails, requests: prices, where: {hop: DNS}}
            - {that: the second is answered, requests: prices.billing, where: {status: 200}}
            - {that: the third fails, requests: prices.svc.*, where: {hop: DNS}}
  - ask: You create a Service `prices` in `default`, which selects `app=prices`. What does it reach?
    choose:
      - Nothing, because it has no endpoints
      - The Pod in `billing`, which has that label
      - Nothing, because that name is already taken
    explanation: A selector sees only the Pods of its own namespace.

tasks:
  - do: |
      Read the log of `shop`, and see how it looks names up. Then set `PRICES_URL` to a name that
      works from `default`.

          miniplane logs deployment/shop
          miniplane exec deployment/shop -- cat /etc/resolv.conf
    checks:
      - that: shop asks for prices in billing, by name
        objects: deployment/shop
        where: {spec.template.spec.containers.env.PRICES_URL.value: "*prices.billing*"}
      - that: shop has been told a price
        objects: podreport/shop-*
        where: {containers.log.text: Tea costs 3}
    hints:
      - |
        A Service's full name is `NAME.NAMESPACE.svc.cluster.local`. The endings in the `search` line
        are tried for you, so you may leave them out.
      - |
        Edit `shop.yaml`, or use this patch.

            miniplane patch deployment/shop -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","env":[{"name":"PRICES_URL","value":"http://prices.billing"}]}]}}}}'
            miniplane step 6
  - do: |
      You cannot change `till`. Make the name `prices` in `default` lead to the Service in `billing`,
      even if that Service and its Pod get new addresses. `alias.yaml` is a start, but does not work.
    checks:
      - that: till was not changed
        writes: deployment/till
        where: {user: true}
        count: 0
      - that: default has a Service named prices
        objects: service/prices
        where: {metadata.namespace: default}
      - that: till reaches the Pod in billing, after it and its Service have got new addresses
        try:
          - {delete: service/prices, where: {metadata.namespace: billing}}
          - apply:
              apiVersion: v1
              kind: Service
              metadata: {name: prices, namespace: billing}
              spec: {clusterIP: 10.96.0.41, selector: {app: prices}, ports: [{port: 80, targetPort: 5678}]}
            why: It is in `billing` again, with another address.
          - patch: deployment/prices
            where: {metadata.namespace: billing}
            with: {spec: {template: {spec: {containers: [{name: web, args: ["-text=Tea costs 4"]}]}}}}
          - step: 10
          - {request: "http://prices", from: pod/till-*}
        then:
          - that: till gets the new price
            requests: prices
            where: {from: till-*, body: Tea costs 4*}
    hints:
      - You need another name for a name, and not a second set of endpoints.
      - |
        A Service with `type: ExternalName` is such an alias. Its `externalName` must be the full
        name, because no ending is added to it.
      - |
        Change `alias.yaml` to this, and apply it.

            echo '{"apiVersion":"v1","kind":"Service","metadata":{"name":"prices"},"spec":{"type":"ExternalName","externalName":"prices.billing.svc.cluster.local"}}' | miniplane apply -f -
            miniplane step 3
            miniplane logs deployment/till

explanation: |
  A namespace separates names, and not networks. `prices` was completed to
  `prices.default.svc.cluster.local`, which did not exist. With the right name, the request went
  through, and nobody had to allow it. To stop it you would need a NetworkPolicy.

  A selector cannot look into another namespace. An ExternalName Service needs none: it has no
  address and no endpoints, and DNS answers with the other name.
evidence:
  - that: the two Services
    objects: service/prices
    show: [metadata.namespace, TYPE, CLUSTER-IP, EXTERNAL-IP]

solution:
  - &rename
    patch: deployment/shop
    with:
      spec:
        template:
          spec: {containers: [{name: app, env: [{name: PRICES_URL, value: "http://prices.billing"}]}]}
  - apply:
      apiVersion: v1
      kind: Service
      metadata: {name: prices}
      spec: {type: ExternalName, externalName: prices.billing.svc.cluster.local}
  - step: 6
wrong:
  an address in place of a name:
    - patch: deployment/shop
      with:
        spec:
          template:
            spec: {containers: [{name: app, env: [{name: PRICES_URL, value: "http://10.96.0.40"}]}]}
    - step: 6
  a selector: [*rename, {apply: alias.yaml}, {step: 6}]
  a short alias:
    - *rename
    - apply:
        apiVersion: v1
        kind: Service
        metadata: {name: prices}
        spec: {type: ExternalName, externalName: prices.billing}
    - step: 6
  a copy in default:
    - *rename
    - apply: {apiVersion: apps/v1, kind: Deployment, metadata: {name: prices}, spec: *prices}
    - apply:
        apiVersion: v1
        kind: Service
        metadata: {name: prices}
        spec: {selector: {app: prices}, ports: [{port: 80, targetPort: 5678}]}
    - step: 6
