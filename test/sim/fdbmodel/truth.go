package fdbmodel

import (
	"slices"

	"theseus.dev/theseus/test/sim"
)

// These let a scripted test wait for its moment, and see what came of it.

// Draining lists the excluded members that still have shards.
func (m *Model) Draining() (members []string) {
	for _, s := range m.db.storage {
		if m.db.isExcluded(s.disk) && m.db.load(s) > 0 {
			members = append(members, s.member)
		}
	}
	return members
}

// Coordinators lists those that run.
func (m *Model) Coordinators() (members []string) {
	for _, d := range sim.Filter(m.db.workers(), m.db.isCoordinator) {
		members = append(members, d.member)
	}
	return members
}

// Protocols lists those of the servers that run and are not about to stop.
func (m *Model) Protocols() (protocols []string) {
	for _, d := range sim.Filter(m.disks, seenAt(m.Time+1)) {
		protocols = append(protocols, d.protocol)
	}
	return slices.Compact(slices.Sorted(slices.Values(protocols)))
}

// Serves tells that the database takes commits, and has all of its data at hand.
func (m *Model) Serves() bool { return m.db.isAvailable() && m.db.lack((*disk).runs) == "" }

// Starts counts, by member, the servers that have been started.
func (m *Model) Starts() map[string]int {
	starts := map[string]int{}
	for _, d := range m.disks {
		starts[d.member] += d.starts
	}
	return starts
}

// HoldMoves keeps every shard where it is, as a slow one would stay, or lets them go on.
func (m *Model) HoldMoves(held bool) { m.movesHeld = held }

// UpgradeClients gives every client the library of each protocol.
func (m *Model) UpgradeClients() { m.oldClient = false }

// ForgetDatabase has every coordinator lose its state and keep its cluster file, until that is restored.
func (m *Model) ForgetDatabase() (restore func()) {
	for _, d := range m.disks {
		d.coordinates = ""
	}
	m.note("fault: the coordinators forget the database")
	return m.db.writeCoordinatedState
}
