package planner

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
)

// assumedKeyspace stands for the user's own in a cluster that only a forecast has made.
// No real keyspace can have its name.
const assumedKeyspace = "(assumed)"

// setFactors predicts a Replicate.
func (e *Engine) setFactors(factors map[string]int) {
	before := (&ring{seen: e.servers}).factors(wire.AuthKeyspace)
	var placements []wire.Placement
	for _, placement := range e.servers.Layout.Placements {
		if placement.Keyspaces = userKeyspaces(placement); len(placement.Keyspaces) > 0 {
			placements = append(placements, placement)
		}
	}
	for _, datacenter := range slices.Sorted(maps.Keys(factors)) {
		placements = append(placements, wire.Placement{Keyspaces: wire.SystemKeyspaces(), Datacenter: datacenter, Factor: factors[datacenter]})
		inside := func(s *Server) bool { return e.node(s.HostID) != nil && e.node(s.HostID).Datacenter == datacenter }
		had := before[datacenter] + before[""]
		if had == 0 {
			e.allOwe(wire.Rebuild, inside)
		}
		if had != factors[datacenter] {
			e.allOwe(wire.RepairLogins, inside)
		}
	}
	e.servers.Layout.Placements, e.servers.Assumed = placements, true
}

// assumeKeyspaces gives a cluster that no server has ever shown keyspaces like its system ones,
// in the datacenters that are to stay.
func (e *Engine) assumeKeyspaces() {
	layout := e.servers.Layout
	if layout == nil || layout.Tag != "" || slices.ContainsFunc(layout.Placements, isAssumed) {
		return
	}
	for _, placement := range layout.Placements {
		if placement.Datacenter != "" && e.wantedNodes(placement.Datacenter) > 0 {
			layout.Placements = append(layout.Placements, wire.Placement{Keyspaces: []string{assumedKeyspace}, Datacenter: placement.Datacenter, Factor: placement.Factor})
		}
	}
}

func isAssumed(p wire.Placement) bool { return slices.Contains(p.Keyspaces, assumedKeyspace) }

// Notes implements plan.Engine.
func (e *Engine) Notes(c *plan.Cluster) (notes []string) {
	r := readRing(c, e.servers)
	if slices.ContainsFunc(r.placements(), isAssumed) {
		notes = append(notes, "assumes keyspaces with three replicas in each datacenter that stays, or with as many as it has nodes")
	}
	var fresh []string
	for _, rack := range e.spec.Racks {
		if datacenter := datacenterOf(rack.Group); r.known() && len(r.owners(datacenter)) == 0 && !slices.Contains(fresh, datacenter) {
			fresh = append(fresh, datacenter)
		}
	}
	if len(fresh) > 0 {
		notes = append(notes, fmt.Sprintf("your keyspaces reach %s once you alter them and run an Operation with action Rebuild", strings.Join(fresh, ", ")))
	}
	changes := slices.ContainsFunc(r.insiders(), func(m *plan.Member) bool { return m.Pod != nil && m.Pod.Image != e.spec.Image })
	if changes && e.candidate(c) == "" {
		notes = append(notes, fmt.Sprintf("%s is tried in a scratch pod before any member gets it; this plan takes it for Cassandra %s", e.spec.Image, e.expected(c)))
	}
	return notes
}
