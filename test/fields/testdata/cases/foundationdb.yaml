- kinds: [FoundationDBCluster]
  fields:
    image: {a: "foundationdb/foundationdb:7.3.63", b: "foundationdb/foundationdb:7.3.79"}
    version: {a: "7.3.79", b: "7.4.5", effect: plan, then: {image: "example.com/foundationdb:own"}}
    zones: {a: [b], b: [c], stays: any zone will do}
    storage: {a: {size: 1Gi}, b: {size: 2Gi}, needed: give a size}
    config: &config {a: {max_trace_lines: 4}, b: {min_trace_severity: 8}}
    redundancy: {a: single, b: double, with: {faultDomain: Node}}
    faultDomain: {a: Node, b: Zone, refused: {set: make a new cluster, change: make a new cluster}}
    storageEngine: {a: memory, b: ssd-redwood-1, with: {processes: {storage: {count: 2}}}}
    secondsBetweenRecoveries: {a: 600, b: 1, effect: course}
    updates.allowDowntime: {a: false, b: true, effect: course}
    updates.strategy: {a: ReplaceTransactionSystem, b: Restart, effect: course}
    updates.acceptIrreversible: {a: "7.3", b: "7.4", effect: plan, then: {image: "foundationdb/foundationdb:7.4.5"}}

    roles.logs: {a: 1, b: 2, with: {processes: {log: {count: 3}}}}
    roles.commitProxies: {a: 2, b: 3}
    roles.grvProxies: {a: 2, b: 3}
    roles.resolvers: {a: 2, b: 3}

    processes.storage.count: &count {a: 3, b: 2}
    processes.log.count: *count
    processes.stateless.count: *count
    processes.storage.config: *config
    processes.log.config: *config
    processes.stateless.config: *config
    processes.storage.resources: &resources {a: {requests: {cpu: 1}}, b: {limits: {cpu: 2}}}
    processes.log.resources: *resources
    processes.stateless.resources: *resources
    processes.storage.storage: &storage {a: {size: 2Gi}, b: {size: 3Gi}, stays: a volume that is larger than wanted will do}
    processes.log.storage: *storage

    tls.disabled: {a: true, b: false, refused: {set: make a new cluster, change: make a new cluster}}
    tls.secretName: {a: a, b: b, wait: 24h, with: {tls: {disabled: false}}}
    tls.verifyPeers: {a: S.OU=a, b: S.OU=b, with: {tls: {disabled: false, secretName: a}}}

- kinds: [FoundationDBCluster]
  each: &own {with: {processes: {storage: {storage: {size: 1Gi}}, log: {storage: {size: 1Gi}}}}}
  fields:
    processes.storage.storage.size: &size {a: 2Gi, b: 3Gi}
    processes.log.storage.size: *size
    processes.storage.storage.storageClassName: &class {a: fast, b: slow, stays: with no class any will do}
    processes.log.storage.storageClassName: *class
- kinds: [FoundationDBCluster]
  each: *own
  fields:
    processes.storage.storage.size: &shrink {a: 3Gi, b: 2Gi, refused: {change: "keep the size, or raise it"}}
    processes.log.storage.size: *shrink

- kinds: [FoundationDBCluster]
  each: {with: {adopt: {connectionString: &old "old:a@10.0.0.1:4500"}}, by: &e2e test/e2e/adopt_foundationdb_test.go TestAdoptFoundationDB}
  fields:
    adopt: &adopt {a: {connectionString: *old}, b: {connectionString: "old:b@10.0.0.2:4500"}, refused: {set: make a new cluster with it}, by: *e2e}
    adopt.connectionString: {a: *old, b: "old:b@10.0.0.2:4500"}
    adopt.intent: {a: TakeOver, b: Abandon}
- kinds: [FoundationDBCluster]
  each: *adopt
  fields:
    adopt: {status: {adopting: true}, refused: {set: null, unset: set its intent to Abandon}}
- kinds: [FoundationDBCluster]
  fields:
    adopt: {a: {connectionString: *old}, forbidden: remove one, status: {adopting: true}, with: {restore: {url: "s3://bucket"}}}
