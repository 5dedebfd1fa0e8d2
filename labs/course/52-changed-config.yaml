version: 1
name: changed-config
title: Change a ConfigMap under running Pods
part: Inside a container
intro: |
  A ConfigMap holds settings. A container can get one as an environment variable, as a file in a
  mounted folder, or as a single file that is mounted with `subPath`.

  The two Pods of `greeter` get the key `greeting` in all three ways, and log what they see every
  two seconds. It is `hello` now. You are about to change it to `bonjour`.

files:
  settings.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: settings
    data:
      greeting: hello
  greeter.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: greeter
    spec:
      replicas: 2
      selector:
        matchLabels: {app: greeter}
      template:
        metadata:
          labels: {app: greeter}
        spec:
          containers:
            - name: app
              image: busybox:1.37
              command:
                - sh
                - -c
                - |
                  while true; do
                    echo "variable=$GREETING folder=$(cat /config/greeting) subPath=$(cat /greeting)"
                    sleep 2
                  done
              env:
                - name: GREETING
                  valueFrom:
                    configMapKeyRef: {name: settings, key: greeting}
              volumeMounts:
                - {name: settings, mountPath: /config}
                - {name: settings, mountPath: /greeting, subPath: greeting}
          volumes:
            - name: settings
              configMap: {name: settings}

setup:
  - apply: settings.yaml
  - apply: greeter.yaml
  - step: 4

questions:
  - ask: You change the ConfigMap, and wait for a few minutes. What does each of these hold then?
    match:
      The variable: hello
      The file in the mounted folder: bonjour
      The file that is mounted with `subPath`: hello
    points: 3
    explanation: Only a mounted folder follows a change. The others are set when a container starts.
    case:
      setup:
        - apply: settings.yaml
        - apply: greeter.yaml
        - step: 4
        - &change {patch: configmap/settings, with: {data: {greeting: bonjour}}}
        - step: 10
      checks:
        - that: only the folder follows
          objects: podreport/greeter-*
          where: {containers.log.text: variable=hello folder=bonjour subPath=hello}
          count: 2
  - ask: How many of its two Pods does the Deployment replace because of that change?
    number: 0
    explanation: Its template holds only the ConfigMap's name, and the name has not changed.

tasks:
  - do: |
      Change the greeting to `bonjour`. Step, and see which of the three follows.

          miniplane patch configmap/settings -p '{"data":{"greeting":"bonjour"}}'
          miniplane step 8
          miniplane logs deployment/greeter
    checks:
      - that: the ConfigMap says bonjour
        objects: configmap/settings
        where: {data.greeting: bonjour}
    hints:
      - In the page, edit `settings.yaml` and apply it.
  - do: |
      Make all three say `bonjour`, in both Pods. The value must still come from a ConfigMap, and
      at least one Pod must be available all the time.
    checks:
      - that: the variable still comes from a ConfigMap
        objects: deployment/greeter
        where: {spec.template.spec.containers.env.GREETING.value: null}
      - that: the command still prints what it is given
        objects: deployment/greeter
        where: {spec.template.spec.containers.command: "*variable=$GREETING folder=$(cat *"}
      - that: there was always an available Pod
        writes: deployment/greeter
        where: {from.status.availableReplicas: "*", to.status.availableReplicas: {not: {atLeast: 1}}}
        count: 0
      - that: the Deployment was never deleted
        writes: deployment/greeter
        where: {verb: delete}
        count: 0
      - that: two Pods log bonjour for all three
        objects: podreport/greeter-*
        where: {containers.log.text: variable=bonjour folder=bonjour subPath=bonjour}
        count: {atLeast: 2}
      - that: no Pod logs the old variable
        objects: podreport/greeter-*
        where: {containers.log.text: variable=hello*}
        count: 0
    hints:
      - Waiting will not help. When is a variable's value read?
      - |
        You need new containers, one Pod at a time. Any change to the template starts a rolling
        update, even a new annotation. That is all that `kubectl rollout restart` does.
      - |
        Add an annotation under the template's `metadata` in `greeter.yaml`, or use this patch.

            miniplane patch deployment/greeter -p '{"spec":{"template":{"metadata":{"annotations":{"settings-version":"2"}}}}}'
            miniplane step 12

explanation: |
  A process gets its variables when it starts, and nothing can change them from outside. A
  `subPath` mount is also fixed at the start. The kubelet does update a mounted folder: after 5
  seconds here, and after a minute or so on a real cluster. Even then, the program must read the
  file again.

  Until you replace the Pods, the change is waiting for any container that happens to restart. So
  many teams put a hash of the settings in the template, and each change then starts a rollout.
evidence:
  - that: when the ConfigMap changed
    writes: configmap/settings
    show: [to.data.greeting]
  - that: the Pods now
    objects: pod/greeter-*
    show: [AGE, RESTARTS]

solution:
  - *change
  - step: 8
  - &restart
    patch: deployment/greeter
    with: {spec: {template: {metadata: {annotations: {settings-version: "2"}}}}}
    why: Any change to the template starts a rolling update.
  - step: 12
wrong:
  the same manifest again:
    - *change
    - {apply: greeter.yaml, why: The template is the same as before. So nothing is replaced.}
    - step: 12
  both Pods at once:
    - *change
    - {delete: pod/greeter-*, why: Both Pods go at once.}
    - step: 8
  only one Pod:
    - *change
    - {delete: pod/greeter-*, first: true, why: The other Pod keeps the old value.}
    - step: 8
  a fixed value:
    - *change
    - patch: deployment/greeter
      with:
        spec:
          template:
            spec: {containers: [{name: app, env: [{name: GREETING, value: bonjour, valueFrom: null}]}]}
      why: The value no longer comes from the ConfigMap.
    - step: 12
