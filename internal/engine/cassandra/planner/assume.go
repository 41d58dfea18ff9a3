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
	if layout == nil || layout.Tag != "" || e.spec.Adopt != nil || slices.ContainsFunc(layout.Placements, isAssumed) {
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
	r := e.readRing(c)
	if slices.ContainsFunc(r.placements(), isAssumed) {
		notes = append(notes, "assumes keyspaces with three replicas in each datacenter that stays, or with as many as it has nodes")
	}
	if e.spec.Adopt != nil && !r.known() && e.servers.Survey == nil {
		notes = append(notes, "assumes that the old cluster has this major version and one datacenter, and that its keyspaces name datacenters; the operator checks that before any member joins")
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

// assumeSurvey is for a forecast that has not seen the cluster that is to be adopted.
func (e *Engine) assumeSurvey(release string) {
	adopt := e.spec.Adopt
	if adopt == nil || e.servers.Survey != nil || e.servers.SurveyProblem != "" || len(e.servers.Ring) > 0 {
		return
	}
	e.servers.Survey = &wire.Survey{ClusterName: adopt.ClusterName, Partitioner: wire.Partitioner, Releases: []string{release}, Datacenters: []string{"(old)"}}
	for _, keyspace := range adopt.Keyspaces {
		e.servers.Survey.Keyspaces = append(e.servers.Survey.Keyspaces, keyspace.Name)
	}
}

// assumeOldRing gives each surveyed datacenter one node, with all the keyspaces.
func (e *Engine) assumeOldRing(first Join) {
	if len(first.ForeignSeeds) == 0 {
		return
	}
	survey := e.servers.Survey
	e.servers.Layout = &wire.Layout{}
	for _, datacenter := range survey.Datacenters {
		e.servers.Ring = append(e.servers.Ring, wire.Node{HostID: datacenter, Datacenter: datacenter, Mode: wire.Normal, Live: true})
		keyspaces := slices.Concat(wire.SystemKeyspaces(), survey.Keyspaces)
		e.servers.Layout.Placements = append(e.servers.Layout.Placements, wire.Placement{Keyspaces: keyspaces, Datacenter: datacenter, Factor: 1})
	}
}

// addReplicas predicts an Extend.
func (e *Engine) addReplicas(task wire.Task) {
	for _, datacenter := range slices.Sorted(maps.Keys(task.Factors)) {
		e.servers.Layout.Placements = append(slices.Clip(e.servers.Layout.Placements), wire.Placement{Keyspaces: task.Keyspaces, Datacenter: datacenter, Factor: task.Factors[datacenter]})
	}
	e.servers.Assumed = true
}
