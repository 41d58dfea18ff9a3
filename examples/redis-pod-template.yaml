# Members on dedicated nodes, with a label and a variable of your own, updated one at a time.
apiVersion: theseus.dev/v1alpha1
kind: RedisCluster
metadata:
  name: orders
spec:
  image: valkey/valkey:9.1.0
  resources:
    requests: {cpu: 1, memory: 4Gi}
    limits: {memory: 4Gi}
  storage:
    size: 20Gi
  resharding:
    maxSlotsPerSecond: 200
  updates:
    batch: Member
  podTemplate:
    metadata:
      labels: {team: checkout}
    spec:
      nodeSelector: {pool: databases}
      tolerations:
        - {key: dedicated, value: databases, effect: NoSchedule}
      containers:
        - name: redis # the server's container; any other name adds a sidecar
          env:
            - {name: TZ, value: UTC}
