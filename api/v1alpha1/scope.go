package v1alpha1

import (
	"cmp"
	"strings"
)

// RackGroup is the group of a rack's members. Neither name holds a dot.
func RackGroup(datacenter, rack TopologyName) string { return string(datacenter) + "." + string(rack) }

// SplitRackGroup is the inverse of RackGroup.
func SplitRackGroup(group string) (datacenter, rack string) {
	datacenter, rack, _ = strings.Cut(group, ".")
	return datacenter, rack
}

// Covers tells that the Operation's limits leave the member in.
func (s OperationSpec) Covers(member, group, zone string) bool {
	datacenter, rack := SplitRackGroup(group)
	return cmp.Or(s.Member, member) == member && cmp.Or(s.Zone, zone) == zone &&
		cmp.Or(string(s.Datacenter), datacenter) == datacenter && cmp.Or(string(s.Rack), rack) == rack
}

// Scope names the members that the Operation covers, as in "zone b".
func (s OperationSpec) Scope() string {
	switch {
	case s.Member != "":
		return "member " + s.Member
	case s.Zone != "":
		return "zone " + s.Zone
	case s.Rack != "":
		return "rack " + string(s.Rack) + " of datacenter " + string(s.Datacenter)
	case s.Datacenter != "":
		return "datacenter " + string(s.Datacenter)
	default:
		return "all members"
	}
}

// IsTask tells work that the servers do themselves, and that leaves every member in place.
func (a Action) IsTask() bool {
	return a != ActionRestart && a != ActionReplace && a != ActionAcceptDataLoss && a != ActionRemoveNode
}
