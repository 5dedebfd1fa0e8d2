version: 1
name: wrong-port
title: The wrong port
part: Requests
intro: |
  Four ports are easy to confuse. A client calls a Service's `port`. The Service passes the request
  to its `targetPort` on a Pod; if that is not set, it is the same as `port`. A manifest lists a
  `containerPort`. And the server itself listens on some port.

  The Service `hello` has `port: 80`. Its Pod has `containerPort: 80`. The server in that Pod
  listens on 8080.

files:
  service.yaml: |
    apiVersion: v1
    kind: Service
    metadata:
      name: hello
    spec:
      selector: {app: hello}
      ports:
        - port: 80
  old.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: old
    spec:
      replicas: 1
      selector:
        matchLabels: {app: hello, version: old}
      template:
        metadata:
          labels: {app: hello, version: old}
        spec:
          containers:
            - name: web
              image: hashicorp/http-echo:1.0
              args: ["-listen=:8080", "-text=the old version"]
              ports:
                - containerPort: 80
  new.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: new
    spec:
      replicas: 1
      selector:
        matchLabels: {app: hello, version: new}
      template:
        metadata:
          labels: {app: hello, version: new}
        spec:
          containers:
            - name: web
              image: hashicorp/http-echo:1.0
              args: ["-listen=:9090", "-text=the new version"]
              ports:
                - containerPort: 9090

setup: &setup
  - apply: old.yaml
  - apply: service.yaml
  - step: 5

questions:
  - ask: Another Pod sends a request to each of these. What does it get?
    match:
      The Service, on port 80: Connection refused
      The Service, on port 8080: A timeout
      The Pod's own address, on port 8080: An answer
    others: [No such name]
    points: 3
    explanation: |
      Nothing listens on port 80 of the Pod. The Service has no rule for 8080, so that request goes
      nowhere. And a port is open when a server listens on it, whatever the manifest lists.

      The timeout is what kube-proxy's default mode, iptables, gives. Its nftables mode refuses a
      port that the Service lacks.
    case:
      setup: *setup
      checks:
        - that: each ends as the key says
          try:
            - &request {request: "http://hello"}
            - request: http://hello:8080
          then:
            - {that: port 80 refuses, requests: hello, where: {port: 80, failure: refused}}
            - {that: port 8080 is silent, requests: hello, where: {port: 8080, failure: timed out}}
  - ask: You change `containerPort` to 8080, and nothing else. Does `http://hello` work then?
    choose:
      - No, the Service still sends requests to port 80
      - Yes, the Service follows the port that the Pod lists
      - Yes, because that opens port 8080 of the Pod
    explanation: "`containerPort` is a description. A `targetPort` that is a number ignores it."

tasks:
  - do: |
      Try both ports of the Service. Then make `http://hello` answer, and send a request to see it.
      Leave the server on port 8080.

          miniplane request http://hello
          miniplane request http://hello:8080
    checks:
      - that: the old server still listens on 8080
        objects: deployment/old
        where: {spec.template.spec.containers.args: "-listen=:8080"}
      - that: you have sent a request to port 80 of the Service, and the old server has answered it
        requests: hello*
        where: {port: 80, body: the old version*}
    hints:
      - Clients are to keep calling port 80. Which field says where the Service passes that on?
      - |
        Add `targetPort` in `service.yaml`, or use this patch.

            miniplane patch service/hello -p '{"spec":{"ports":[{"port":80,"targetPort":8080}]}}'
            miniplane step 2
            miniplane request http://hello
  - do: |
      The next version listens on 9090. Start it. Then make `http://hello` reach both versions, with
      no failed request. Each server must keep its own port.

          miniplane lab file new.yaml | miniplane apply -f -
          miniplane step 4
    checks:
      - that: the new server runs, and still listens on 9090
        objects: pod/new-*
        where: {READY: 1/1, spec.containers.args: "-listen=:9090"}
      - that: both versions answer on port 80
        try:
          - step: 8
          - {traffic: "http://hello", rate: 20}
          - step: 2
        then:
          - that: no request fails
            requests: hello
            where: {port: 80, ok: false}
            after: {writes: traffic}
            count: 0
          - {that: the old one answers, requests: hello, where: {port: 80, body: the old version*}}
          - {that: the new one answers, requests: hello, where: {port: 80, body: the new version*}}
    hints:
      - One number cannot be right for both. But `targetPort` can also be a name.
      - |
        In both Deployments, list the port that the server really uses, with `name: web`. Then set
        `targetPort: web`.
      - |
        Edit the three files, or use these patches.

            miniplane patch deployment/old --type json -p '[{"op":"replace","path":"/spec/template/spec/containers/0/ports","value":[{"name":"web","containerPort":8080}]}]'
            miniplane patch deployment/new --type json -p '[{"op":"replace","path":"/spec/template/spec/containers/0/ports","value":[{"name":"web","containerPort":9090}]}]'
            miniplane patch service/hello -p '{"spec":{"ports":[{"port":80,"targetPort":"web"}]}}'
            miniplane step 8

explanation: |
  Only the server decides where it listens. `containerPort` opens nothing and closes nothing, and
  nobody checks that it is true. That is why the Pod was Ready, and an endpoint, all along.

  It does matter once it has a name. A named `targetPort` is looked up in each Pod, so one Service
  can reach different numbers, and a rollout can change the port without changing the Service.
evidence:
  - that: one EndpointSlice for each port
    objects: endpointslice/hello-*
    where: {endpoints.targetRef.name: "*"}
    show: [ports.port, endpoints.targetRef.name]

solution:
  - &target {patch: service/hello, with: {spec: {ports: [{port: 80, targetPort: 8080}]}}}
  - step: 2
  - *request
  - apply: new.yaml
  - &name-old
    patch: deployment/old
    with: {spec: {template: {spec: {containers: [{name: web, ports: [{name: web, containerPort: 8080}]}]}}}}
  - &name-new
    patch: deployment/new
    with: {spec: {template: {spec: {containers: [{name: web, ports: [{name: web, containerPort: 9090}]}]}}}}
  - &by-name {patch: service/hello, with: {spec: {ports: [{port: 80, targetPort: web}]}}}
  - step: 8
wrong:
  only containerPort: [*name-old, {step: 8}, *request]
  another port for clients:
    - {patch: service/hello, with: {spec: {ports: [{port: 8080, name: a}, {port: 80, name: b}]}}}
    - step: 2
    - request: http://hello:8080
  one number for both: [*target, {step: 2}, *request, {apply: new.yaml}, {step: 4}]
  a name in only one version:
    [*target, {step: 2}, *request, {apply: new.yaml}, *name-new, *by-name, {step: 8}]
