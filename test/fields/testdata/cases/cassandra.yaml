- kinds: [CassandraCluster]
  fields:
    image: {a: "cassandra:5.0.8", b: "cassandra:5.0.9"}
    version: {a: "4.1", b: "5.0", effect: plan, then: {image: "example.com/cassandra:own"}}
    zones: {a: [a], forbidden: remove it}
    storage: {a: {size: 1Gi}, b: {size: 2Gi}, needed: give a size}
    config: &config {a: {concurrent_reads: 4}, b: {concurrent_writes: 8}}
    jvmOptions: &options {a: [-Da=1], b: [-Db=2]}
    externalAccess.domain: {a: a.example.com, b: b.example.com, with: {externalAccess: {type: NodePort}}}
    updates.allowDowntime: {a: false, b: true, effect: course}
    updates.strategy: {a: Replace, b: Restart, effect: course}
    updates.acceptIrreversible: {a: "4.1", b: "5.0", effect: plan, with: {image: "cassandra:4.1.10"}, then: {image: "cassandra:5.0.8"}}

    datacenters:
      a: [&dc1 {name: dc1, racks: [&r1 {name: r1, zone: a}]}, {name: dc2, racks: [*r1]}]
      b: [*dc1]
    datacenters.name: {a: dc1, b: dc2, refused: {change: add the new one}}
    datacenters.config: *config
    datacenters.jvmOptions: *options
    datacenters.resources: &resources {a: {requests: {cpu: 1}}, b: {limits: {cpu: 2}}}
    datacenters.storage: &storage {a: {size: 2Gi}, b: {size: 3Gi}, stays: a volume that is larger than wanted will do}
    datacenters.racks: {a: [*r1], b: [*r1, {name: r2, zone: b}]}
    datacenters.racks.name: {a: r1, b: r2, refused: {change: add the new one}}
    datacenters.racks.nodes: {a: 3, b: 2}
    datacenters.racks.zone: {a: b, b: c, stays: its members may run anywhere}
    datacenters.racks.config: *config
    datacenters.racks.jvmOptions: *options
    datacenters.racks.resources: *resources
    datacenters.racks.storage: *storage
- kinds: [CassandraCluster]
  each: &own {with: {datacenters: [{name: dc1, racks: [*r1], storage: {size: 1Gi}}]}}
  fields:
    datacenters.storage.size: {a: 2Gi, b: 3Gi}
    datacenters.storage.storageClassName: &class {a: fast, b: slow, stays: with no class any will do}
- kinds: [CassandraCluster]
  each: *own
  fields:
    datacenters.storage.size: &shrink {a: 3Gi, b: 2Gi, refused: {change: "keep the size, or raise it"}}
- kinds: [CassandraCluster]
  each: &racks {with: {datacenters: [{name: dc1, racks: [{name: r1, zone: a, storage: {size: 1Gi}}]}]}}
  fields:
    datacenters.racks.storage.size: {a: 2Gi, b: 3Gi}
    datacenters.racks.storage.storageClassName: *class
- kinds: [CassandraCluster]
  each: *racks
  fields:
    datacenters.racks.storage.size: *shrink

- kinds: [CassandraCluster]
  each: {effect: creation, with: {adopt: {clusterName: old, seeds: [old], keyspaces: [{name: shop}]}}}
  fields:
    adopt:
      {a: {clusterName: old, seeds: [a]}, b: {clusterName: old, seeds: [b]}, refused: {set: make a new cluster, unset: make a new cluster},
       by: &e2e test/e2e/adopt_cassandra_test.go TestAdoptCassandra}
    adopt.clusterName: {a: one, b: two, refused: {change: make a new cluster}}
    adopt.seeds: {a: [a], b: [b], by: *e2e}
    adopt.username: {a: one, b: two, with: {adopt: {passwordSecret: {name: a}}}}
    adopt.passwordSecret: {a: {name: a}, b: {name: b}}
    adopt.passwordSecret.name: {a: a, b: b, with: {adopt: {passwordSecret: {}}}}
    adopt.passwordSecret.key: {a: second, b: third, with: {adopt: {passwordSecret: {name: a}}}}
    adopt.keyspaces: {a: [{name: a}], b: [{name: b}], by: &scenario internal/engine/cassandra/testdata/scenarios/adopt.txt}
    adopt.keyspaces.name: {a: a, b: b, by: *scenario}
    adopt.keyspaces.replicas: {a: 1, b: 2, by: *scenario}
