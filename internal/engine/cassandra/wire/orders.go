package wire

// Join has a Waiting agent start its server. Any other ignores it.
type Join struct {
	// For is the Hostname of the member that it is meant for. Any other refuses it, since pods swap addresses.
	For string `json:"for"`
	// Seeds are DNS names. Without any, the member founds a cluster.
	Seeds []string `json:"seeds,omitempty"`
	// Replace is the address of a dead node whose tokens it takes over. It may be the member's own.
	Replace string `json:"replace,omitempty"`
	// AllocateFor is the replication factor that its tokens are chosen for, unless its settings name one.
	AllocateFor   int           `json:"allocateFor"`
	Compatibility Compatibility `json:"compatibility,omitempty"`
}

// Task is work that an agent does in the background, one at a time. State shows it as soon as it
// has been taken. While it runs, the same ID is ignored and any other is refused.
type Task struct {
	// For is as in a Join.
	For  string `json:"for"`
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	// Schema, if given, is the version that the task was planned for. It fails under any other.
	Schema string `json:"schema,omitempty"`
	// Keyspaces limits a kind that works keyspace by keyspace. By default it takes all.
	Keyspaces []string `json:"keyspaces,omitempty"`
	// Source is the datacenter that a Rebuild streams from.
	Source string `json:"source,omitempty"`
	// HostID is the dead node of a RemoveNode.
	HostID string `json:"hostID,omitempty"`
	// Force lets a Decommission leave fewer nodes than replicas.
	Force bool `json:"force,omitempty"`
	// Factors are those of a Replicate, by datacenter.
	Factors map[string]int `json:"factors,omitempty"`
	// Foreign names the datacenters among those in which a Replicate leaves each keyspace as it is.
	Foreign []string `json:"foreign,omitempty"`
	// Through are seeds of an adopted cluster, for a Replicate by a member that has no logins yet.
	Through []string `json:"through,omitempty"`
	// Compatibility is that of a SetCompatibility.
	Compatibility Compatibility `json:"compatibility,omitempty"`
}

// Kind says what a Task does. Plans show it as the action.
type Kind string

// The kinds. One that is owed is settled only by a Task that names no keyspaces.
const (
	Decommission Kind = "decommission"
	RemoveNode   Kind = "removenode"
	Compact      Kind = "compact"
	Flush        Kind = "flush"
	// Replicate gives the SystemKeyspaces NetworkTopologyStrategy with the Factors.
	Replicate Kind = "replicate"
	// SetCompatibility sets NextCompatibility. It never goes back.
	SetCompatibility Kind = "set-compatibility"
	// OweRebuild adds the Keyspaces to the member's Unfilled. A Rebuild that names them takes them off.
	OweRebuild Kind = "owe-rebuild"
	// Extend gives the Keyspaces the Factors, in those datacenters where they have no replica.
	Extend Kind = "extend"
	// OweRepair makes the member owe a Repair.
	OweRepair Kind = "owe-repair"

	// Cleanup is owed once the ring has a token that it lacked when the member was first Normal, or last cleaned up.
	Cleanup Kind = "cleanup"
	// Repair is a full one, of all the member's ranges. It is owed by a member that replaced a dead node, rebuilt a user's keyspace, or was told to.
	Repair Kind = "repair"
	// Rebuild is owed by a member whose datacenter had no replica of AuthKeyspace when it joined, once it has one.
	// The founder owes none.
	Rebuild Kind = "rebuild"
	// RepairLogins repairs AuthKeyspace and DistributedKeyspace. It is owed once AuthKeyspace has another
	// factor in the member's datacenter than when the member was first Normal, or last did this.
	// SimpleStrategy's factor counts as the datacenter's.
	RepairLogins Kind = "repair-logins"
	// UpgradeSSTables is owed by a Native member that has run in the formats of Cassandra 4.
	UpgradeSSTables Kind = "upgradesstables"
)

// Result is how a Task stands.
type Result struct {
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	// Ended is in Unix seconds, and 0 while the task runs.
	Ended int64 `json:"ended,omitempty"`
	// Error is the server's reason for a failure, on one line.
	Error string `json:"error,omitempty"`
	// Progress is a short text that changes as the work advances, such as "keyspace shop, 2 of 5".
	Progress string `json:"progress,omitempty"`
}
