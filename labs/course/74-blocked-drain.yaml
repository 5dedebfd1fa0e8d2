version: 1
name: blocked-drain
title: A drain that a budget stops
part: Other controllers
intro: |
  Before a node is repaired, it is drained. `kubectl drain` cordons it, and then asks the API server
  to evict each of its Pods. A PodDisruptionBudget says how many Pods of an application must stay
  available, and an eviction that would break it is refused.

  `shop` has two replicas, both on worker-01, and a budget with `minAvailable: 2`. worker-02 has
  plenty of room. The Pod in `drain.yaml` makes the same calls as `kubectl drain worker-01`, and
  logs the answers.

files:
  drain.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: drain
      labels: {app: drain}
    spec:
      nodeName: worker-02
      serviceAccountName: drain
      restartPolicy: Never
      containers:
        - name: drain
          image: curlimages/curl:8.10.1
          command:
            - sh
            - -c
            - |
              cd /var/run/secrets/kubernetes.io/serviceaccount
              api() {
                path=$1; shift
                curl -s --cacert ca.crt -H "Authorization: Bearer $(cat token)" \
                  "https://kubernetes.default.svc/api/v1/$path" "$@"
              }
              pods() {
                api "namespaces/default/pods?fieldSelector=spec.nodeName=worker-01" |
                  grep -o '"name": *"shop-[a-z0-9]*-[a-z0-9]*"' | cut -d '"' -f 4
              }
              api nodes/worker-01 -X PATCH -H "Content-Type: application/merge-patch+json" \
                -d '{"spec": {"unschedulable": true}}' -o /dev/null -w "Cordon worker-01: %{http_code}\n"
              while left=$(pods); [ -n "$left" ]; do
                for pod in $left; do
                  api namespaces/default/pods/$pod/eviction -H "Content-Type: application/json" \
                    -d '{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "'$pod'"}}' \
                    -o /dev/null -w "Evict $pod: %{http_code}\n"
                done
                sleep 5
              done
              echo "worker-01 is drained"

setup:
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: shop}
      spec:
        replicas: 2
        selector: {matchLabels: {app: shop}}
        template:
          metadata: {labels: {app: shop}}
          spec:
            containers:
              - {name: web, image: "nginx:1.27"}
  - apply:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: shop}
      spec: {minAvailable: 2, selector: {matchLabels: {app: shop}}}
  - apply: {apiVersion: v1, kind: ServiceAccount, metadata: {name: drain}}
  - apply:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: {name: drain}
      rules:
        - {apiGroups: [""], resources: [nodes], verbs: [patch]}
        - {apiGroups: [""], resources: [pods], verbs: [list]}
        - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  - apply:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: drain}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: drain}
      subjects: [{kind: ServiceAccount, name: drain, namespace: default}]
  - step: 4

questions:
  - ask: You drain worker-01. What happens?
    choose:
      - No Pod moves, however long you wait
      - A third Pod starts on worker-02, and then the two move in turn
      - The two Pods are evicted one at a time
      - The drain fails, and the node is uncordoned again
    explanation: A budget only refuses. Nothing starts a spare Pod to make an eviction possible.
  - ask: You delete one of the two Pods with `delete pod`. What does the budget do?
    choose:
      - Nothing, and the Pod is deleted
      - The budget refuses the deletion
      - It holds the Pod until a replacement is Ready
    explanation: A budget is asked only about evictions.

tasks:
  - do: |
      Start the drain, and read the answers that it gets. 429 means "not now". You can use
      `kubectl drain worker-01` in a second terminal instead.

          miniplane lab file drain.yaml | miniplane apply -f -
          miniplane step 12
          miniplane logs drain
          miniplane why pdb/shop
    checks:
      - that: an eviction was refused
        calls: pod/shop-*
        where: {subresource: eviction, code: 429}
    hints:
      - The Pod `drain` needs a few steps to start.
  - do: |
      Let the drain finish. Two Pods of `shop` must be available all the time, and the budget must
      stay as it is.
    checks:
      - that: the budget was not changed
        writes: pdb/shop
        where: {user: true, subresource: null}    # An eviction writes the budget's status.
        count: 0
      - that: the Deployment was never deleted
        writes: deployment/shop
        where: {verb: delete}
        count: 0
      - that: there were never fewer than two available Pods
        writes: deployment/shop
        where: {from.status.availableReplicas: "*", to.status.availableReplicas: {not: {atLeast: 2}}}
        count: 0
        show: [from.status.availableReplicas, to.status.availableReplicas]
      - that: worker-01 is cordoned
        objects: node/worker-01
        where: {spec.unschedulable: true}
      - that: no Pod of shop is left on it
        objects: pod/shop-*
        where: {NODE: worker-01}
        count: 0
      - that: two Pods of shop are Ready on worker-02
        objects: pod/shop-*
        where: {NODE: worker-02, READY: 1/1}
        count: {atLeast: 2}
    hints:
      - The budget allows as many evictions as there are Ready Pods above two.
      - |
        Add a replica. It starts on worker-02, because worker-01 is cordoned.

            miniplane scale deployment/shop --replicas 3
            miniplane step 20
            miniplane logs drain

explanation: |
  A Pod never moves. It is evicted, and only then does its ReplicaSet make another. With two of two
  needed, no Pod could go first. One spare replica let them go in turn.

  A budget that equals the replicas blocks every drain, and so every upgrade of a node. Keep a spare
  replica, or write the budget as `maxUnavailable: 1`.
evidence:
  - that: the evictions, and the answers
    calls: pod/shop-*
    where: {subresource: eviction}

solution:
  - &drain {apply: drain.yaml}
  - step: 4
  - {patch: deployment/shop, with: {spec: {replicas: 3}}}
  - step: 20
wrong:
  waiting: [*drain, {step: 20}]
  deleting the Pods: [*drain, {step: 4}, {delete: pod/shop-*}, {step: 8}]
  deleting one Pod at a time:
    - *drain
    - step: 4
    - &one {delete: pod/shop-*, where: {NODE: worker-01}, first: true}
    - step: 6
    - *one
    - step: 6
  a weaker budget: [*drain, {step: 4}, {patch: pdb/shop, with: {spec: {minAvailable: 1}}}, {step: 20}]
  no budget: [*drain, {step: 4}, {delete: pdb/shop}, {step: 12}]
