package fdbagent

// status is as much of `status json` as Theseus reads. Any part may be missing.
type status struct {
	Client struct {
		Coordinators struct {
			Coordinators []struct {
				Address   string
				Reachable bool
			}
		}
		DatabaseStatus struct{ Available bool } `json:"database_status"`
		Messages       []message
	}
	Cluster clusterStatus
}

type message struct{ Name, Description string }

type clusterStatus struct {
	Messages         []message
	ConnectionString string `json:"connection_string"`
	Configuration    *configuration
	Processes        map[string]process
	Generation       *float64
	RecoveryState    *struct {
		Name, Description         string
		ActiveGenerations         int     `json:"active_generations"`
		SecondsSinceLastRecovered float64 `json:"seconds_since_last_recovered"`
	} `json:"recovery_state"`
	Logs []struct {
		Interfaces []struct {
			ID      string
			Healthy bool
		} `json:"log_interfaces"`
		FaultTolerance    *int `json:"log_fault_tolerance"`
		ReplicationFactor int  `json:"log_replication_factor"`
	}
	Data struct {
		TeamTrackers []struct {
			Primary bool
			State   struct {
				Name     string
				Healthy  bool
				Replicas *int `json:"min_replicas_remaining"`
			}
		} `json:"team_trackers"`
		MovingData *struct {
			InFlight float64 `json:"in_flight_bytes"`
			InQueue  float64 `json:"in_queue_bytes"`
		} `json:"moving_data"`
		StoredBytes *float64 `json:"total_kv_size_bytes"`
	}
	MaintenanceZone        string `json:"maintenance_zone"`
	IgnoresStorageFailures bool   `json:"data_distribution_disabled_for_ss_failures"`
	Clients                struct {
		SupportedVersions []struct {
			Release string `json:"client_version"`
			Clients []struct {
				Address  string
				LogGroup string `json:"log_group"`
			} `json:"max_protocol_clients"`
		} `json:"supported_versions"`
	}
	FaultTolerance struct {
		Data         *float64 `json:"max_zone_failures_without_losing_data"`
		Availability *float64 `json:"max_zone_failures_without_losing_availability"`
	} `json:"fault_tolerance"`
	LatencyProbe struct {
		Start  *float64 `json:"transaction_start_seconds"`
		Read   *float64 `json:"read_seconds"`
		Commit *float64 `json:"commit_seconds"`
	} `json:"latency_probe"`
	QoS struct {
		DataLag       lag      `json:"worst_data_lag_storage_server"`
		DurabilityLag lag      `json:"worst_durability_lag_storage_server"`
		StorageQueue  *float64 `json:"worst_queue_bytes_storage_server"`
		LogQueue      *float64 `json:"worst_queue_bytes_log_server"`
	}
}

type lag struct{ Seconds *float64 }

type configuration struct {
	Redundancy      string `json:"redundancy_mode"`
	Engine          string `json:"storage_engine"`
	Logs, Resolvers int
	CommitProxies   int                         `json:"commit_proxies"`
	GRVProxies      int                         `json:"grv_proxies"`
	Migration       string                      `json:"storage_migration_type"`
	Wiggle          int                         `json:"perpetual_storage_wiggle"`
	Excluded        []struct{ Locality string } `json:"excluded_servers"`
}

type process struct {
	Address  string
	Excluded bool
	Class    string `json:"class_type"`
	Locality struct {
		ID     string `json:"processid"`
		Member string `json:"instance_id"`
		Run    string `json:"run_id"`
		Domain string `json:"zoneid"`
	}
	Disk struct {
		Free  int64 `json:"free_bytes"`
		Total int64 `json:"total_bytes"`
	}
	Roles []role
}

type role struct {
	Role, ID      string
	DataLag       lag   `json:"data_lag"`
	DurabilityLag lag   `json:"durability_lag"`
	StoredBytes   int64 `json:"stored_bytes"`
	Metadata      struct {
		Engine string `json:"storage_engine"`
	} `json:"storage_metadata"`
}
