# A Pod with no owner. Once it is deleted, nothing brings it back.
apiVersion: v1
kind: Pod
metadata:
  name: bare-pod
  labels:
    app: bare-pod
spec:
  terminationGracePeriodSeconds: 2
  containers:
    - name: web
      image: nginx:1.27
      resources:
        requests:
          cpu: 500m
          memory: 256Mi
        limits:
          cpu: 1000m
          memory: 512Mi
