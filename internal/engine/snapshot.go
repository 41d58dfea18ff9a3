package engine

import (
	"encoding/json"
	"fmt"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

// SnapshotVersion changes when an older reader would misread a Snapshot.
const SnapshotVersion = 1

// Snapshot is all that a plan starts from. It holds no secret.
type Snapshot struct {
	Version int             `json:"version"`
	Cluster *plan.Cluster   `json:"cluster"`
	Servers json.RawMessage `json:"servers,omitempty"`
	// Tenants answers a TenancyQuery: with the databases on a cluster's hosts, or with a database alone.
	Tenants []Tenant `json:"tenants,omitempty"`
}

// DecodeServers reads the engine's half of a Snapshot. With nothing to read, none has been observed.
func DecodeServers[T any](encoded json.RawMessage) (*T, error) {
	servers := new(T)
	if len(encoded) > 0 {
		if err := json.Unmarshal(encoded, servers); err != nil {
			return new(T), fmt.Errorf("reading the snapshot's servers: %w", err)
		}
	}
	return servers, nil
}

// SnapshotPath is where the operator's Service has a cluster's Snapshot. The UID in it shows
// that the caller may read the resource.
func SnapshotPath(e Kind, c v1alpha1.Cluster) string {
	return "/snapshots/" + e.Name() + "/" + c.GetNamespace() + "/" + c.GetName() + "/" + string(c.GetUID())
}
