package plan

import (
	"cmp"
	"fmt"
)

// Crowding says where copies of the same data could fail together. It is empty if nowhere.
func Crowding(c *Cluster, spec Spec) string {
	members := Filter(c.Members, func(m *Member) bool { return !m.Leaving })
	if spec.Domains != nil {
		return spec.Domains.Fragility
	}
	if spec.Pinned() {
		return groupsOnOneNode(members, spec)
	}
	if a, b := firstPair(members, nodeOf); a != nil {
		return fmt.Sprintf("%s and %s of %s share node %s: there are too few nodes to keep them apart",
			a.Name, b.Name, spec.groupsByName()[a.Group].Title, a.Pod.Node)
	}
	if a, b := firstPair(members, func(m *Member) (string, bool) { return m.Zone, true }); a != nil {
		if a.Zone == "" {
			return "the nodes have no zones, so members are kept apart only by node"
		}
		return fmt.Sprintf("%s and %s of %s share zone %s: there are too few zones to keep them apart",
			a.Name, b.Name, spec.groupsByName()[a.Group].Title, a.Zone)
	}
	return ""
}

// groupsOnOneNode is for pinned groups, which keep their copies in each other.
func groupsOnOneNode(members []*Member, spec Spec) string {
	groups, first := spec.groupsByName(), map[[2]string]*Member{}
	for _, m := range members {
		node, placed := nodeOf(m)
		spot := [2]string{groups[m.Group].Pool, node}
		if other := cmp.Or(first[spot], m); placed && other.Group != m.Group {
			return fmt.Sprintf("%s of %s and %s of %s share node %s: give each its own zone",
				other.Name, groups[other.Group].Title, m.Name, groups[m.Group].Title, node)
		}
		first[spot] = m
	}
	return ""
}

func nodeOf(m *Member) (string, bool) { return m.NodeOfPod(), m.NodeOfPod() != "" }

// firstPair finds two members of one group in one place, unless one is there to replace the other.
func firstPair(members []*Member, placeOf func(*Member) (string, bool)) (a, b *Member) {
	type spot struct{ group, place string }
	seen := map[spot]*Member{}
	for _, m := range members {
		place, placed := placeOf(m)
		if !placed {
			continue
		}
		if other := seen[spot{m.Group, place}]; other != nil && m.StandsFor != other.Name {
			return other, m
		}
		seen[spot{m.Group, place}] = m
	}
	return nil, nil
}
