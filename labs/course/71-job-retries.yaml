version: 1
name: job-retries
title: A Job that retries
part: Other controllers
intro: |
  A Job runs a Pod until it succeeds. After a failure it tries again, up to `backoffLimit` times.

  The Job `import` has four batches to load. Its connection breaks after each batch but the last,
  and it then exits with 1. It notes its progress in an `emptyDir` volume, so that the next try can
  carry on. It has `restartPolicy: Never` and `backoffLimit: 2`.

files:
  import.yaml: |
    apiVersion: batch/v1
    kind: Job
    metadata:
      name: import
    spec:
      backoffLimit: 2
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: import
              image: busybox:1.37
              command: [sh, /app/import]
              volumeMounts:
                - {name: program, mountPath: /app}
                - {name: progress, mountPath: /progress}
          volumes:
            - name: program
              configMap: {name: program}
            - name: progress
              emptyDir: {}

setup:
  - apply:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: program}
      data:
        import: |
          echo loaded >> /progress/batches
          count=$(wc -l < /progress/batches)
          echo "Loaded batch $count of 4"
          sleep 1
          if [ "$count" -lt 4 ]; then echo "The connection broke"; exit 1; fi

questions:
  - ask: When the Job has given up, how many Pods does it have?
    number: &pods 3
    explanation: One for the first try, and one for each of two retries. Failed Pods are kept.
    case:
      setup:
        - apply:
            apiVersion: v1
            kind: ConfigMap
            metadata: {name: program}
            data: {import: exit 1}
        - apply: import.yaml
        - step: 20
      checks:
        - {that: it has failed, objects: job/import, where: {STATUS: Failed}}
        - {that: so many Pods stay, objects: pod/import-*, count: *pods}
  - ask: Suppose that `backoffLimit` is 10 from the start. How does the Job end?
    choose:
      - It fails, because every try loads batch 1
      - It succeeds, at the fourth try
      - It succeeds, at the tenth try
    explanation: With `Never`, each try is a new Pod, and so has a new, empty `emptyDir`.

tasks:
  - do: |
      Run the Job as it is, until it has failed. Look at its Pods, and at what they loaded.

          miniplane lab file import.yaml | miniplane apply -f -
          miniplane step 24
          miniplane get jobs,pods
          miniplane logs job/import
    checks:
      - that: the Job used up its retries
        writes: job/import
        where: {to.status.conditions.reason: BackoffLimitExceeded}
    hints:
      - The wait before a retry doubles each time. Step on.
  - do: Get `import` to load all four batches, by retrying. Leave the program and the command alone.
    checks:
      - that: the program was not changed
        writes: configmap/program
        count: 0
      - that: the command still runs the program once
        objects: job/import
        where: {spec.template.spec.containers.command: /app/import}
      - that: the Job is Complete
        objects: job/import
        where: {STATUS: Complete}
      - that: its last try loaded the fourth batch
        objects: podreport/import-*
        where: {containers.log.text: Loaded batch 4 of 4}
    hints:
      - A Job that has failed never runs again, and its template cannot be changed. Delete it first.
      - |
        The progress must last from one try to the next. With `restartPolicy: OnFailure`, the kubelet
        retries inside the same Pod. Those restarts count towards `backoffLimit` too, and the Job
        fails as soon as they reach it. So for three restarts, a limit of 3 is too low.
      - |
        Set `OnFailure` and a limit of 6 in `import.yaml`. In a terminal, this does it.

            miniplane delete job import
            miniplane lab file import.yaml | sed -e s/Never/OnFailure/ -e 's/Limit: 2/Limit: 6/' | miniplane apply -f -
            miniplane step 28

explanation: |
  `restartPolicy: Never` does not mean "do not retry". It says who retries. With `Never`, the Job
  controller makes a new Pod, and the failed ones stay for you to read. With `OnFailure`, the kubelet
  restarts the container, and the Pod's volumes stay.

  A Pod can still be lost with its node. So a real import keeps its progress in a claim or in a
  database, and is written so that loading a batch twice does no harm.
evidence:
  - that: every Pod that the Job controller made
    writes: pod/import-*
    where: {verb: create, subresource: null}
    show: [why]
  - that: the Pods now
    objects: pod/import-*
    show: [STATUS, RESTARTS]

solution:
  - &run {apply: import.yaml}
  - step: 24
  - &delete {delete: job/import}
  - apply:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: import}
      spec:
        backoffLimit: 6
        template: &in-place
          spec:
            restartPolicy: OnFailure
            containers:
              - name: import
                image: busybox:1.37
                command: [sh, /app/import]
                volumeMounts:
                  - {name: program, mountPath: /app}
                  - {name: progress, mountPath: /progress}
            volumes: &volumes
              - {name: program, configMap: {name: program}}
              - {name: progress, emptyDir: {}}
  - step: 28
wrong:
  more retries for the failed Job:
    - *run
    - step: 24
    - {patch: job/import, with: {spec: {backoffLimit: 10}}}
    - step: 20
  more retries, each in a new Pod:
    - *run
    - step: 24
    - *delete
    - *run
    - {patch: job/import, with: {spec: {backoffLimit: 4}}}
    - step: 50
  too few restarts:
    - *run
    - step: 24
    - *delete
    - apply:
        apiVersion: batch/v1
        kind: Job
        metadata: {name: import}
        spec: {backoffLimit: 2, template: *in-place}
    - step: 28
  a limit that equals the restarts:
    - *run
    - step: 24
    - *delete
    - apply:
        apiVersion: batch/v1
        kind: Job
        metadata: {name: import}
        spec: {backoffLimit: 3, template: *in-place}
    - step: 40
  a hidden exit code:
    - *run
    - step: 24
    - *delete
    - apply:
        apiVersion: batch/v1
        kind: Job
        metadata: {name: import}
        spec:
          template:
            spec:
              restartPolicy: Never
              containers:
                - name: import
                  image: busybox:1.37
                  command: [sh, -c, "sh /app/import || true"]
                  volumeMounts:
                    - {name: program, mountPath: /app}
                    - {name: progress, mountPath: /progress}
              volumes: *volumes
    - step: 8
