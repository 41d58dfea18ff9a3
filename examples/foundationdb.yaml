# Two copies over three zones, with mutual TLS. Clients mount the Secret orders-foundationdb.
apiVersion: theseus.dev/v1alpha1
kind: FoundationDBCluster
metadata:
  name: orders
spec:
  image: foundationdb/foundationdb:7.3.79
  redundancy: double
  zones: [a, b, c]
  processes:
    storage: {count: 3}
    log: {count: 3}
    stateless: {count: 2}
  resources:
    limits: {memory: 2Gi}
  storage:
    size: 10Gi
