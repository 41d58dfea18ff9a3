package cassandramodel

import (
	"slices"
	"time"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

// disk is a member's volume.
type disk struct {
	marks
	member string
	// server is nil while no agent runs on it.
	server *server
	erased bool
	// struckAt is when a fault last befell its server.
	struckAt time.Duration

	// node is nil until a server has run on it.
	node *node
	// bootstrapped and decommissioned are the server's own records.
	bootstrapped, decommissioned bool
	tokenCount                   int
	view                         view
	// schema indexes the model's.
	schema int
	rows   rows
}

// marks are the agent's.
type marks struct {
	begun, founder bool
	seeds          []string
	replace        string

	wasNormal, leaving bool
	// release is the last that was started, and ran its mode.
	release            string
	ran, compatibility wire.Compatibility

	// tokens and authFactor are those that the data is known to fit.
	tokens                          []int
	authFactor                      int
	unrepaired, unbuilt, oldFormats bool
	results                         []wire.Result
}

var stages = []wire.Compatibility{"", wire.WithCassandra4, wire.Upgrading, wire.Native}

func (k *marks) advance(to wire.Compatibility) {
	if slices.Index(stages, to) > slices.Index(stages, k.compatibility) {
		k.compatibility = to
	}
}

func (k *marks) nextCompatibility(release string) wire.Compatibility {
	switch {
	case major(release) == "4":
		return ""
	case k.compatibility == "":
		return wire.WithCassandra4
	default:
		return k.compatibility
	}
}

func (k *marks) owes(tokens []int, authFactor int) (kinds []wire.Kind) {
	owe := func(kind wire.Kind, owed bool) {
		if owed && k.wasNormal {
			kinds = append(kinds, kind)
		}
	}
	owe(wire.Cleanup, slices.ContainsFunc(tokens, func(token int) bool { return !slices.Contains(k.tokens, token) }))
	owe(wire.Repair, k.unrepaired)
	owe(wire.Rebuild, k.unbuilt && authFactor > 0)
	owe(wire.RepairLogins, authFactor != k.authFactor)
	owe(wire.UpgradeSSTables, k.oldFormats && k.ran == wire.Native)
	return kinds
}

func isOld(mode wire.Compatibility) bool { return mode == "" || mode == wire.WithCassandra4 }
