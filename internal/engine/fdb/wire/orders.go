package wire

// Join gives a member its cluster file, or a newer one of the same database.
type Join struct {
	// For is the DNS name of the member that is meant. Any other refuses it.
	For        string     `json:"for"`
	Connection Connection `json:"connection"`
}

// OrderKind says what an Order does. The values are the actions that a plan shows.
type OrderKind string

// The kinds.
const (
	// Create and Reconfigure take a Configuration.
	Create      OrderKind = "create-database"
	Reconfigure OrderKind = "configure-database"
	// ChangeCoordinators takes Coordinators.
	ChangeCoordinators OrderKind = "change-coordinators"
	// Exclude and Include take Members.
	Exclude OrderKind = "exclude"
	Include OrderKind = "include"
	// BeginMaintenance, which also renews, and EndMaintenance take a Domain. Both refuse to touch another's.
	BeginMaintenance OrderKind = "maintenance"
	EndMaintenance   OrderKind = "end-maintenance"
)

// MaintenanceSeconds is how long a BeginMaintenance lasts. Each recovery uses up 100 of them.
const MaintenanceSeconds = 900

// Order is a change to the database. An agent carries out one at a time, in the background.
type Order struct {
	For           string        `json:"for"`
	Kind          OrderKind     `json:"kind"`
	Configuration Configuration `json:"configuration,omitzero"`
	// Coordinators are written as Address writes them.
	Coordinators []string `json:"coordinators,omitempty"`
	Members      []string `json:"members,omitempty"`
	// Processes are the IDs of those that are no members, for an Exclude.
	Processes []string `json:"processes,omitempty"`
	Domain    string   `json:"domain,omitempty"`
}

// Configuration is the part of the database's that Theseus keeps.
type Configuration struct {
	Redundancy string `json:"redundancy"`
	// Engine is named as the database reads it back, such as ssd-2.
	Engine        string `json:"engine"`
	Logs          int    `json:"logs"`
	CommitProxies int    `json:"commitProxies"`
	GRVProxies    int    `json:"grvProxies"`
	Resolvers     int    `json:"resolvers"`
	// Migrating is true while storage servers are refilled, one at a time, to take up the Engine.
	Migrating bool `json:"migrating,omitempty"`
}

// Copies is how many the redundancy keeps. It is 0 for a mode that Theseus does not run.
func (c Configuration) Copies() int {
	return map[string]int{"single": 1, "double": 2, "triple": 3}[c.Redundancy]
}
