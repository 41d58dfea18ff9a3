# base is as small as can be. large has several members in a zone, and restarts with no downtime. change outdates every member.
RedisCluster:
  base: {image: "redis:8.8.0", shards: 1, zones: [a], storage: {size: 1Gi}}
  large: {shards: 2, zones: [a, b]}
  change: &resources {resources: {requests: {cpu: 3}}}
CassandraCluster:
  base: {image: "cassandra:5.0.8", storage: {size: 1Gi}, updates: {allowDowntime: true}, datacenters: [{name: dc1, racks: [{name: r1, zone: a}]}]}
  large: {updates: null, datacenters: [{name: dc1, racks: [{name: r1, zone: a}, {name: r2, zone: b}, {name: r3, zone: c}]}]}
  change: *resources
FoundationDBCluster:
  base:
    {image: "foundationdb/foundationdb:7.3.63", storage: {size: 1Gi}, updates: {allowDowntime: true},
     redundancy: single, zones: [a], secondsBetweenRecoveries: 1, tls: {disabled: true}}
  large: {updates: null, redundancy: double, zones: null}
  change: *resources
KubernetesCluster:
  base:
    version: 1.33.4
    ssh: {secretName: key}
    updates: {allowDowntime: true}
    pools:
      - &control {name: control, role: ControlPlane, hosts: [{address: 10.0.0.1}]}
      - {name: workers, role: Worker, hosts: [{address: 10.0.0.2}]}
  large:
    pools:
      - *control
      - {name: workers, role: Worker, hosts: [{address: 10.0.0.2, zone: a}, {address: 10.0.0.3, zone: a}, {address: 10.0.0.4, zone: b}]}
  change: {kubelet: {maxPods: 50}}
Operation:
  base: {cluster: {kind: CassandraCluster, name: db}, action: Repair}
Backup:
  base: {cluster: {kind: RedisCluster, name: db}}
