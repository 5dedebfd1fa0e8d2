version: 1
name: unheard-signal
title: A shutdown that ignores SIGTERM
part: Inside a container
intro: |
  To stop a container, the kubelet sends it the signal SIGTERM. Whatever still runs at the end of
  the Pod's grace period is killed with SIGKILL, which no program can catch.

  The program `/app/worker` catches SIGTERM, and then needs 6 seconds to save its work. Its
  container runs a short shell script, which prints a line, runs the program, and prints another
  line. The grace period is 4 seconds.

files:
  worker.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: worker
    spec:
      replicas: 1
      strategy: {type: Recreate}
      selector:
        matchLabels: {app: worker}
      template:
        metadata:
          labels: {app: worker}
        spec:
          terminationGracePeriodSeconds: 4
          containers:
            - name: worker
              image: busybox:1.37
              command:
                - sh
                - -c
                - |
                  echo "Starting the worker"
                  /app/worker
                  echo "The worker has ended"
              volumeMounts:
                - {name: program, mountPath: /app}
          volumes:
            - name: program
              configMap: {name: program, defaultMode: 0755}

setup:
  - apply:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: program}
      data:
        worker: |
          #!/bin/sh
          save() {
            echo "Got SIGTERM, and saving my work"
            sleep 6
            echo "My work is saved" | tee /dev/termination-log
            exit 0
          }
          trap save TERM
          echo "Working"
          while true; do sleep 3600 & wait; done
  - apply: worker.yaml
  - step: 4

questions:
  - ask: The Pod is deleted. How far does the program get with saving its work?
    choose:
      - It never begins to save
      - It begins, and is killed after 4 seconds
      - It finishes, because the kubelet waits for it
    explanation: Only process 1 is sent SIGTERM. That is the shell, which does not pass it on.
  - ask: You raise the grace period to 60 seconds, and change nothing else. What happens then?
    choose:
      - It is killed after 60 seconds, with nothing saved
      - It saves its work, and exits after 6 seconds
      - It saves its work, and is killed after 60 seconds
    explanation: More time does not help a program that was never told to stop.

tasks:
  - do: |
      See which process is number 1. Then stop the Pod, and read its log while it is Terminating.

          miniplane exec deployment/worker -- ps
          miniplane scale deployment/worker --replicas 0
          miniplane step 3
          miniplane logs deployment/worker
          miniplane step 3
    checks:
      - that: the container was killed at the end of its grace period (exit code 137)
        writes: pod/worker-*
        where: {to.status.containerStatuses.state.terminated.exitCode: 137}
    hints:
      - Step until the Pod has gone.
  - do: |
      Change `worker.yaml` so that the work is saved whenever the Pod is deleted, and run one
      replica again. Do not change the program.
    checks:
      - that: the program was not changed
        writes: configmap/program
        count: 0
      - that: a Pod of worker is Ready
        objects: pod/worker-*
        where: {READY: 1/1, STATUS: Running}
      - that: the program runs in it
        objects: podreport/worker-*
        where: {containers.log.text: Working}
      - that: when the Pod is deleted, the program saves its work
        try:
          - step: 12
          - delete: pod/worker-*
          - step: 65
        then:
          - that: the container ends with the message "My work is saved"
            writes: pod/worker-*
            where: {to.status.containerStatuses.state.terminated.message: My work is saved*}
    hints:
      - There are two faults. The signal does not reach the program, and 4 seconds are too few.
      - |
        In a shell script, `exec PROGRAM` replaces the shell with the program, which so becomes
        process 1.
      - |
        Write `exec /app/worker`, and allow 10 seconds. Edit `worker.yaml`, or use this patch.

            miniplane patch deployment/worker -p '{"spec":{"replicas":1,"template":{"spec":{"terminationGracePeriodSeconds":10,"containers":[{"name":"worker","command":["sh","-c","echo Starting the worker; exec /app/worker"]}]}}}}'
            miniplane step 4

explanation: |
  SIGTERM goes to process 1 alone. Linux does not let it end a process 1 that has no handler for
  it, so the shell went on waiting. SIGKILL then ended everything, with exit code 137 (128 + 9).

  On a real cluster, suspect this whenever a Pod takes its full 30 seconds to go. There a Pod goes as
  soon as its processes exit. Here it stays Terminating for the grace period that you set, so that
  you can look at it.
evidence:
  - that: how each container ended
    writes: pod/worker-*
    where: {to.status.containerStatuses.state.terminated.exitCode: "*"}
    show: [to.status.containerStatuses.state.terminated.exitCode]

solution:
  - &stop {patch: deployment/worker, with: {spec: {replicas: 0}}}
  - step: 6
  - patch: deployment/worker
    with:
      spec:
        replicas: 1
        template:
          spec:
            terminationGracePeriodSeconds: 10
            containers: &exec
              - {name: worker, command: [sh, -c, echo Starting the worker; exec /app/worker]}
  - step: 4
wrong:
  only more time:
    - *stop
    - step: 6
    - patch: deployment/worker
      with: {spec: {replicas: 1, template: {spec: {terminationGracePeriodSeconds: 20}}}}
      why: The program still gets no signal.
    - step: 4
  only exec:
    - *stop
    - step: 6
    - patch: deployment/worker
      with: {spec: {replicas: 1, template: {spec: {containers: *exec}}}}
      why: The program is killed while it saves.
    - step: 4
  a preStop sleep:
    - *stop
    - step: 6
    - patch: deployment/worker
      with:
        spec:
          replicas: 1
          template:
            spec:
              terminationGracePeriodSeconds: 20
              containers: [{name: worker, lifecycle: {preStop: {sleep: {seconds: 8}}}}]
      why: A preStop sleep only delays the signal.
    - step: 4
