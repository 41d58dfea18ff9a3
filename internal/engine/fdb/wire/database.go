package wire

// Database is what `status json` says. Unless it is Available, the rest may be missing.
type Database struct {
	// Available is true if it takes commits and its status is complete. Otherwise Problem says why not.
	Available bool   `json:"available,omitempty"`
	Problem   string `json:"problem,omitempty"`
	// Answered is true if a cluster controller gave the status, so that asking elsewhere would not help.
	Answered bool `json:"answered,omitempty"`
	// Pending is true if fdbcli has not returned yet, and is not overdue.
	Pending bool `json:"pending,omitempty"`
	// NeverCreated is true if the coordinators know of no database. They may have lost their disks.
	NeverCreated bool `json:"neverCreated,omitempty"`

	Connection Connection `json:"connection,omitzero"`
	// Unreachable lists those of its coordinators that do not answer.
	Unreachable   []string      `json:"unreachable,omitempty"`
	Configuration Configuration `json:"configuration,omitzero"`
	// Excluded lists the members that are excluded by their locality.
	Excluded  []string  `json:"excluded,omitempty"`
	Processes []Process `json:"processes,omitempty"`

	// Recovered is true once the last recovery is complete, and no older log is needed any more.
	Recovered            bool  `json:"recovered,omitempty"`
	SecondsSinceRecovery int64 `json:"secondsSinceRecovery,omitempty"`
	// LogsWhole is true if every log is healthy, and is one of the Processes.
	LogsWhole bool `json:"logsWhole,omitempty"`
	// Copies is the fewest that any data has. It is nil if the database does not say, as just after
	// a recovery. It shows lost storage only after a minute, and never that of a domain in Maintenance.
	Copies *int `json:"copies,omitempty"`
	// DataState is the database's own word, such as healing. While that lasts, Copies may count some
	// that are still being made.
	DataState   string      `json:"dataState,omitempty"`
	DataHealthy bool        `json:"dataHealthy,omitempty"`
	Maintenance Maintenance `json:"maintenance,omitzero"`
	// Clients is a sample of those that are connected, by the newest protocol that they speak.
	Clients []Client `json:"clients,omitempty"`
	Figures Figures  `json:"figures,omitzero"`
}

// Process is a server that reports to the cluster controller.
type Process struct {
	Member string `json:"member"`
	Run    string `json:"run,omitempty"`
	// ID lasts as long as its data, and Class is empty if it has none.
	ID       string `json:"id,omitempty"`
	Class    string `json:"class,omitempty"`
	Domain   string `json:"domain,omitempty"`
	Excluded bool   `json:"excluded,omitempty"`
	// Roles are the database's names for them, such as storage, log and commit_proxy.
	Roles []string `json:"roles,omitempty"`
	// Engines are those of its storage servers, as far as they tell. There are two while it migrates.
	Engines []string `json:"engines,omitempty"`
	// LagSeconds is how far its storage is behind the logs, or its disk behind that. It is nil if unknown.
	LagSeconds  *float64 `json:"lagSeconds,omitempty"`
	StoredBytes int64    `json:"storedBytes,omitempty"`
	FreeBytes   int64    `json:"freeBytes,omitempty"`
	TotalBytes  int64    `json:"totalBytes,omitempty"`
}

// Maintenance keeps the database from copying the data of one domain's storage elsewhere.
type Maintenance struct {
	// Domain is empty if there is none, and AllDomains if storage failures are ignored everywhere.
	Domain      string `json:"domain"`
	SecondsLeft int64  `json:"secondsLeft,omitempty"`
	// Ours is true if a BeginMaintenance set it.
	Ours bool `json:"ours,omitempty"`
}

// AllDomains is no domain's name.
const AllDomains = "(all)"

// Client is a program other than an agent's fdbcli.
type Client struct {
	Address string `json:"address"`
	Release string `json:"release"`
}

// Figures are only shown. Each is nil if the database does not give it.
type Figures struct {
	// The failures of domains that it could take, by its own count.
	ToleranceForData         *float64 `json:"toleranceForData,omitempty"`
	ToleranceForAvailability *float64 `json:"toleranceForAvailability,omitempty"`
	StoredBytes              *float64 `json:"storedBytes,omitempty"`
	MovingBytes              *float64 `json:"movingBytes,omitempty"`
	// The latencies of its own probe.
	StartSeconds  *float64 `json:"startSeconds,omitempty"`
	ReadSeconds   *float64 `json:"readSeconds,omitempty"`
	CommitSeconds *float64 `json:"commitSeconds,omitempty"`
	// The worst of any server.
	DataLagSeconds       *float64 `json:"dataLagSeconds,omitempty"`
	DurabilityLagSeconds *float64 `json:"durabilityLagSeconds,omitempty"`
	StorageQueueBytes    *float64 `json:"storageQueueBytes,omitempty"`
	LogQueueBytes        *float64 `json:"logQueueBytes,omitempty"`
	// Generation rises with each recovery.
	Generation *float64 `json:"generation,omitempty"`
}

// Proof is read in one transaction, on request, and covers dead storage servers too.
type Proof struct {
	// Excluded lists the members that are excluded by their locality.
	Excluded []string `json:"excluded,omitempty"`
	// Draining is true while any excluded server still has data. The database names those only by
	// their last address, which proves nothing about a member.
	Draining bool `json:"draining,omitempty"`
}
