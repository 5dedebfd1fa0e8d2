version: 1
name: least-role
title: The least role that works
part: Other controllers
intro: |
  A Pod calls the API server as its ServiceAccount, which at first may do next to nothing. A Role
  lists verbs on resources, and a RoleBinding gives that Role to the account.

  Every three seconds, the Pod `reporter` lists the Pods of its namespace, reads the log of one, and
  reads the Secret `mail`. It must not be able to read the other Secret, `bank`. So far its Role
  allows `get` on `pods`, and `list` on `secrets`.

files:
  role.yaml: |
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata:
      name: reporter
    rules:
      - apiGroups: [""]
        resources: [pods]
        verbs: [get]
      - apiGroups: [""]
        resources: [secrets]
        verbs: [list]

setup:
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: mail}, stringData: {password: letters}}
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: bank}, stringData: {password: money}}
  - apply: {apiVersion: v1, kind: ServiceAccount, metadata: {name: reporter}}
  - apply: role.yaml
  - apply:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: {name: reporter}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reporter}
      subjects: &account [{kind: ServiceAccount, name: reporter, namespace: default}]
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: shop, labels: {app: shop}}
      spec: {containers: [{name: web, image: "nginx:1.27"}]}
  - apply:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: program}
      data:
        ask: |
          #!/bin/sh
          path=$1; shift
          cd /var/run/secrets/kubernetes.io/serviceaccount
          curl -s --cacert ca.crt -H "Authorization: Bearer $(cat token)" \
            "https://kubernetes.default.svc/api/v1/namespaces/default/$path" "$@"
        allowed: |
          #!/bin/sh
          # Prints each VERB:RESOURCE:SUBRESOURCE:NAME that this Pod's account is allowed.
          cd /var/run/secrets/kubernetes.io/serviceaccount
          for right in "$@"; do
            echo "$right" | {
              IFS=: read verb resource subresource name
              printf '{"apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview",
                "spec": {"resourceAttributes": {"namespace": "default", "verb": "%s",
                "resource": "%s", "subresource": "%s", "name": "%s"}}}' \
                "$verb" "$resource" "$subresource" "$name" > /tmp/review
            }
            answer=$(curl -s --cacert ca.crt -H "Authorization: Bearer $(cat token)" \
              -H "Content-Type: application/json" -d @/tmp/review \
              https://kubernetes.default.svc/apis/authorization.k8s.io/v1/selfsubjectaccessreviews)
            case $answer in *'"allowed":'*false*) ;; *) echo "$right" ;; esac
          done
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: reporter, labels: {app: reporter}}
      spec:
        serviceAccountName: reporter
        containers:
          - name: app
            image: curlimages/curl:8.10.1
            command:
              - sh
              - -c
              - |
                while true; do
                  for path in pods pods/shop/log secrets/mail; do
                    /app/ask $path -o /dev/null -w "GET $path: %{http_code}\n"
                  done
                  sleep 3
                done
            volumeMounts: [{name: program, mountPath: /app}]
        volumes: [{name: program, configMap: {name: program, defaultMode: 493}}]
  - step: 4

questions:
  - ask: With `get` on `pods`, which of these may it do?
    match:
      Read the Pod `shop`: Allowed
      Do what `kubectl get pods` does: Forbidden
      Read the log of `shop`: Forbidden
    points: 3
    explanation: Asking for all Pods is the verb `list`. A log is a resource of its own, `pods/log`.
  - ask: It has `list` on `secrets`, but not `get`. What can it learn about `bank`?
    choose:
      - Everything, the password too
      - Its name and its keys, but no values
      - Only its name
      - Nothing
    explanation: A list holds whole objects. It is kubectl that shows you only the names.

tasks:
  - do: |
      See what `reporter` is refused (403). Then list the Secrets with its token, and find the
      password of `bank`. It is only encoded, in base64.

          miniplane logs reporter
          miniplane exec reporter -- /app/ask secrets
    checks:
      - that: reporter has listed the Secrets
        calls: secret
        where: {as: &reporter "system:serviceaccount:default:reporter", verb: list, code: 200}
    hints:
      - Run the command in the Pod `reporter`, before you change the Role.
  - do: |
      Change `role.yaml` so that the three calls of `reporter` succeed. It may read Pods and their
      logs in its own namespace, and the Secret `mail`, and nothing else.
    checks:
      - that: reporter may list the Pods, read a log, and read mail
        try:
          - {get: pod, as: *reporter}
          - {exec: pod/reporter, command: /app/ask pods/shop/log --fail -S -o /dev/null}
          - {get: secret/mail, as: *reporter}
      - that: it cannot read any other Secret
        try:
          - {get: secret, as: *reporter, refused: 403}
          - {get: secret/bank, as: *reporter, refused: 403}
      - that: it has no other right, so `/app/allowed` prints none of the rights that it tries
        try:
          - {get: pod, namespace: kube-system, as: *reporter, refused: 403}
          - exec: pod/reporter
            command: >-
              /app/allowed watch:secrets list:configmaps get:configmaps create:pods:exec
              create:pods update:pods patch:pods delete:pods
              create:secrets update:secrets::mail patch:secrets::mail delete:secrets::mail
            expect: {output: null}
    hints:
      - A refusal names the verb and the resource. Read one with `/app/ask pods` in the Pod.
      - "`resourceNames: [mail]` limits a rule to one object. The old rule for Secrets has to go."
      - |
        Edit `role.yaml`, or use this patch.

            miniplane patch role/reporter -p '{"rules":[{"apiGroups":[""],"resources":["pods"],"verbs":["list"]},{"apiGroups":[""],"resources":["pods/log"],"verbs":["get"]},{"apiGroups":[""],"resources":["secrets"],"resourceNames":["mail"],"verbs":["get"]}]}'
            miniplane step 3
            miniplane logs reporter

explanation: |
  The verbs are the API's, and not kubectl's. None includes another: `get` does not allow `list`,
  and `pods` does not include `pods/log`. But `list` and `watch` return whole objects, so on Secrets
  they give away more than `get` on one name.

  Rules only add. There is no rule that denies, so you cannot allow all Secrets but one. Start with
  nothing, and add what each refusal names. The change took effect at once, with no new Pod.
evidence:
  - that: the calls of reporter for Secrets
    calls: secret
    where: {as: *reporter}

solution:
  - &leak {exec: pod/reporter, command: /app/ask secrets}
  - patch: role/reporter
    with:
      rules:
        - &pods {apiGroups: [""], resources: [pods], verbs: [list]}
        - &logs {apiGroups: [""], resources: [pods/log], verbs: [get]}
        - &mail {apiGroups: [""], resources: [secrets], resourceNames: [mail], verbs: [get]}
  - step: 3
wrong:
  no rule for logs: [*leak, {patch: role/reporter, with: {rules: [*pods, *mail]}}]
  get on every Secret:
    - *leak
    - patch: role/reporter
      with: {rules: [*pods, *logs, {apiGroups: [""], resources: [secrets], verbs: [get]}]}
  the old rule left in:
    - *leak
    - patch: role/reporter
      with: {rules: [*pods, *logs, *mail, {apiGroups: [""], resources: [secrets], verbs: [list]}]}
  watch on Secrets:
    - *leak
    - patch: role/reporter
      with: {rules: [*pods, *logs, *mail, {apiGroups: [""], resources: [secrets], verbs: [watch]}]}
  every verb on Pods:
    - *leak
    - patch: role/reporter
      with: {rules: [*logs, *mail, {apiGroups: [""], resources: [pods], verbs: ["*"]}]}
  the built-in role view:
    - *leak
    - {patch: role/reporter, with: {rules: [*mail]}}
    - apply:
        apiVersion: rbac.authorization.k8s.io/v1
        kind: RoleBinding
        metadata: {name: view}
        roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
        subjects: *account
