package planner

import (
	"cmp"
	"slices"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
)

const seedsPerDatacenter = 3

// seeds takes the oldest members of each datacenter, from as many racks as it can. Health plays no
// part, so an outage changes nothing.
func (r *ring) seeds() []*plan.Member {
	settled := plan.Filter(r.insiders(), func(m *plan.Member) bool { return !m.Leaving && r.byMember[m.Name].Mode == wire.Normal })
	rank, counts := map[string]int{}, map[string]int{}
	for _, m := range settled {
		rank[m.Name] = counts[m.Group]
		counts[m.Group]++
	}
	slices.SortStableFunc(settled, func(a, b *plan.Member) int { return cmp.Compare(rank[a.Name], rank[b.Name]) })
	taken := map[string]int{}
	return plan.Filter(settled, func(m *plan.Member) bool {
		taken[datacenterOf(m.Group)]++
		return taken[datacenterOf(m.Group)] <= seedsPerDatacenter
	})
}

// liveSeeds are those that a starting server can reach now.
func (r *ring) liveSeeds() []*plan.Member {
	answers := func(m *plan.Member) bool { return r.server(m).in(wire.Normal) }
	if seeds := plan.Filter(r.seeds(), answers); len(seeds) > 0 {
		return seeds
	}
	others := plan.Filter(r.insiders(), answers)
	return others[:min(len(others), seedsPerDatacenter)]
}

// Upkeep implements plan.Planner.
func (p *planner) Upkeep() (steps []plan.Step) {
	seeds, foreign := p.seeds(), p.foreignSeeds()
	names := append(plan.Names(seeds), foreign...)
	for _, m := range p.insiders() {
		if s := p.server(m); s.in(wire.Normal) && len(seeds) > 0 && !slices.Equal(s.Seeds, names) {
			steps = append(steps, SetSeeds{Member: m, Seeds: seeds, ForeignSeeds: foreign})
		}
	}
	return steps
}
