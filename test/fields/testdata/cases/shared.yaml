- kinds: &all [RedisCluster, CassandraCluster, FoundationDBCluster, KubernetesCluster]
  fields:
    whenDeleted: {a: Delete, b: Retain}
    deletionProtection: {a: true, b: false, by: charts/theseus/gitops_test.go checkProtection}

- kinds: &databases [RedisCluster, CassandraCluster, FoundationDBCluster]
  fields:
    resources: {a: {requests: {cpu: 1}}, b: {limits: {cpu: 2}}}
    podTemplate: {a: {metadata: {labels: {team: a}}}, b: {spec: {priorityClassName: high}}}
    storage.size: {a: 1Gi, b: 2Gi}
    storage.storageClassName: {a: fast, b: slow, stays: with no class any will do}
    networkPolicy: {a: {}, b: {clients: [{ipBlock: {cidr: 192.0.2.0/24}}]}}
    networkPolicy.clients: &peers {a: [{podSelector: {matchLabels: {app: a}}}], b: [{namespaceSelector: {}}], with: {networkPolicy: {}}}
    networkPolicy.scrapers: *peers
- kinds: *databases
  fields:
    storage.size: {a: 2Gi, b: 1Gi, refused: {change: "keep the size, or raise it"}}

- kinds: [RedisCluster, CassandraCluster]
  each: {with: {externalAccess: {type: LoadBalancer, domain: a.example.com}}}
  fields:
    externalAccess: {a: {type: NodePort, domain: a.example.com}, b: {type: HostNetwork}}
    externalAccess.type: {a: LoadBalancer, b: NodePort}
    externalAccess.annotations: {a: {scheme: internal}, b: {tier: gold}}
- kinds: [RedisCluster, CassandraCluster]
  fields:
    tls: {a: {}, b: {secretName: a}, wait: 1h, refused: {set: make a new cluster, unset: make a new cluster}}
    tls.secretName: {a: a, b: b, wait: 1h, with: {tls: {}}}

- kinds: *all
  each: {effect: course, large: true}
  fields:
    paused: {a: true, b: false}
    updates.batch: {a: None, b: Member}
    updates.canary: {a: 1, b: 100}
    updates.maxUnavailableZones: {a: 0, b: 3, event: outage}
# A run begins at midnight, UTC.
- kinds: *all
  each: {effect: course, with: {updates: {windows: [{schedule: 0 23 * * *, minutes: 600}]}}}
  fields:
    updates.windows: {a: [{schedule: 0 12 * * *, minutes: 60}], b: [{schedule: 0 12 * * *, minutes: 60}, {schedule: 0 0 * * *, minutes: 60}]}
    updates.windows.schedule: {a: 0 12 * * *, b: 0 0 * * *}
    updates.windows.minutes: {a: 30, b: 600}
    updates.windows.timeZone: {a: America/New_York, b: Europe/Athens}
- kinds: *databases
  each: {effect: course, large: true, then: {}}
  fields:
    disruptions.replaceAfterSeconds: {a: 10, b: 3600, event: outage}
    disruptions.replaceOnEviction: {a: true, b: false, event: eviction}
