version: 1
name: kept-claim
title: What a StatefulSet leaves behind
part: Other controllers
intro: |
  A StatefulSet numbers its Pods, and gives each one a PersistentVolumeClaim of its own: a disk.
  `ledger` has three replicas, so the Pod `ledger-2` has the claim `data-ledger-2`.

  When a Pod starts, it adds a line to a file on its disk, and logs how many lines there are.

files:
  ledger.yaml: |
    apiVersion: apps/v1
    kind: StatefulSet
    metadata:
      name: ledger
    spec:
      serviceName: ledger
      replicas: 3
      selector:
        matchLabels: {app: ledger}
      template:
        metadata:
          labels: {app: ledger}
        spec:
          containers:
            - name: app
              image: busybox:1.37
              command:
                - sh
                - -c
                - |
                  date >> /data/starts
                  echo "Starts on this disk: $(wc -l < /data/starts)"
                  sleep infinity
              volumeMounts:
                - {name: data, mountPath: /data}
      volumeClaimTemplates:
        - metadata:
            name: data
          spec:
            accessModes: [ReadWriteOnce]
            resources:
              requests: {storage: 1Gi}

setup: &setup
  - apply:
      apiVersion: v1
      kind: Service
      metadata: {name: ledger}
      spec: {clusterIP: None, selector: {app: ledger}}
  - apply: ledger.yaml
  - step: 14

questions:
  - ask: You scale `ledger` down to 1, and two Pods go. How many claims are left?
    number: &claims 3
    explanation: By default a StatefulSet never deletes a claim.
    case:
      setup:
        - apply: ledger.yaml
        - step: 14
        - &down {patch: statefulset/ledger, with: {spec: {replicas: 1}}}
        - step: 8
      checks:
        - {that: one Pod is left, objects: pod, count: 1}
        - {that: so many claims are left, objects: pvc, count: *claims}
  - ask: While `ledger-2` runs, you delete its claim. What happens?
    choose:
      - The claim stays, as Terminating, and the Pod keeps using it
      - The claim goes, and the Pod is given a new, empty disk
      - The claim goes, and the Pod fails
      - The API server refuses the deletion
    explanation: A finalizer holds a claim for as long as a Pod uses it.
    case:
      setup: *setup
      checks:
        - that: both stay
          try: [{delete: pvc/data-ledger-2}, {step: 5}]
          then:
            - {that: the claim stays, objects: pvc/data-ledger-2, where: {STATUS: Terminating}}
            - {that: the Pod runs on, objects: pod/ledger-2, where: {READY: 1/1}}

tasks:
  - do: |
      Scale down to 1, and count the claims. Scale up to 3 again, and see what `ledger-2` finds.

          miniplane scale statefulset/ledger --replicas 1
          miniplane step 8
          miniplane get pods,pvc
          miniplane scale statefulset/ledger --replicas 3
          miniplane step 10
          miniplane logs ledger-2
    checks:
      - that: ledger-1 was removed, after a scale to 1
        writes: pod/ledger-1
        where: {removed: true}
        after: {writes: statefulset/ledger, where: {to.spec.replicas: {atMost: 1}}}
      - that: ledger-1 is back, and has found its old file
        objects: podreport/ledger-1
        where: {containers.log.text: "Starts on this disk: [2-9]*"}
    hints:
      - The Pods go one at a time, from the last, and come back one at a time. Give them enough steps.
  - do: |
      Suppose that the disk of `ledger-2` is damaged. Give that Pod a new, empty one. The other two
      must keep their data, and three Pods must run in the end.
    checks:
      - that: the claims of ledger-0 and ledger-1 were never deleted
        writes: pvc/data-ledger-[01]
        where: {verb: delete}
        count: 0
      - that: ledger-2 has a new claim
        writes: pvc/data-ledger-2
        where: {verb: create}
      - that: three Pods are Ready
        objects: pod/ledger-*
        where: {READY: 1/1, STATUS: Running}
        count: 3
    hints:
      - A new Pod finds its claim by name. The controller makes a new claim only if there is none.
      - |
        Both the claim and the Pod must go. Delete the claim first, or the new Pod takes it again.

            miniplane delete pvc data-ledger-2
            miniplane get pvc
            miniplane delete pod ledger-2
            miniplane step 10
            miniplane logs ledger-2

explanation: |
  A Pod can be made again, and data cannot. So claims outlast a smaller StatefulSet, and even a
  deleted one. This often surprises people twice: the disks still cost money, and a "fresh" install
  of a database comes up with the old data and the old password.

  `persistentVolumeClaimRetentionPolicy` changes that. Otherwise, deleting a claim is your job.
evidence:
  - that: the claims, and their ages
    objects: pvc
    show: [STATUS, AGE]
  - that: what happened to the third claim
    writes: pvc/data-ledger-2
    where: {verb: {not: update}}
    show: [verb, why]

solution:
  - *down
  - step: 8
  - &up {patch: statefulset/ledger, with: {spec: {replicas: 3}}}
  - step: 10
  - delete: pvc/data-ledger-2
  - delete: pod/ledger-2
  - step: 10
wrong:
  only the Pod: [*down, {step: 8}, *up, {step: 10}, {delete: pod/ledger-2}, {step: 8}]
  only the claim: [*down, {step: 8}, *up, {step: 10}, {delete: pvc/data-ledger-2}, {step: 8}]
  one claim too many:
    [*down, {step: 8}, *up, {step: 10}, {delete: "pvc/data-ledger-[02]"}, {delete: pod}, {step: 16}]
  no scaling: [{delete: pvc/data-ledger-2}, {delete: pod/ledger-2}, {step: 10}]
