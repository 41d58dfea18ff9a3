# A cache that lives in memory only. A shard's data lasts as long as one of its copies runs.
apiVersion: theseus.dev/v1alpha1
kind: RedisCluster
metadata:
  name: pages
spec:
  image: redis:8.8.0
  replicasPerShard: 2
  resources:
    limits: {memory: 1Gi}
  config:
    maxmemory-policy: allkeys-lru
    maxmemory-samples: 10
    lazyfree-lazy-eviction: true
