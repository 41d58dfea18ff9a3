// Package planner decides what to do next to a Cassandra cluster. It is pure.
package planner

import (
	"cmp"
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

// Spec is the cluster that is wanted.
type Spec struct {
	v1alpha1.ClusterSpec
	// Racks are in the spec's order.
	Racks []Rack
	// Target describes an up-to-date member of any rack, also one that is no longer wanted.
	Target func(group string) plan.Target
	Image  string
	// Guess is the release that the image's name suggests. Only a forecast relies on it.
	Guess string
	Adopt *v1alpha1.CassandraAdoption
}

// Rack is a wanted rack.
type Rack struct {
	Group, Zone string
	Nodes       int
}

// Engine implements plan.Engine.
type Engine struct {
	spec    Spec
	servers *Servers
	// targets saves working them out on each pass of a forecast.
	targets map[string]plan.Target
}

// New returns the engine for a spec and an observation.
func New(spec Spec, servers *Servers) *Engine {
	if servers.Answered == nil {
		servers.Answered = map[string]*Server{}
	}
	e := &Engine{spec: spec, servers: servers, targets: map[string]plan.Target{}}
	e.assumeKeyspaces()
	return e
}

// Spec implements plan.Engine. Within a datacenter the emptiest rack comes first, and so grows
// first: Cassandra can spread tokens evenly only once every rack has a node.
func (e *Engine) Spec(c *plan.Cluster) plan.Spec {
	spec := plan.Spec{ClusterSpec: e.spec.ClusterSpec, FirstAlone: true}
	sizes, places := map[string]int{}, map[string]int{}
	for _, m := range plan.Filter(c.Members, func(m *plan.Member) bool { return !m.Leaving }) {
		sizes[m.Group]++
	}
	listed := map[string]bool{}
	list := func(r Rack) {
		if !listed[r.Group] {
			listed[r.Group] = true
			g := e.group(r)
			places[g.Pool] = cmp.Or(places[g.Pool], len(places)+1)
			spec.Groups = append(spec.Groups, g)
		}
	}
	for i, r := range e.racks(c) {
		if list(r); i >= len(e.spec.Racks) {
			spec.Deferred = e.group(r).Title + " to remove"
		}
	}
	slices.SortStableFunc(spec.Groups, func(a, b plan.Group) int {
		return cmp.Or(cmp.Compare(places[a.Pool], places[b.Pool]), cmp.Compare(sizes[a.Name], sizes[b.Name]))
	})
	for _, m := range c.Members {
		list(Rack{Group: m.Group})
	}
	return spec
}

// racks keeps those that have left the spec wanted until a window opens, so that they are looked after like the others.
func (e *Engine) racks(c *plan.Cluster) []Rack {
	racks := slices.Clip(e.spec.Racks)
	for _, m := range plan.Filter(c.Members, func(m *plan.Member) bool { return c.NextWindow != "" && !m.Leaving }) {
		i := slices.IndexFunc(racks, func(r Rack) bool { return r.Group == m.Group })
		if i < 0 {
			i, racks = len(racks), append(racks, Rack{Group: m.Group, Zone: m.Zone})
		}
		isOriginal := func(other *plan.Member) bool { return other.Name == m.StandsFor && !other.Leaving }
		if i >= len(e.spec.Racks) && !slices.ContainsFunc(c.Members, isOriginal) {
			racks[i].Nodes++
		}
	}
	return racks
}

func (e *Engine) group(r Rack) plan.Group {
	if _, known := e.targets[r.Group]; !known {
		e.targets[r.Group] = e.spec.Target(r.Group)
	}
	datacenter, rack := v1alpha1.SplitRackGroup(r.Group)
	return plan.Group{
		Name: r.Group, Title: "rack " + rack + " of " + datacenter, Size: r.Nodes, Target: e.targets[r.Group],
		Pinned: true, Zone: r.Zone, Pool: datacenter,
	}
}

// Read implements plan.Engine.
func (e *Engine) Read(c *plan.Cluster, _ plan.Spec) plan.Planner {
	now := *e
	now.spec.Racks = e.racks(c)
	p := &planner{Engine: &now, ring: e.readRing(c)}
	p.judgeApplicants()
	return p
}

// wantedNodes counts those of a datacenter.
func (e *Engine) wantedNodes(datacenter string) (nodes int) {
	for _, r := range e.spec.Racks {
		if datacenterOf(r.Group) == datacenter {
			nodes += r.Nodes
		}
	}
	return nodes
}

func datacenterOf(group string) string {
	datacenter, _ := v1alpha1.SplitRackGroup(group)
	return datacenter
}
