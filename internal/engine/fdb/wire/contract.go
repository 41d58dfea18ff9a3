// Package wire is what the operator and the agent of a FoundationDB member say to each other.
// Old agents live long, so nothing here may change its meaning. It does no I/O.
package wire

// Port is the server's, with TLS or without.
const Port = 4500

// The agent's paths.
const (
	// StatePath serves a State, DatabasePath a Database, and ProofPath a Proof.
	StatePath    = "/v1/foundationdb/state"
	DatabasePath = "/v1/foundationdb/database"
	ProofPath    = "/v1/foundationdb/proof"
	// JoinPath takes a Join, and OrderPath an Order.
	JoinPath  = "/v1/foundationdb/join"
	OrderPath = "/v1/foundationdb/order"
)

// The process classes, which are the members' groups.
const (
	Storage   = "storage"
	Log       = "log"
	Stateless = "stateless"
)

// A pod's settings are knobs, whose names have no capitals, and these.
const (
	// SettingMemory is the container's memory, in MiB. Without it the server keeps its defaults.
	SettingMemory = "memoryMiB"
	// SettingByNode is present if the member's fault domain is its node.
	SettingByNode      = "domainIsNode"
	SettingVerifyPeers = "verifyPeers"
	// SettingPlacement only records which nodes the pod was allowed.
	SettingPlacement = "nodeSelection"
)

// EnvNode holds the name of the pod's node.
const EnvNode = "THESEUS_NODE"

// NoZone is the fault domain of a member that has no zone.
const NoZone = "default"

// State is what an agent knows without asking the database.
type State struct {
	// Hostname is the pod's DNS name.
	Hostname string `json:"hostname"`
	Release  string `json:"release"`
	// Connection is what its cluster file says. Without one, the server waits for a Join.
	Connection Connection `json:"connection,omitzero"`
	// Run names the server's present process, as its Process does. It is empty while there is none.
	Run           string `json:"run,omitempty"`
	UptimeSeconds int64  `json:"uptimeSeconds,omitempty"`
	// Used is true if the volume has the files of a storage server or a log.
	Used bool `json:"used,omitempty"`
	// RefusedKnobs are those that the server has said it ignores.
	RefusedKnobs []string `json:"refusedKnobs,omitempty"`
	// Busy is the kind of the Order that is being carried out.
	Busy OrderKind `json:"busy,omitempty"`
	// Failure is the error of the last Order, for some seconds after it ended.
	Failure string `json:"failure,omitempty"`
}
