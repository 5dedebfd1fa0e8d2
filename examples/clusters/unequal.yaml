# Four nodes of 4, 4, 12 and 16 CPUs, for `miniplane up --cluster`. Try big-pod.yaml on them.
version: 1
nodes:
  - name: worker-01
    cpu: "4"
    memory: 16Gi
  - name: worker-02
    cpu: "4"
    memory: 16Gi
  - name: worker-03
    cpu: "12"
    memory: 16Gi
  - name: worker-04
    cpu: "16"
    memory: 16Gi
