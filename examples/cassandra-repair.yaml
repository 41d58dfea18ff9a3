# A full repair every Sunday, well within the default gc_grace_seconds of ten days.
apiVersion: theseus.dev/v1alpha1
kind: Operation
metadata:
  name: weekly-repair
spec:
  cluster: {kind: CassandraCluster, name: events}
  action: Repair
  schedule: "0 2 * * 0"
