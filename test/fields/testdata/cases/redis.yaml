- kinds: [RedisCluster]
  fields:
    image: {a: "redis:7.4.7", b: "redis:8.8.0"}
    version: {a: "7.2", b: "8.8", effect: plan, then: {image: "example.com/redis:own"}}
    shards: {a: 1, b: 2}
    replicasPerShard: {a: 2, b: 0}
    zones: {a: [b], b: [c], with: {replicasPerShard: 2}}
    config: {a: {maxmemory-policy: allkeys-lru}, b: {io-threads: 2}}
    storage: {a: {size: 1Gi}, b: {size: 2Gi}, refused: {unset: "keep it, or make a new cluster"}}
    exporter: {a: {image: "exporter:1"}, b: {image: "exporter:2"}}
    exporter.image: {a: "exporter:1", b: "exporter:2", with: {exporter: {}}}
    exporter.resources: {a: {requests: {cpu: 1}}, b: {limits: {cpu: 2}}, with: {exporter: {image: "exporter:1"}}}
    externalAccess.domain: {a: a.example.com, b: b.example.com, needed: give a domain, with: {externalAccess: {type: NodePort}}}
    updates.allowDowntime: {a: false, b: true, by: internal/engine/redis/testdata/scenarios/no-room-for-cover.txt}
    updates.strategy: {a: Replace, b: Restart, effect: course}
    updates.acceptIrreversible: {a: "9.0", b: "9.1", effect: plan, with: {image: "redis:7.2.11"}, then: {image: "valkey/valkey:9.1.0"}}
    resharding.maxSlotsPerSecond: {a: 10, b: 100, by: test/e2e/fleet_test.go TestFleetMovesTakeTurns}

- kinds: [RedisCluster]
  each: {wait: 1h}
  fields:
    auth.passwordSecret: {a: {name: a}, b: {name: b}, stays: clients keep the password that they have}
    auth.passwordSecret.name: {a: a, b: b, with: {auth: {passwordSecret: {}}}}
    auth.passwordSecret.key: {a: second, b: third, with: {auth: {passwordSecret: {name: a}}}}
- kinds: [RedisCluster]
  fields:
    auth.overlapSeconds: {a: 3000, b: 1, effect: course, wait: 1h, with: {auth: {passwordSecret: {name: a}}}, then: {auth: {passwordSecret: {name: b}}}}
- kinds: [RedisCluster]
  each: {wait: 1h, with: {auth: {users: [&app {name: app, rules: +get, passwordSecret: {name: a}}]}}}
  fields:
    auth.users: {a: [*app], b: [{name: admin, rules: +set, passwordSecret: {name: b}}, *app]}
    auth.users.name: {a: one, b: two}
    auth.users.rules: {a: +get, b: ~* +@read}
    auth.users.passwordSecret.name: {a: a, b: b}
    auth.users.passwordSecret.key: {a: second, b: third}

- kinds: [RedisCluster]
  each: {with: {adopt: {addresses: ["old:6379"]}}}
  fields:
    adopt: &adopt {a: {addresses: ["a:6379"]}, b: {addresses: ["b:6379"]}, refused: {set: make a new cluster with it}, by: test/e2e/adopt_redis_test.go TestAdoptRedis}
    adopt.addresses: {a: ["a:6379"], b: ["b:6379"], by: test/e2e/adopt_redis_test.go TestAdoptRedis}
    adopt.intent: {a: TakeOver, b: Abandon, by: internal/engine/redis/testdata/scenarios/adopt-abandoned.txt}
    adopt.username: {a: one, b: two, with: {adopt: {passwordSecret: {name: a}}}, effect: creation}
    adopt.passwordSecret: {a: {name: a}, b: {name: b}, effect: creation}
    adopt.passwordSecret.name: {a: a, b: b, effect: creation, with: {adopt: {passwordSecret: {}}}}
    adopt.passwordSecret.key: {a: second, b: third, effect: creation, with: {adopt: {passwordSecret: {name: a}}}}
- kinds: [RedisCluster]
  each: *adopt
  fields:
    adopt: {status: {adopting: true}, refused: {set: null, unset: set its intent to Abandon}}
- kinds: [RedisCluster]
  fields:
    adopt: {a: {addresses: ["a:6379"]}, forbidden: remove one, status: {adopting: true}, with: {restore: {url: "s3://bucket"}}}
