// Package planner decides what to do next to a Redis or Valkey Cluster. It is pure.
package planner

// Servers is the half of a snapshot that comes from the servers themselves.
type Servers struct {
	// Answered holds, by member, each server that answered and proved to be that member.
	Answered map[string]*Server `json:"answered,omitempty"`
	// Silent holds, by member, why a server that was asked did not answer.
	Silent map[string]string `json:"silent,omitempty"`
	// Absent lists, in order of ID, the nodes that some server knows and that did not answer.
	// Handshakes are left out.
	Absent []Node `json:"absent,omitempty"`
	// Unclaimed says what is known of the slots that have no owner.
	Unclaimed Unclaimed `json:"unclaimed,omitzero"`
	// Old is nil unless a cluster is being adopted.
	Old *OldCluster `json:"old,omitempty"`
	// FixedSettings lists the settings that one of the servers cannot change while it runs.
	// It is nil when that could not be read.
	FixedSettings []string `json:"fixedSettings,omitempty"`
}

// Server is what one server says of itself.
type Server struct {
	ID       string   `json:"id"`
	Software Software `json:"software"`
	// Lineage is the shard ID, which a replica takes from its primary and keeps when it is promoted.
	Lineage string `json:"lineage,omitempty"`
	// Follows is the ID of its primary, and empty for a primary.
	Follows string `json:"follows,omitempty"`
	// Synced is true for a replica whose link to that primary is up, with no sync in progress.
	Synced bool `json:"synced,omitempty"`
	// Loading is true while it reads its data from disk or from its primary.
	Loading bool `json:"loading,omitempty"`
	// Login is read only during an adoption.
	Login Login `json:"login,omitempty"`
	// Serving is true when its cluster_state is ok.
	Serving bool  `json:"serving,omitempty"`
	Epoch   int64 `json:"epoch,omitempty"`
	// Slots are those that a primary claims.
	Slots Slots `json:"slots,omitempty"`
	// Moves are the unfinished moves that a primary takes part in, on either side.
	Moves []Move `json:"moves,omitempty"`
	// Behind lists the answering members that this server does not know, or of whom it has
	// another address, role, primary, slots or epoch than they give themselves, or suspects
	// of failing. A long list is cut short.
	Behind []string `json:"behind,omitempty"`
	// Strangers lists the answering members with slots whose ID this server does not know.
	// It is filled only for a server with slots of its own.
	Strangers []string `json:"strangers,omitempty"`
	// Keyless are those of its slots that a stranger claims too, and in which it is seen to have no key.
	Keyless Slots `json:"keyless,omitempty"`

	Keys       int64 `json:"keys"`
	UsedMemory int64 `json:"usedMemory"`
	MaxMemory  int64 `json:"maxMemory,omitempty"`
	// Offset is how much of its shard's stream of writes it has.
	Offset int64 `json:"offset,omitempty"`
	// Lag is how many bytes a synced replica is behind its primary.
	Lag int64 `json:"lag,omitempty"`
}

// Move is slots on their way between two nodes, given by ID.
type Move struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Slots Slots  `json:"slots"`
	// Atomic is true for a job that the servers run, and false for slots marked open.
	Atomic bool `json:"atomic,omitempty"`
	// Problem is the last error of a job that is being retried.
	Problem string `json:"problem,omitempty"`
}

// Node is a server as its peers know it.
type Node struct {
	ID string `json:"id"`
	// Member is the member whose host name it announced, if it announced one of this cluster's.
	Member string `json:"member,omitempty"`
	// Foreign is true if it announced a host name that is not of this cluster.
	Foreign bool `json:"foreign,omitempty"`
	// Heard is true if some server is in touch with it.
	Heard bool `json:"heard,omitempty"`
	// Follows is the ID of its primary, and empty if any server takes it for a primary.
	Follows string `json:"follows,omitempty"`
	// Slots are those that any server believes it to own.
	Slots Slots `json:"slots,omitempty"`
	// Unaware lists the members that know it by an older epoch than others do.
	Unaware []string `json:"unaware,omitempty"`
}

// Software is a build of the server. The zero value is a build of which nothing is known.
type Software struct {
	Product Product `json:"product,omitempty"`
	Version string  `json:"version,omitempty"`
	// Format is the version of the RDB format that it writes.
	Format    int       `json:"format,omitempty"`
	Migration Migration `json:"migration,omitempty"`
}

// Product is Redis or Valkey.
type Product string

// The products.
const (
	Redis  Product = "Redis"
	Valkey Product = "Valkey"
)

// Migration is a protocol for moving slots.
type Migration string

const (
	// Classic moves keys batch by batch through open slots. Every server has it.
	Classic Migration = ""
	// AtomicImport is CLUSTER MIGRATION IMPORT. A node takes part in one job at a time.
	AtomicImport Migration = "import"
	// AtomicExport is CLUSTER MIGRATESLOTS. A node can receive from several at once.
	AtomicExport Migration = "export"
)
