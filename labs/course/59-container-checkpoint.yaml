version: 1
name: container-checkpoint
title: "Checkpoint: inside a container"
part: Inside a container
intro: Four new cases, for 9 points. Each attempt draws its own.

questions:
  - topic: files
    ask: |
      A container has written a file in each of these places. It is OOM-killed and restarted. Later
      its Pod is deleted and replaced. When is each file lost?
    match:
      In `/tmp`, which is no volume: At the restart
      In an `emptyDir`: At the replacement
      In the volume of a claim: At neither
    points: 3
    explanation: The first belongs to the container, the second to the Pod, and the third to neither.
  - topic: files
    ask: Each of these files must last as long as it says, and no longer. Where do you put it?
    match:
      A lock file, until its process exits: In the container's own files
      A download, until its Pod is replaced: In an `emptyDir`
      An order, wherever the next Pod runs: In the volume of a claim
    others: [In a `hostPath`]
    points: 3
    explanation: A restart makes a new container. A `hostPath` stays behind when a Pod changes node.

  - topic: settings
    ask: |
      Five Pods read the variable `MODE` from a ConfigMap. You change it from `old` to `new`. Then
      one Pod is deleted and replaced, and the container of another crashes and is restarted. How
      many of the five containers now have `new`?
    number: &new 2
    points: 2
    explanation: A variable is read whenever a container starts, so a restart is enough.
    case:
      setup:
        - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {MODE: old}}
        - apply:
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: app}
            spec:
              replicas: 5
              selector: {matchLabels: {app: app}}
              template:
                metadata: {labels: {app: app}}
                spec:
                  containers:
                    - name: app
                      image: busybox:1.37
                      command: [sh, -c, "echo $MODE; until [ -e /tmp/crash ]; do sleep 1; done; exit 1"]
                      envFrom: [{configMapRef: {name: settings}}]
        - step: 4
        - {patch: configmap/settings, with: {data: {MODE: new}}}
        - {delete: pod, first: true}
        - {exec: pod, where: {STATUS: Running}, first: true, command: touch /tmp/crash}
        - step: 10
      checks:
        - {that: so many have the new value, objects: podreport, where: {containers.log.text: new}, count: *new}
  - topic: settings
    ask: |
      Four Pods mount a ConfigMap as a folder, and three mount one of its keys with `subPath`. You
      change that key, and later one of the three is replaced. In how many Pods does the file now
      have the new value?
    number: 5
    points: 2
    explanation: The four folders follow the change. A `subPath` has it only in the new Pod.
  - topic: settings
    ask: |
      Three Pods read the variable `MODE` from a ConfigMap. You change it from `old` to `new`, wait
      for ten minutes, and scale up to seven. How many Pods now have `new`?
    number: 4
    points: 2
    explanation: The three old containers keep what they read when they started.
  - topic: settings
    ask: |
      Six Pods read the variable `MODE` from a ConfigMap. You change it from `old` to `new`, and
      apply the unchanged Deployment again. How many Pods have `new` ten minutes later?
    number: 0
    points: 2
    explanation: The template is the same as before, so no container is started.

  - topic: probes
    ask: |
      A server needs 40 seconds to start. Its only probe is a liveness probe, which is checked every
      5 seconds from the start, and may fail 3 times. What happens?
    choose:
      - It is restarted again and again
      - It is restarted once, and then given more time to start
      - It starts, because liveness is checked only once it is Ready
      - It is moved to another node
    points: 2
    explanation: |
      Each run is stopped before it can answer. A startup probe would hold the liveness probe back.
  - topic: probes
    ask: |
      A server is sometimes too busy to answer for 20 seconds. It should get no new requests then,
      and must keep what it holds in memory. Which probe should notice that?
    choose:
      - Only a readiness probe
      - Only a liveness probe
      - Only a startup probe
      - A readiness probe and a liveness probe
    points: 2
    explanation: A failed readiness probe stops new requests. A failed liveness probe would restart it.

  - topic: stopping
    ask: |
      On a real cluster, a Pod has a grace period of 45 seconds and a `preStop` hook that sleeps for
      10. Its process 1 ignores SIGTERM. About how many seconds after the deletion is it killed?
    number: 45
    points: 2
    explanation: The grace period begins at the deletion, so the hook's time is a part of it.
  - topic: stopping
    ask: |
      On a real cluster, a Pod has a grace period of 60 seconds and a `preStop` hook that sleeps for
      5. Its process 1 exits 8 seconds after SIGTERM. About how many seconds after the deletion has
      it stopped?
    number: 13
    points: 2
    explanation: SIGTERM is sent when the hook ends. The grace period is only an upper limit.
  - topic: stopping
    ask: |
      On a real cluster, a Pod has a grace period of 20 seconds and a `preStop` hook that sleeps
      for 15. Its process 1 needs 10 seconds after SIGTERM to save its work. About how many of them
      does it get?
    number: 5
    points: 2
    explanation: The hook's time is a part of the grace period.
  - topic: stopping
    ask: |
      On a real cluster, a Pod has a grace period of 90 seconds. Its process 1 is a shell with no
      trap. The shell's child would exit 4 seconds after SIGTERM. About how many seconds after the
      deletion has the container stopped?
    number: 90
    points: 2
    explanation: Only the shell is sent the signal, and it does not pass it on.
