# Three shards with one replica each, on volumes. Only the image is required.
apiVersion: theseus.dev/v1alpha1
kind: RedisCluster
metadata:
  name: cache
spec:
  image: valkey/valkey:9.1.0
  shards: 3
  replicasPerShard: 1
  zones: [a, b, c] # leave out to use the zones of your nodes
  resources:
    limits: {memory: 512Mi}
  storage:
    size: 1Gi
  config:
    maxmemory-policy: noeviction
  updates:
    batch: Zone
