# Keys that the distribution sets, at its values. A key's mere presence matters too: the server
# refuses a file that has a setting under both its old name and its new one.
cluster_name: 'Test Cluster'
num_tokens: 16
allocate_tokens_for_local_replication_factor: 3
partitioner: org.apache.cassandra.dht.Murmur3Partitioner
endpoint_snitch: SimpleSnitch
seed_provider:
  - class_name: org.apache.cassandra.locator.SimpleSeedProvider
    parameters:
      - seeds: "127.0.0.1:7000"

listen_address: localhost
# broadcast_address:
storage_port: 7000
ssl_storage_port: 7001
internode_compression: dc
inter_dc_tcp_nodelay: false
rpc_address: localhost
# broadcast_rpc_address:
start_native_transport: true
native_transport_port: 9042

authenticator: AllowAllAuthenticator
authorizer: AllowAllAuthorizer
network_authorizer: AllowAllNetworkAuthorizer
role_manager: CassandraRoleManager
roles_validity: 2000ms
permissions_validity: 2000ms
credentials_validity: 2000ms
server_encryption_options:
  internode_encryption: none
  keystore: conf/.keystore
  truststore: conf/.truststore
  require_client_auth: false
client_encryption_options:
  enabled: false
  keystore: conf/.keystore
  require_client_auth: false

commitlog_sync: periodic
commitlog_sync_period: 10000ms
commitlog_segment_size: 32MiB
commit_failure_policy: stop
disk_failure_policy: stop
hinted_handoff_enabled: true
max_hint_window: 3h
auto_snapshot: true
incremental_backups: false

memtable_allocation_type: heap_buffers
key_cache_size:
row_cache_size: 0MiB
counter_cache_size:
compaction_throughput: 64MiB/s
concurrent_reads: 32
concurrent_writes: 32
concurrent_counter_writes: 32

read_request_timeout: 5000ms
range_request_timeout: 10000ms
write_request_timeout: 2000ms
request_timeout: 10000ms
tombstone_warn_threshold: 1000
tombstone_failure_threshold: 100000
batch_size_warn_threshold: 5KiB
batch_size_fail_threshold: 50KiB
materialized_views_enabled: false
user_defined_functions_enabled: false
