# The simulation has no loop for Operations.
- kinds: [Operation]
  each: {refused: {set: &another make another Operation, change: *another, unset: *another}}
  fields:
    cluster.kind: {a: RedisCluster, b: CassandraCluster, with: {action: Restart}, by: &restarts test/e2e/operation_test.go TestOperationRestartsAndReplaces}
    cluster.name: {a: a, b: b, by: *restarts}
    action: {a: Restart, b: Replace, by: *restarts}
    zone: {a: a, b: b, by: *restarts}
    member: {a: db-0, b: db-1, by: *restarts}
    datacenter: {a: dc1, b: dc2, by: &datacenters test/e2e/cassandra_test.go TestCassandraDatacenters}
    rack: {a: r1, b: r2, with: {datacenter: dc1}, by: *datacenters}
    source: {a: dc2, b: dc3, needed: Rebuild needs the datacenter, with: {action: Rebuild, datacenter: dc1}, by: *datacenters}
    keyspaces: {a: [shop], b: [logs], by: test/e2e/cassandra_test.go TestCassandraOneNode}
    command: {a: "true", b: "false", with: {cluster: {kind: KubernetesCluster}, action: Reboot}, by: test/e2e/kubernetes_upkeep_test.go TestKubernetesUpkeep}
    backup: {a: a, b: b, with: {cluster: {kind: KubernetesCluster}, action: Recover, member: 10.0.0.1}, by: test/e2e/backup_kubernetes_test.go TestBackupKubernetes}
- kinds: [Operation]
  fields:
    schedule: {a: 0 3 * * *, b: 0 4 * * *, refused: {set: *another, unset: *another}, by: internal/controller/operation_test.go TestEditedScheduleCountsFromNow}
    timeZone: {a: Asia/Tokyo, b: Europe/Athens, with: {schedule: 0 3 * * *}, by: internal/controller/operation_test.go TestScheduleIsInItsTimeZone}
    historyLimit: {a: 1, b: 2, by: internal/controller/operation_test.go TestHistoryKeepsTheLatest}
