- kinds: &databases [RedisCluster, CassandraCluster, FoundationDBCluster]
  each: {event: backup, with: {backup: {url: "s3://bucket"}}}
  fields: &backup
    backup.url: {a: "s3://a", b: "s3://b/folder"}
    backup.credentialsSecretName: {a: a, b: b}
    backup.serviceAccountName: {a: a, b: b}
    backup.bandwidth: {a: 10Mi, b: 20Mi}
    backup.resources: {a: {requests: {cpu: 1}}, b: {limits: {cpu: 2}}}
    backup.retention.count: {a: 2, b: 3}
    backup.retention.days: {a: 2, b: 3}
    backup.timeoutSeconds: {a: 10, b: 600}
    backup.schedule: {a: 0 3 * * *, b: 0 4 * * *, event: "", wait: 1m}
    backup.timeZone: {a: Asia/Tokyo, b: America/Lima, event: "", wait: 1m, with: {backup: {schedule: 0 3 * * *}}}
- kinds: [KubernetesCluster]
  each: {event: backup, with: {backup: {url: "s3://bucket", encryptionSecretName: a}}}
  fields: *backup
- kinds: *databases
  fields:
    backup: {a: {url: "s3://a", schedule: 0 3 * * *}, b: {url: "s3://b"}, wait: 1m}
- kinds: [RedisCluster, CassandraCluster]
  fields:
    backup.encryptionSecretName: {a: a, b: b, event: backup, with: {backup: {url: "s3://bucket"}}}
- kinds: [FoundationDBCluster]
  fields:
    backup.encryptionSecretName: {a: a, forbidden: have the bucket encrypt them, with: {backup: {url: "s3://bucket"}}}
- kinds: [KubernetesCluster]
  fields:
    backup: {a: {url: "s3://a", encryptionSecretName: a, schedule: 0 3 * * *}, b: {url: "s3://b", encryptionSecretName: a}}
    backup.encryptionSecretName: {a: a, b: b, needed: name a Secret, event: backup, with: {backup: {url: "s3://bucket"}}}

- kinds: [RedisCluster, CassandraCluster, FoundationDBCluster, KubernetesCluster]
  each: {effect: creation, with: {restore: {url: "s3://bucket/earlier"}}}
  fields:
    restore: {a: {backup: a}, b: {url: "s3://b"}, refused: {set: make a new cluster with it}}
    restore.url: {a: "s3://a", b: "s3://b", needed: give either this or backup}
    restore.backup: {a: a, b: b, needed: give either this or backup, blames: restore.url, with: {restore: {url: null}}}
    restore.credentialsSecretName: {a: a, b: b}
    restore.encryptionSecretName: {a: a, b: b}
    restore.serviceAccountName: {a: a, b: b}
    restore.bandwidth: {a: 10Mi, b: 20Mi}
    restore.resources: {a: {requests: {cpu: 1}}, b: {limits: {cpu: 2}}}
- kinds: [CassandraCluster]
  each: &restoring {effect: creation, with: {restore: {url: "s3://bucket/earlier"}}}
  fields:
    restore.keyspaces: {a: [shop], b: [logs]}
- kinds: [FoundationDBCluster]
  each: *restoring
  fields:
    restore.time: {a: "2029-01-01T00:00:00Z", b: "2029-02-01T00:00:00Z"}
- kinds: [RedisCluster, FoundationDBCluster, KubernetesCluster]
  each: *restoring
  fields:
    restore.keyspaces: {a: [shop], forbidden: remove it}
- kinds: [RedisCluster, CassandraCluster, KubernetesCluster]
  each: *restoring
  fields:
    restore.time: {a: "2029-01-01T00:00:00Z", forbidden: remove it}

- kinds: [Backup]
  each: {refused: {change: make another Backup}, by: test/fields/backup_test.go TestABackupIsTakenByTheClusterThatItNames}
  fields:
    cluster.kind: {a: RedisCluster, b: CassandraCluster}
    cluster.name: {a: a, b: b}
