package cassandraagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"theseus.dev/theseus/internal/engine/cassandra/agent/jolokia"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

// layoutTimeout allows for a large ring.
const layoutTimeout = time.Minute

// layouts keeps the last one, and lets only one be read at a time.
type layouts struct {
	sync.Mutex
	last wire.Layout
}

func (m *member) layout(ctx context.Context) (wire.Layout, error) {
	m.layouts.Lock()
	defer m.layouts.Unlock()
	s, err := m.look(ctx)
	switch {
	case err != nil:
		return wire.Layout{}, err
	case len(s.tokens) == 0:
		return wire.Layout{}, errors.New("the server knows no ring yet")
	case s.tag == m.layouts.last.Tag:
		return m.layouts.last, nil
	}
	// If the caller gives up, its next request finds the answer.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), layoutTimeout)
	defer cancel()
	layout, err := m.readLayout(ctx, s)
	if err != nil {
		return wire.Layout{}, err
	}
	if after, err := m.look(ctx); err != nil || after.tag != s.tag {
		return wire.Layout{}, cmp.Or(err, errTorn)
	}
	m.layouts.last = layout
	return layout, nil
}

func (m *member) readLayout(ctx context.Context, s sight) (wire.Layout, error) {
	keyspaces, err := m.keyspaces(ctx)
	if err != nil {
		return wire.Layout{}, err
	}
	layout := wire.Layout{Tag: s.tag, Ownership: map[string]float64{}}
	ranges := map[string]map[string][]string{} // by keyspace, the endpoints of each range
	for _, p := range placements(keyspaces) {
		first := p.Keyspaces[0]
		if ranges[first] == nil {
			var read map[string][]string
			if err := m.jmx.Do(ctx, jolokia.Call(&read, storageService, "getRangeToEndpointWithPortMap", first)); err != nil {
				return layout, err
			}
			ranges[first] = read
		}
		if p.Replicas, err = s.replicas(ranges[first], p.Datacenter); err != nil {
			return layout, err
		}
		for _, replicas := range p.Replicas {
			if p.Factor == 0 { // The strategy has no factor to tell.
				p.Factor = len(replicas)
			}
		}
		layout.Placements = append(layout.Placements, p)
	}
	var shares map[string]float64
	err = m.jmx.Do(ctx, jolokia.Call(&shares, storageService, "effectiveOwnershipWithPort", wire.AuthKeyspace))
	for endpoint, share := range shares {
		if n, ok := s.at(endpoint); ok {
			layout.Ownership[n.HostID] = min(share, 1)
		}
	}
	return layout, err
}

// placements groups keyspaces whose replicas in a datacenter must be the same. It leaves those out.
func placements(keyspaces []keyspace) []wire.Placement {
	type group struct {
		datacenter, strategy string
		factor               int
	}
	groups := map[group][]string{}
	for _, k := range keyspaces {
		factors := k.factors
		if len(factors) == 0 && !slices.Contains([]string{"", byDatacenter, "SimpleStrategy"}, k.strategy) {
			factors = map[string]int{"": 0}
		}
		for datacenter, factor := range factors {
			g := group{datacenter, k.strategy, factor}
			groups[g] = append(groups[g], k.name)
		}
	}
	var all []wire.Placement
	for g, names := range groups {
		all = append(all, wire.Placement{Keyspaces: names, Datacenter: g.datacenter, Factor: g.factor})
	}
	slices.SortFunc(all, func(a, b wire.Placement) int {
		return cmp.Or(cmp.Compare(a.Datacenter, b.Datacenter), cmp.Compare(a.Factor, b.Factor), slices.Compare(a.Keyspaces, b.Keyspaces))
	})
	return all
}

// replicas returns the sets of nodes that hold the ranges in one datacenter, or in all for "".
func (s sight) replicas(ranges map[string][]string, datacenter string) ([][]string, error) {
	if len(ranges) == 0 {
		return nil, errors.New("the server lists no ranges")
	}
	sets := map[string][]string{}
	for _, endpoints := range ranges {
		var set []string
		for _, endpoint := range endpoints {
			n, ok := s.at(endpoint)
			if !ok {
				return nil, fmt.Errorf("%w: it lacks the replica %s", errTorn, endpoint)
			}
			if datacenter == "" || n.Datacenter == datacenter {
				set = append(set, n.HostID)
			}
		}
		if slices.Sort(set); len(set) > 0 {
			sets[strings.Join(set, " ")] = set
		}
	}
	return slices.SortedFunc(maps.Values(sets), slices.Compare), nil
}

func (s sight) at(endpoint string) (wire.Node, bool) {
	return s.node(s.hostIDs[withoutName(endpoint)])
}
