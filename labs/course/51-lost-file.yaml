version: 1
name: lost-file
title: A file that a restart loses
part: Inside a container
intro: |
  When a container exits, the kubelet restarts it in the same Pod, on the same node. The Pod keeps
  its name, its UID and its address.

  Each time `counter` starts, it adds a line to the file `/data/starts`, and logs how many lines
  the file has. So far it has started once.

files:
  counter.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: counter
    spec:
      replicas: 1
      strategy: {type: Recreate}
      selector:
        matchLabels: {app: counter}
      template:
        metadata:
          labels: {app: counter}
        spec:
          containers:
            - name: web
              image: nginx:1.27
              command:
                - sh
                - -c
                - |
                  mkdir -p /data
                  date >> /data/starts
                  echo "This is start number $(wc -l < /data/starts)"
                  exec nginx -g 'daemon off;'

setup: &setup
  - apply: counter.yaml
  - step: 4

questions:
  - ask: The container exits, and is restarted in the same Pod. Which start number does it log?
    number: 1
    explanation: A restart makes a new container from the image. The old one's files are gone.
    case:
      setup: *setup
      checks:
        - that: the second run counts from 1
          try: [&stop {exec: pod/counter-*, command: [nginx, -s, stop]}, {step: 5}]
          then:
            - that: its log says so
              objects: podreport/counter-*
              where: {containers.run: 1, containers.log.text: This is start number 1}
  - ask: Suppose that `/data` is an `emptyDir` volume. When is it emptied?
    choose:
      - When the Pod is replaced
      - Each time the container restarts
      - Only when the node restarts
      - Never, until you delete the Deployment
    explanation: An `emptyDir` belongs to the Pod. It is empty only when that Pod begins.

tasks:
  - do: |
      Stop the server, so that the container exits. Step until it runs again, and read its log.

          miniplane exec deployment/counter -- nginx -s stop
          miniplane step 5
          miniplane get pods
          miniplane logs deployment/counter
    checks:
      - that: the container has been restarted in its Pod
        writes: pod/counter-*
        where: {to.status.containerStatuses.restartCount: {atLeast: 1}}
    hints:
      - Do not delete the Pod. Step until RESTARTS is 1.
  - do: |
      Change `counter.yaml` so that the count survives a restart of the container. Each new Pod
      must still begin at 1. Leave the command as it is.
    checks:
      - that: the command still counts the lines of /data/starts
        objects: deployment/counter
        where: {spec.template.spec.containers.command: "*date >> /data/starts*wc -l < /data/starts*"}
      - that: the Pod is Ready
        objects: pod/counter-*
        where: {READY: 1/1}
        show: [STATUS]
      - that: a new Pod begins at 1, and goes on to 2 when its container restarts
        try:
          - step: 7
          - delete: pod/counter-*
          - step: 7
          - *stop
          - step: 5
        then:
          - that: the log says "start number 2"
            objects: podreport/counter-*
            where: {containers.log.text: This is start number 2}
            show: [containers.log.text]
    hints:
      - You need a folder that lasts longer than the container, but no longer than the Pod.
      - |
        It takes two additions: an `emptyDir` under the Pod's `volumes`, and an entry under the
        container's `volumeMounts` that puts it at `/data`.
      - |
        Edit `counter.yaml`, or use this patch.

            miniplane patch deployment/counter -p '{"spec":{"template":{"spec":{"volumes":[{"name":"data","emptyDir":{}}],"containers":[{"name":"web","volumeMounts":[{"name":"data","mountPath":"/data"}]}]}}}}'
            miniplane step 7

explanation: |
  "Restart" is a misleading word. The kubelet does not start the old container again. It makes a
  new one from the image, and only volumes are carried over.

  So ask how long a file must last. A container's own files last until it exits. An `emptyDir`
  lasts as long as the Pod. Data that must outlast the Pod needs a PersistentVolumeClaim.
evidence:
  - that: the restarts, each with the Pod's UID
    writes: pod/counter-*
    where: {to.status.containerStatuses.restartCount: {atLeast: 1}}
    show: [uid]

solution:
  - *stop
  - step: 5
  - patch: deployment/counter
    with:
      spec:
        template:
          spec:
            volumes: &volume [{name: data, emptyDir: {}}]
            containers: &mount [{name: web, volumeMounts: [{name: data, mountPath: /data}]}]
  - step: 7
wrong:
  no mount:
    - *stop
    - step: 5
    - patch: deployment/counter
      with: {spec: {template: {spec: {volumes: *volume}}}}
      why: A volume that is not mounted holds nothing.
    - step: 7
  a hostPath:
    - *stop
    - step: 5
    - patch: deployment/counter
      with:
        spec:
          template: {spec: {volumes: [{name: data, hostPath: {path: /counter}}], containers: *mount}}
      why: A hostPath outlasts the Pod, so a new Pod goes on counting.
    - step: 7
  another folder:
    - *stop
    - step: 5
    - patch: deployment/counter
      with:
        spec:
          template:
            spec:
              volumes: *volume
              containers: [{name: web, volumeMounts: [{name: data, mountPath: /tmp}]}]
      why: The file is not in that folder.
    - step: 7
