package cassandramodel

import (
	"cmp"
	"slices"
	"strconv"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

func (s *server) state() wire.State {
	s.see()
	d := s.disk
	state := wire.State{
		Hostname: s.Hostname, Release: s.release, Mode: s.mode, Begun: d.begun, Started: s.started, Serving: s.serving, Secured: s.secured,
		Seeds: slices.Clone(d.seeds), NextCompatibility: d.nextCompatibility(s.release), Results: slices.Clone(d.results), Load: 1 << 20, Free: 1 << 30,
	}
	if d.node != nil {
		state.HostID = d.node.id
	}
	if s.task != nil {
		state.Results = append(state.Results, wire.Result{ID: s.task.ID, Kind: s.task.Kind})
	}
	if !s.in(wire.Waiting, wire.Starting) {
		state.Compatibility, state.Schema, state.LayoutTag = d.ran, strconv.Itoa(d.schema), s.layoutTag()
		state.Ring, state.Owes = s.shownRing(), d.owes(s.ring().tokens(), s.authFactor())
	}
	return state
}

func (s *server) shownRing() (nodes []wire.Node) {
	for _, n := range s.nodes {
		f := s.disk.view.of(n)
		if n == s.disk.node && s.mode == wire.Joining {
			f.mode, f.address = wire.Joining, s.Site.IP
		}
		if f.mode != "" {
			nodes = append(nodes, wire.Node{
				HostID: n.id, Address: f.address, Datacenter: n.datacenter, Rack: n.rack, Mode: f.mode, Live: s.sees(n) || n == s.disk.node, Tokens: f.tokenCount,
			})
		}
	}
	return nodes
}

func (s *server) layoutTag() string {
	tag := strconv.AppendInt(nil, int64(s.disk.schema), 10)
	for i, f := range s.disk.view {
		if f.owns() {
			tag = strconv.AppendInt(append(tag, ' '), int64(f.tokens[0]+i), 36)
		}
	}
	return string(tag)
}

func (s *server) layout() wire.Layout {
	layout, r := wire.Layout{Tag: s.layoutTag()}, s.ring()
	keyspaces := map[placement][]string{}
	for k, placements := range s.schemas[s.disk.schema] {
		for _, p := range placements {
			keyspaces[p] = append(keyspaces[p], keyspaceNames[k])
		}
	}
	for p, names := range keyspaces {
		var sets [][]string
		for _, slot := range r {
			var ids []string
			for _, n := range r.replicas(p, slot.token) {
				ids = append(ids, n.id)
			}
			if slices.Sort(ids); len(ids) > 0 {
				sets = append(sets, ids)
			}
		}
		slices.Sort(names)
		slices.SortFunc(sets, slices.Compare)
		layout.Placements = append(layout.Placements, wire.Placement{
			Keyspaces: names, Datacenter: p.datacenter, Factor: p.factor, Replicas: slices.CompactFunc(sets, slices.Equal),
		})
	}
	slices.SortFunc(layout.Placements, func(a, b wire.Placement) int {
		return cmp.Or(cmp.Compare(a.Datacenter, b.Datacenter), cmp.Compare(a.Factor, b.Factor))
	})
	return layout
}
