# A Pod of 10 CPUs for clusters/unequal.yaml. Two nodes are filtered out, and the other two scored.
# It needs: miniplane up --cluster examples/clusters/unequal.yaml --scheduler-policy least-allocated
apiVersion: v1
kind: Pod
metadata:
  name: big-pod
  labels:
    app: big-pod
spec:
  containers:
    - name: web
      image: nginx:1.27
      resources:
        requests:
          cpu: "10"
          memory: 1Gi
