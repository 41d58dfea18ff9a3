package cassandraagent

import (
	"cmp"
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

// marksVersion changes when an agent of the version before would misread the file.
const marksVersion = 1

// marks are what a member must remember across restarts. Each is stored before it is acted on.
type marks struct {
	Version int `json:"version"`

	// Begun is true from the first Join. The others come from the last.
	Begun       bool     `json:"begun,omitempty"`
	Seeds       []string `json:"seeds,omitempty"`
	Founder     bool     `json:"founder,omitempty"`
	Replace     string   `json:"replace,omitempty"`
	AllocateFor int      `json:"allocateFor,omitempty"`

	// HostID is the server's, once it has been seen.
	HostID string `json:"hostID,omitempty"`
	// OwnTokens is how many it had when it first was Normal.
	OwnTokens int `json:"ownTokens,omitempty"`
	// Normal is when the member first was, and Repaired when its last whole Repair ended, in Unix seconds.
	Normal   int64 `json:"normal,omitempty"`
	Repaired int64 `json:"repaired,omitempty"`
	// Leaving is true from the start of a Decommission until the member is found to have stayed.
	Leaving bool `json:"leaving,omitempty"`

	// Release is the last that was started, and Ran its mode. Compatibility is that of the next start.
	Release       string             `json:"release,omitempty"`
	Ran           wire.Compatibility `json:"ran,omitempty"`
	Compatibility wire.Compatibility `json:"compatibility,omitempty"`

	// Tokens, in order, and AuthFactor are those that the member's data is known to fit.
	Tokens     []string `json:"tokens,omitempty"`
	AuthFactor int      `json:"authFactor,omitempty"`
	// Each of these stands until a task settles it.
	Unrepaired bool     `json:"unrepaired,omitempty"`
	Unbuilt    bool     `json:"unbuilt,omitempty"`
	OldFormats bool     `json:"oldFormats,omitempty"`
	Unfilled   []string `json:"unfilled,omitempty"`

	Results []wire.Result `json:"results,omitempty"`
}

func (k marks) wasNormal() bool { return k.Normal != 0 }

// ownSeed tells whether the server may find itself among its seeds, on which it takes its tokens
// without streaming. One that has begun to leave may have forgotten that it was ever in the ring.
func (k marks) ownSeed() bool {
	if k.wasNormal() {
		return !k.Leaving
	}
	return k.Founder
}

// checkReadableBy makes no exception for compatibility mode, in which 5.0 still changes the system tables.
func (k marks) checkReadableBy(release string) error {
	if seriesOf(release).before(seriesOf(k.Release)) {
		return fmt.Errorf("this volume has been run with Cassandra %s, so %s cannot read it: go back to the newer image", k.Release, release)
	}
	return nil
}

// nextCompatibility is the mode in which a release would start.
func (k marks) nextCompatibility(release string) wire.Compatibility {
	if !hasCompatibility(release) {
		return ""
	}
	return cmp.Or(k.Compatibility, wire.WithCassandra4)
}

// advanceCompatibility leaves a mode that is already as far.
func (k *marks) advanceCompatibility(to wire.Compatibility) error {
	order := []wire.Compatibility{"", wire.WithCassandra4, wire.Upgrading, wire.Native}
	if !slices.Contains(order, to) {
		return fmt.Errorf("there is no compatibility mode %q", to)
	}
	if slices.Index(order, to) > slices.Index(order, k.Compatibility) {
		k.Compatibility = to
	}
	return nil
}

// start records that a release is about to write to the volume.
func (k *marks) start(release string) {
	k.Release, k.Ran = release, k.nextCompatibility(release)
	k.OldFormats = k.OldFormats || writesOldFormats(k.Ran)
}

func writesOldFormats(c wire.Compatibility) bool { return c == "" || c == wire.WithCassandra4 }

// owes compares the marks with the cluster as it is now.
func (k marks) owes(tokens []string, authFactor int) []wire.Kind {
	if !k.wasNormal() {
		return nil
	}
	var kinds []wire.Kind
	owe := func(kind wire.Kind, owed bool) {
		if owed {
			kinds = append(kinds, kind)
		}
	}
	owe(wire.Cleanup, len(common(tokens, k.Tokens)) < len(tokens))
	owe(wire.Repair, k.Unrepaired)
	owe(wire.Rebuild, k.Unbuilt && authFactor > 0)
	owe(wire.RepairLogins, authFactor != k.AuthFactor)
	owe(wire.UpgradeSSTables, k.OldFormats && k.Ran == wire.Native)
	return kinds
}

// common returns what two ordered lists share.
func common(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(s string) bool {
		_, found := slices.BinarySearch(b, s)
		return !found
	})
}
