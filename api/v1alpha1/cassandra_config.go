package v1alpha1

// CassandraOwnedKeys lists the keys of cassandra.yaml that config may not hold, because Theseus
// sets them or depends on their defaults.
func CassandraOwnedKeys() []string {
	return []string{
		// Where the server listens, and what it tells others.
		"listen_address", "listen_interface", "broadcast_address", "rpc_address", "rpc_interface", "broadcast_rpc_address",
		"storage_port", "ssl_storage_port", "native_transport_port", "native_transport_port_ssl", "start_native_transport",
		"client_encryption_options", "server_encryption_options",
		// Which ring it joins, where, and how.
		"cluster_name", "seed_provider", "endpoint_snitch", "partitioner", "auto_bootstrap", "initial_token",
		// Who may log in.
		"authenticator", "authorizer", "role_manager",
		// Where the data lies, and in which format.
		"data_file_directories", "local_system_data_file_directory", "commitlog_directory", "hints_directory",
		"saved_caches_directory", "cdc_raw_directory", "storage_compatibility_mode",
	}
}
