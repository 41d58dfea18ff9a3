package cassandramodel

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/cassandra"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/test/sim"
)

// Unmet implements sim.Model.
func (m *Model) Unmet(c v1alpha1.Cluster, members []sim.Member) string {
	r := m.ringOf(m.truth)
	if len(r.owners("")) != len(members) {
		return fmt.Sprintf("the ring has %d nodes for %d members", len(r.owners("")), len(members))
	}
	zones := map[string][]string{}
	for _, member := range members {
		s, _ := member.Server.(*server)
		if reason := s.unmet(c); reason != "" {
			return s.Site.Member + " " + reason
		}
		zones[s.Site.Group] = append(zones[s.Site.Group], member.Zone)
	}
	for _, datacenter := range specOf(c).Datacenters {
		for _, rack := range datacenter.Racks {
			group := v1alpha1.RackGroup(datacenter.Name, rack.Name)
			if len(zones[group]) != int(rack.Nodes) || slices.ContainsFunc(zones[group], func(zone string) bool { return zone != cmp.Or(rack.Zone, zone) }) {
				return fmt.Sprintf("rack %s has members in %q", group, zones[group])
			}
			delete(zones, group)
		}
		name := string(datacenter.Name)
		if factor := m.current().factor(auth, name); factor != min(3, len(r.owners(name))) {
			return fmt.Sprintf("system_auth has %d replicas in %s", factor, name)
		}
	}
	if len(zones) > 0 || len(m.current()[auth]) != len(specOf(c).Datacenters) {
		return "a rack, or the replicas of a datacenter, are left over"
	}
	return m.underReplicated()
}

func (s *server) unmet(c v1alpha1.Cluster) string {
	state := s.state()
	isSeed := func(other *server) bool { return slices.Contains(state.Seeds, other.Hostname) }
	switch seeds := sim.Filter(s.servers, isSeed); {
	case s.mode != wire.Normal || !s.counts(s.disk.node) || s.task != nil:
		return "is not at rest in the ring"
	case len(state.Owes) > 0:
		return fmt.Sprint("owes ", state.Owes)
	case !maps.Equal(s.Site.Settings, cassandra.Engine{}.Template(c, s.Site.Group).Settings):
		return "has old settings"
	case major(s.release) == "5" && state.Compatibility != wire.Native:
		return "is in mode " + string(state.Compatibility)
	case len(seeds) != len(state.Seeds) || !slices.ContainsFunc(seeds, func(seed *server) bool { return seed.datacenter == s.datacenter }):
		return fmt.Sprint("has the seeds ", state.Seeds)
	default:
		return ""
	}
}

// Describe implements sim.Model.
func (m *Model) Describe() []string {
	lines := []string{fmt.Sprint("schema: ", m.current())}
	for i, f := range m.truth {
		if n := m.nodes[i]; f.mode != "" {
			lines = append(lines, fmt.Sprintf("%s: %s at %s in %s.%s, on the disk of %s (erased: %t)", n.id, f.mode, f.address, n.datacenter, n.rack, n.disk.member, n.disk.erased))
		}
	}
	for _, s := range m.servers {
		state := s.state()
		lines = append(lines, fmt.Sprintf("%s: %s %s at %s in %s, %s %s, owes %v", s.Site.Member, state.HostID, s.mode, s.Site.IP, s.Site.Group, s.release, state.Compatibility, state.Owes))
	}
	return lines
}
