// Package wire is what the driver and the agent both need to talk to a server, and to each other.
// The agent imports it, so it must import nothing of Kubernetes.
package wire

const (
	// Port is where a pod's server listens for clients.
	Port = 6379
	// BusOffset is how far above its client port a server listens for its peers.
	BusOffset = 10000

	// ClientUser logs in with the client password.
	ClientUser = "default"
	// ControlUser logs in with the control password. It is the operator, and a server that sends keys.
	ControlUser = "theseus"
	// ExporterUser may read figures, and neither keys nor settings.
	ExporterUser = "theseus-exporter"

	// CatalogPath is where an agent serves its Catalog.
	CatalogPath = "/v1/settings"
)

// ShardUser logs in with the control password. It is a replica of that shard.
func ShardUser(shard string) string { return ControlUser + "-shard-" + shard }

// Catalog describes the settings of one image.
type Catalog struct {
	Software Software `json:"software"`
	// Defaults holds the value that each setting has in a pod that is given no settings.
	Defaults map[string]string `json:"defaults"`
	// Fixed lists, in order, the settings that cannot be changed while the server runs.
	Fixed []string `json:"fixed"`
}
