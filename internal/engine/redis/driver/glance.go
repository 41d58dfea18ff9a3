package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/engine/redis/wire"
)

// tablesPerGlance is how many servers list every node in one glance. Each list grows with the cluster.
const tablesPerGlance = 8

var errChanged = errors.New("it has changed")

// Glance is Observe for a cluster at rest, at a cost in proportion to its size. Every server gives its
// counts, and a few in turn give their tables. It observes in full as soon as any of that has changed.
// Only a slot that is opened by hand can pass unseen until its server's turn.
func (d *Driver) Glance(ctx context.Context, targets []Target) *planner.Servers {
	servers := d.seen.servers
	if d.calm == nil || len(d.seeds) > 0 || len(servers) <= tablesPerGlance ||
		!slices.EqualFunc(servers, targets, func(s *server, target Target) bool { return s.Target == target }) {
		return d.Observe(ctx, targets)
	}
	due := map[*server]bool{}
	for range tablesPerGlance {
		d.turn = (d.turn + 1) % len(servers)
		due[servers[d.turn]] = true
	}
	if inParallel(servers, func(s *server) error { return s.refresh(ctx, due[s]) }) != nil {
		return d.Observe(ctx, targets)
	}
	seen := *d.calm
	seen.Answered = maps.Clone(seen.Answered)
	for _, s := range servers {
		described := *seen.Answered[s.Member]
		d.seen.describeData(s, &described)
		seen.Answered[s.Member] = &described
	}
	return &seen
}

// isCalm tells that the servers all answer and agree, and that nothing is left to look into.
func (v *view) isCalm(described *planner.Servers) bool {
	return len(described.Silent)+len(described.Absent)+len(v.moving) == 0 && described.FixedSettings != nil && described.Old == nil &&
		!slices.ContainsFunc(v.servers, func(s *server) bool {
			return !s.serving || s.mayHaveStrays() || len(described.Answered[s.Member].Behind) > 0
		})
}

// refresh reads the amounts again, and fails if anything else is not as it was.
func (s *server) refresh(ctx context.Context, withTable bool) error {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	var fresh *state
	var err error
	if withTable {
		fresh, err = s.readState(ctx)
	} else {
		fresh, err = s.readCounts(ctx)
	}
	if err != nil {
		return err
	}
	if fresh.outline != s.outline || !reflect.DeepEqual(fresh.table, s.table) || len(fresh.unfinished()) > 0 {
		return errChanged
	}
	s.state = fresh
	return nil
}

// readCounts takes the table to be as it was.
func (s *server) readCounts(ctx context.Context) (*state, error) {
	st, err := parseCounts(s.Pipeline(ctx, wire.Patience, s.countCommands()...))
	if err == nil {
		st.table, st.lineage = s.table, s.lineage
	}
	return st, err
}

// outline joins the fields of which one or more change with a server's table, role or process.
func outline(cluster, info wire.Fields) string {
	return fmt.Sprint([]string{
		cluster["cluster_state"], cluster["cluster_slots_ok"], cluster["cluster_known_nodes"], cluster["cluster_size"],
		cluster["cluster_current_epoch"], cluster["cluster_my_epoch"],
		info["run_id"], info["role"], info["master_host"], info["master_replid"], info["connected_slaves"],
	})
}
