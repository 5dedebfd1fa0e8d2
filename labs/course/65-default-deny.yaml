version: 1
name: default-deny
title: A policy that denies too much
part: Requests
intro: |
  At first any Pod may connect to any other. Once a NetworkPolicy selects a Pod for ingress (in) or
  egress (out), only what some policy allows gets through in that direction.

  `web` calls `api`, and must reach nothing else. `guest` must not reach `api`. `policies.yaml` is
  meant to do that. It denies everything in `default`, in both directions. Then it allows `web` out
  to `api`, and `api` in from `web`.

files:
  policies.yaml: |
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata:
      name: deny-all
    spec:
      podSelector: {}
      policyTypes: [Ingress, Egress]
    ---
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata:
      name: web-out
    spec:
      podSelector:
        matchLabels: {app: web}
      policyTypes: [Egress]
      egress:
        - to:
            - podSelector:
                matchLabels: {app: api}
    ---
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata:
      name: api-in
    spec:
      podSelector:
        matchLabels: {app: api}
      policyTypes: [Ingress]
      ingress:
        - from:
            - podSelector:
                matchLabels: {app: web}

setup:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, labels: {app: web}}
      spec: &server {containers: [{name: web, image: "nginx:1.27-alpine"}]}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: guest, labels: {app: guest}}, spec: *server}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: api, labels: {app: api}}, spec: *server}
  - apply:
      apiVersion: v1
      kind: Service
      metadata: {name: api}
      spec: {clusterIP: 10.96.0.50, selector: {app: api}, ports: [{port: 80}]}
  - apply: {apiVersion: v1, kind: Namespace, metadata: {name: payroll}}
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: salaries, namespace: payroll, labels: {app: salaries}}
      spec: *server
  - apply:
      apiVersion: v1
      kind: Service
      metadata: {name: salaries, namespace: payroll}
      spec: {clusterIP: 10.96.0.60, selector: {app: salaries}, ports: [{port: 80}]}
  - step: 5

questions:
  - ask: You apply the three policies. What happens to each of these requests from `web`?
    match:
      To `http://api`: It fails
      To the address of the Service `api`: It is answered
      To the address of the Pod `api`: It is answered
    points: 3
    explanation: Looking up a name is a request too, to the cluster's DNS, and no policy allows it.
  - ask: "`deny-all` selects `web`, and so does `web-out`. What decides between them?"
    choose:
      - Nothing has to, because what any policy allows is allowed
      - A policy that denies always wins over a policy that allows
      - The policy with the more exact selector wins
      - The policy that was applied last wins
    explanation: No policy has a rule that denies. `deny-all` selects every Pod, and allows nothing.

tasks:
  - do: |
      Apply `policies.yaml`. Then send a request from `web` to `api` by name, and one by address.
      In the page, run `wget -qO- URL` in the Pod `web`, and step until it ends.

          miniplane lab file policies.yaml | miniplane apply -f -
          miniplane request http://api --from web
          miniplane request http://10.96.0.50 --from web
    checks:
      - that: a request from web failed at DNS
        requests: api*
        where: {from: web, hop: DNS, failure: timed out}
    hints:
      - Apply the file as it is, and send the request from the Pod `web`.
  - do: |
      Make `http://api` work from `web`. No other Pod may reach `api`, and no Pod of `default` may
      reach `salaries`, a Service in the namespace `payroll`.
    checks:
      - that: web reaches api by name, and the other ways stay closed
        try:
          - step: 2
          - &call {request: "http://api", from: pod/web}
          - {request: "http://10.96.0.50", from: pod/guest}
          - {request: "http://10.96.0.50", namespace: payroll}
          - {request: "http://10.96.0.60", from: pod/web}
          - {request: "http://10.96.0.60", from: pod/guest}
        then:
          - that: web gets an answer from api
            requests: api
            where: {from: web, status: 200}
            show: [hop]
          - that: the requests of guest and of a Pod of payroll to api time out
            requests: 10.96.0.50
            where: {sender: request, failure: timed out}
            count: 2
            show: [from, namespace]
          - that: the requests of web and of guest to salaries time out
            requests: 10.96.0.60
            where: {sender: request, failure: timed out}
            count: 2
            show: [from]
    hints:
      - |
        DNS runs in the namespace `kube-system`, with the label `k8s-app=kube-dns`. It uses port 53,
        by UDP and for long answers by TCP.
      - |
        A `podSelector` alone means Pods of the policy's own namespace, so add a `namespaceSelector`
        to the same item. And a port with no `protocol` is TCP.
      - |
        Add this policy, which lets every Pod of `default` use DNS.

            echo '{"apiVersion":"networking.k8s.io/v1","kind":"NetworkPolicy","metadata":{"name":"dns"},"spec":{"podSelector":{},"policyTypes":["Egress"],"egress":[{"to":[{"namespaceSelector":{"matchLabels":{"kubernetes.io/metadata.name":"kube-system"}},"podSelector":{"matchLabels":{"k8s-app":"kube-dns"}}}],"ports":[{"protocol":"UDP","port":53},{"protocol":"TCP","port":53}]}]}}' | miniplane apply -f -
            miniplane request http://api --from web

explanation: |
  Denying all egress also denies what nobody thinks of as a connection. The rules for `web` and
  `api` were right, but `web` could not learn the address.

  A policy drops packets and sends no refusal, so the sign is a slow failure to find a name. If a
  request works by address and not by name, look at DNS. Most teams apply a rule for DNS together
  with their default deny. Give that rule a `to`: without one, it opens port 53 of every address.
evidence:
  - that: the requests from web
    requests: "*"
    where: {from: web}
    show: [hop]

solution:
  - &deny {apply: policies.yaml}
  - *call
  - apply:
      apiVersion: networking.k8s.io/v1
      kind: NetworkPolicy
      metadata: {name: dns}
      spec:
        podSelector: {}
        policyTypes: [Egress]
        egress:
          - to: &dns
              - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}
                podSelector: {matchLabels: {k8s-app: kube-dns}}
            ports: [{protocol: UDP, port: 53}, {protocol: TCP, port: 53}]
  - *call
wrong:
  no policies: [*deny, *call, {delete: networkpolicy}]
  all egress: [*deny, *call, {patch: networkpolicy/web-out, with: {spec: {egress: [{}]}}}]
  only TCP:
    - *deny
    - *call
    - {patch: networkpolicy/deny-all, with: {spec: {egress: [{to: *dns, ports: [{port: 53}]}]}}}
  DNS in the wrong namespace:
    - *deny
    - *call
    - patch: networkpolicy/deny-all
      with: {spec: {egress: [{to: [{podSelector: {matchLabels: {k8s-app: kube-dns}}}]}]}}
  every namespace:
    - *deny
    - *call
    - {patch: networkpolicy/deny-all, with: {spec: {egress: [{to: [{namespaceSelector: {}}]}]}}}
