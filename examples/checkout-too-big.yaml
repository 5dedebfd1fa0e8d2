# Each Pod requests 3 CPUs, and stays Pending: two nodes have 4 in all, but a Pod cannot be split.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
  labels:
    app: checkout
spec:
  replicas: 2
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app: checkout
  template:
    metadata:
      labels:
        app: checkout
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: web
          image: nginx:1.27
          resources:
            requests:
              cpu: 3000m
              memory: 256Mi
            limits:
              cpu: 3000m
              memory: 512Mi
