version: 1
name: requests-checkpoint
title: "Checkpoint: requests"
part: Requests
intro: Four new cases, for 9 points. Each attempt draws its own.

questions:
  - topic: endpoints
    ask: |
      A Service in `default` selects `app=web` and `track=stable`. In `default`, five Pods have both
      labels, and one of them is not Ready. Two more have only `app=web`. In `test`, three Ready Pods
      have both labels. How many Pods get its requests?
    number: 4
    points: 2
    explanation: A Pod must be in the Service's namespace, have every label, and be Ready.
  - topic: endpoints
    ask: |
      The Service `web` selects `app=web`. The Deployment `web` has three Ready Pods with that label,
      and the Deployment `canary` has two. A Pod with no owner has it too, and is Ready. How many
      Pods get its requests?
    number: 6
    points: 2
    explanation: A Service looks at labels. It does not matter who owns a Pod, or what it is called.
  - topic: endpoints
    ask: |
      A Service selects `app=web`. A Deployment has that label itself, and its four Ready Pods have
      only `app=website`. One Ready Pod with no owner has `app=web` and `debug=true`. How many Pods
      get the Service's requests?
    number: 1
    points: 2
    explanation: Only the labels of Pods count, and a Pod may have more than the selector names.
  - topic: endpoints
    ask: |
      A Service selects `app=web`. Seven Pods have that label and are Running. Two of them fail
      their readiness probe, and two others are Terminating. How many get new requests?
    number: 3
    points: 2
    explanation: Running is not enough. A Pod must be Ready, and not on its way out.

  - topic: failures
    ask: A Pod sends a request to a Service, and it fails. What does the Pod see in each case?
    match:
      The Service's selector has a typo: Connection refused
      A NetworkPolicy blocks the way to its Pods: A timeout
      The URL has the wrong namespace: No such name
    others: [Status 403, Status 503]
    points: 3
    explanation: A Service with no endpoints refuses. A policy drops packets, and so says nothing.
  - topic: failures
    ask: |
      The Service `api` has `port: 80` and `targetPort: 3000`. Its Pods list `containerPort: 3000`,
      and their server listens on 5000. kube-proxy is in its default mode, iptables. What does
      another Pod get from each of these?
    match:
      "`http://api`": Connection refused
      "`http://api:5000`": A timeout
      A Pod's own address, on port 5000: An answer
    others: [No such name, Status 502]
    points: 3
    explanation: Nothing listens on 3000, and the Service has no port 5000. The server itself is fine.
    case:
      setup:
        - apply:
            apiVersion: v1
            kind: Pod
            metadata: {name: api, labels: {app: api}}
            spec:
              containers:
                - name: web
                  image: hashicorp/http-echo:1.0
                  args: ["-listen=:5000", "-text=hello"]
                  ports: [{containerPort: 3000}]
        - apply:
            apiVersion: v1
            kind: Service
            metadata: {name: api}
            spec: {selector: {app: api}, ports: [{port: 80, targetPort: 3000}]}
        - step: 5
        - request: http://api
        - request: http://api:5000
      checks:
        - {that: port 80 refuses, requests: api, where: {port: 80, failure: refused, hop: port}}
        - {that: port 5000 is silent, requests: api, where: {port: 5000, failure: timed out}}

  - topic: rollouts
    ask: |
      In each rollout a few requests are refused, always by Pods that have just been deleted. The
      Pods have a readiness probe. What is the usual cure?
    choose:
      - A `preStop` hook that sleeps
      - A longer `terminationGracePeriodSeconds`
      - A liveness probe
      - A higher `maxSurge`
    points: 2
    explanation: |
      The server must keep answering until every node has heard of the deletion. A longer grace
      period does not delay SIGTERM.
  - topic: rollouts
    ask: |
      In each rollout some requests are refused, always by Pods that have just started. What is the
      usual cure?
    choose:
      - A readiness probe
      - A liveness probe
      - A higher `minReadySeconds`
      - Setting `maxUnavailable` to 0
    points: 2
    explanation: Only readiness keeps a Pod out of the Service. The two settings only slow the rollout.

  - topic: policies
    ask: |
      There are three Pods: `a`, `b` and `c`. The only NetworkPolicy selects `a` for ingress, and
      allows `b`. Of the six ways to connect from one Pod to another, how many work?
    number: 5
    points: 2
    explanation: Only `c` to `a` is blocked. No policy selects `b` or `c`, or any Pod for egress.
  - topic: policies
    ask: |
      There are three Pods: `a`, `b` and `c`. One NetworkPolicy denies all ingress and egress. A
      second allows every Pod egress to anywhere. A third allows ingress to `c` from every Pod. Of the
      six ways to connect from one Pod to another, how many work?
    number: 2
    points: 2
    explanation: A connection must be allowed at both ends. That leaves `a` to `c`, and `b` to `c`.
  - topic: policies
    ask: |
      There are three Pods: `a`, `b` and `c`. The only NetworkPolicy selects `a` for egress, and
      has no rules. Of the six ways to connect from one Pod to another, how many work?
    number: 4
    points: 2
    explanation: Only the two that start at `a` are blocked. Replies from `a` still get through.
  - topic: policies
    ask: |
      There are three Pods: `a`, `b` and `c`. One NetworkPolicy denies all ingress and egress. A
      second allows ingress to every Pod from anywhere. Of the six ways to connect from one Pod to
      another, how many work?
    number: 0
    points: 2
    explanation: A connection must be allowed at both ends, and nothing allows egress.
