package fdbmodel

import (
	"errors"
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/test/sim"
)

// coordinator returns the disk that answers at an address. Any server does, whatever its own file says.
func (m *Model) coordinator(address, protocol string, up census) *disk {
	hostname := wire.Hostname(address)
	for _, d := range slices.Backward(m.disks) {
		if d.hostname == hostname && d.protocol == protocol && up(d) {
			return d
		}
	}
	return nil
}

func (m *Model) coordinators(c wire.Connection, protocol string, up census) (answering []*disk) {
	for _, address := range c.Coordinators {
		if d := m.coordinator(address, protocol, up); d != nil {
			answering = append(answering, d)
		}
	}
	return answering
}

func isMajority(disks []*disk, of wire.Connection) bool { return 2*len(disks) > len(of.Coordinators) }

// quorum returns the protocol in which most coordinators answer. It is empty if there is none.
func (m *Model) quorum(c wire.Connection, up census) string {
	for _, protocol := range []string{"7.3", "7.4"} {
		if isMajority(m.coordinators(c, protocol, up), c) {
			return protocol
		}
	}
	return ""
}

// forwarded brings a cluster file up to date, for as long as one of its coordinators knows better.
func (db *database) forwarded(file wire.Connection, protocol string, up census) wire.Connection {
	if file.ID == db.connection.ID {
		return file
	}
	for _, old := range db.coordinators(file, protocol, up) {
		if next, moved := old.forwards[file.ID]; moved {
			return db.forwarded(next, protocol, up)
		}
	}
	return file
}

func (s *server) followForwards() {
	if d := s.disk; s.db != nil {
		if file := s.db.forwarded(d.file, d.protocol, (*disk).runs); file.ID != d.file.ID {
			d.file = file
			s.Changed()
		}
	}
}

// isForgotten tells that a majority of the coordinators could agree that there is no database.
func (db *database) isForgotten() bool {
	answering := db.coordinators(db.connection, db.quorum(db.connection, (*disk).runs), (*disk).runs)
	return isMajority(sim.Filter(answering, func(d *disk) bool { return d.coordinates != db.connection.ID }), db.connection)
}

// writeCoordinatedState misses the coordinators that are down.
func (db *database) writeCoordinatedState() {
	for _, d := range db.coordinators(db.connection, db.protocol, (*disk).runs) {
		d.coordinates = db.connection.ID
	}
}

func (db *database) changeCoordinators(addresses []string) error {
	old := db.connection
	if slices.Equal(slices.Sorted(slices.Values(addresses)), slices.Sorted(slices.Values(old.Coordinators))) {
		return nil
	}
	db.serial++
	next := wire.Connection{Description: old.Description, ID: fmt.Sprint("id", db.serial), Coordinators: addresses}
	if len(db.coordinators(next, db.protocol, (*disk).runs)) < len(addresses) {
		return errors.New("one of the specified coordinators is unreachable")
	}
	for _, d := range db.coordinators(old, db.protocol, (*disk).runs) {
		d.forwards[old.ID] = next
	}
	for _, d := range db.workers() {
		d.file = next
	}
	db.connection = next
	db.writeCoordinatedState()
	db.beginRecovery("the coordinators have changed")
	return nil
}
