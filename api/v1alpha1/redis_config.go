package v1alpha1

// RedisOwnedKeys lists the settings that config may not hold, because Theseus sets them or
// depends on their defaults. Each old name stands beside its new one.
func RedisOwnedKeys() []string {
	return []string{
		// Where the server listens, and what it tells others.
		"bind", "bind-source-addr", "port", "protected-mode", "unixsocket",
		"tls-port", "tls-cluster", "tls-replication", "tls-auth-clients",
		"tls-cert-file", "tls-key-file", "tls-client-cert-file", "tls-client-key-file", "tls-ca-cert-file",
		"cluster-enabled", "cluster-port", "cluster-config-file",
		"cluster-announce-ip", "cluster-announce-port", "cluster-announce-bus-port",
		"cluster-announce-tls-port", "cluster-announce-hostname",
		"replica-announce-ip", "slave-announce-ip", "replica-announce-port", "slave-announce-port",
		// Who may log in.
		"requirepass", "user", "aclfile", "masterauth", "primaryauth", "masteruser", "primaryuser",
		"rename-command",
		// Who follows whom.
		"replicaof", "slaveof", "cluster-allow-replica-migration",
		"cluster-replica-validity-factor", "cluster-slave-validity-factor",
		// Where the data lies, and that it survives a stop.
		"dir", "dbfilename", "appendonly", "appendfilename", "appenddirname", "shutdown-on-sigterm",
		// The process.
		"daemonize", "supervised", "pidfile", "logfile", "include",
	}
}
