# Three nodes, one in each zone. A keyspace with three replicas outlives the loss of any.
apiVersion: theseus.dev/v1alpha1
kind: CassandraCluster
metadata:
  name: events
spec:
  image: cassandra:5.0.9
  resources:
    limits:
      memory: 2Gi # half of it is heap
  storage:
    size: 10Gi
  datacenters:
    - name: dc1
      racks:
        - {name: r1, zone: a, nodes: 1}
        - {name: r2, zone: b, nodes: 1}
        - {name: r3, zone: c, nodes: 1}
