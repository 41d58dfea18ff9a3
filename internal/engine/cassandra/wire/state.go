package wire

// State is what an agent knows of its server. What could not be read fails the whole request.
type State struct {
	// Hostname is the pod's DNS name.
	Hostname string `json:"hostname"`
	// Release is that of the image, such as 5.0.9. It is known before the server starts.
	Release string `json:"release"`
	Mode    Mode   `json:"mode"`
	// Begun is true once a Join has been taken on this volume, which may therefore hold data.
	Begun bool `json:"begun,omitempty"`
	// HostID is the server's own, from when it is first seen and for as long as the volume lasts.
	HostID string `json:"hostID,omitempty"`
	// Started is when the server's process began, in Unix milliseconds.
	Started int64 `json:"started,omitempty"`
	// Serving is true while the server takes clients.
	Serving bool `json:"serving,omitempty"`
	// Secured is true once ControlUser has logged in through this member, and found the default superuser disabled.
	Secured bool `json:"secured,omitempty"`
	// Problem says why it is not Secured, if an attempt has failed.
	Problem string `json:"problem,omitempty"`

	// Ring is the server's view, itself included. It is empty while the mode is Waiting or Starting.
	Ring []Node `json:"ring,omitempty"`
	// Schema is the version of the server's schema.
	Schema string `json:"schema,omitempty"`
	// LayoutTag changes whenever its Layout may have.
	LayoutTag string `json:"layoutTag,omitempty"`
	// Seeds are the names that it was last given.
	Seeds []string `json:"seeds,omitempty"`

	// Compatibility is what the server runs with, and NextCompatibility what its next start gets.
	Compatibility     Compatibility `json:"compatibility,omitempty"`
	NextCompatibility Compatibility `json:"nextCompatibility,omitempty"`

	// Owes lists the kinds of Task that changes to the cluster have made necessary here.
	Owes []Kind `json:"owes,omitempty"`
	// Unfilled lists the keyspaces that it has yet to copy from another datacenter.
	Unfilled []string `json:"unfilled,omitempty"`
	// Results holds the latest of each ID, for the last few dozen. They outlast a restart, except for one that it cut short.
	Results []Result `json:"results,omitempty"`

	// Load is the size of its data, Free the room left on its volume, and Streamed what its open streams have carried.
	Load     int64 `json:"load,omitempty"`
	Free     int64 `json:"free,omitempty"`
	Streamed int64 `json:"streamed,omitempty"`
}

// Mode is Waiting, or the server's operation mode.
type Mode string

// The modes that the planner tells apart. A server has others.
const (
	// Waiting is a member with no server process. Its agent starts one only on a Join, because the
	// member has never been Normal, or has begun a Decommission.
	Waiting        Mode = "WAITING"
	Starting       Mode = "STARTING"
	Joining        Mode = "JOINING"
	Normal         Mode = "NORMAL"
	Leaving        Mode = "LEAVING"
	Moving         Mode = "MOVING"
	Decommissioned Mode = "DECOMMISSIONED"
)

// UnknownDatacenter is that of a dead node which never told its own.
const UnknownDatacenter = "UNKNOWN_DC"

// Node is one that owns tokens, or is about to.
type Node struct {
	HostID string `json:"hostID"`
	// Address is an IP, with no port.
	Address    string `json:"address"`
	Datacenter string `json:"datacenter"`
	Rack       string `json:"rack"`
	// Mode is Normal, Joining, Leaving or Moving. One that is being removed is Leaving.
	Mode Mode `json:"mode"`
	Live bool `json:"live,omitempty"`
	// Tokens counts those that it owns.
	Tokens int `json:"tokens,omitempty"`
}

// Layout says where the replicas of every keyspace are, except for those local to each node.
type Layout struct {
	// Tag is the LayoutTag that it was read under.
	Tag        string      `json:"tag"`
	Placements []Placement `json:"placements"`
	// Ownership is, by host ID, the share of all tokens that a node holds for AuthKeyspace, from 0 to 1.
	Ownership map[string]float64 `json:"ownership,omitempty"`
}

// Placement is the keyspaces that have the same number of replicas in one datacenter.
type Placement struct {
	// Keyspaces are in order.
	Keyspaces []string `json:"keyspaces"`
	// Datacenter is empty for a strategy that ignores datacenters.
	Datacenter string `json:"datacenter,omitempty"`
	// Factor is above 0.
	Factor int `json:"factor"`
	// Replicas lists each set of host IDs that holds some range, once, and all in order.
	// It is empty if the datacenter has no nodes.
	Replicas [][]string `json:"replicas,omitempty"`
}
