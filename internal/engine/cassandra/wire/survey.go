package wire

// Survey is what a cluster says of itself to a member that has yet to join it.
type Survey struct {
	ClusterName string `json:"clusterName"`
	Partitioner string `json:"partitioner"`
	// Releases and Datacenters are those of its nodes, in order, each once.
	Releases      []string      `json:"releases"`
	Datacenters   []string      `json:"datacenters"`
	Compatibility Compatibility `json:"compatibility,omitempty"`
	// Keyspaces are all that are replicated, and Unplaced those of them whose strategy ignores datacenters.
	Keyspaces []string `json:"keyspaces"`
	Unplaced  []string `json:"unplaced,omitempty"`
}

// Partitioner is that of the official images.
const Partitioner = "org.apache.cassandra.dht.Murmur3Partitioner"
