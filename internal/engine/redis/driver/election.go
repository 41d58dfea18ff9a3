package driver

import (
	"slices"
	"strings"
	"time"

	"theseus.dev/theseus/internal/engine/redis/planner"
)

// electionTime is a little more than servers give a manual failover before they resume writes.
const electionTime = 5500 * time.Millisecond

// elections remembers recent failovers, so as not to pause writes for one that cannot succeed.
type elections struct {
	// busyUntil is when an election whose end was not seen will have timed out.
	busyUntil time.Time
	bans      []ban
}

// ban keeps a node, by ID, from being voted out, or a process, by run ID, from standing.
type ban struct {
	subject string
	until   time.Time
}

func (e *elections) allow(from, to *server, now time.Time) bool {
	e.bans = slices.DeleteFunc(e.bans, func(b ban) bool { return now.After(b.until) })
	return now.After(e.busyUntil) && !slices.ContainsFunc(e.bans, func(b ban) bool {
		return b.subject == from.self.id || b.subject == to.runID
	})
}

// ban records that voters vote about a primary once in two node time-outs, and that a candidate
// starts one election in four.
func (e *elections) ban(from, to *server, nodeTimeout time.Duration, now time.Time) {
	const margin = 250 * time.Millisecond
	e.bans = append(e.bans,
		ban{strings.Clone(from.self.id), now.Add(2*nodeTimeout + margin)},
		ban{to.runID, now.Add(4*max(nodeTimeout, time.Second) + margin)})
}

// rationsElections tells whether some server applies those limits to a manual failover, as all
// did before Valkey 8.1. No command shows it.
func (v *view) rationsElections() bool {
	return slices.ContainsFunc(v.servers, func(s *server) bool {
		return s.software.Product != planner.Valkey || strings.HasPrefix(s.software.Version, "8.0.")
	})
}
