package cassandramodel

import (
	"fmt"
	"math/bits"
	"slices"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/test/sim"
)

// keyspace indexes a schema. The first three hold rows.
type keyspace int

const (
	auth keyspace = iota
	shop
	logs
	distributed
	traces
	withRows = logs + 1
)

var keyspaceNames = [...]string{wire.AuthKeyspace, "shop", "logs", wire.DistributedKeyspace, wire.TracesKeyspace}

// schema gives each keyspace its placements. One without any does not exist.
type schema [len(keyspaceNames)][]placement

// placement has no datacenter under SimpleStrategy.
type placement struct {
	datacenter string
	factor     int
}

func (p placement) quorum() int { return p.factor/2 + 1 }

func firstSchema() schema {
	return schema{auth: {{factor: 1}}, distributed: {{factor: 3}}, traces: {{factor: 2}}}
}

func (m *Model) current() schema { return m.schemas[len(m.schemas)-1] }

func (sc schema) factor(k keyspace, datacenter string) int {
	for _, p := range sc[k] {
		if p.datacenter == datacenter || p.datacenter == "" {
			return p.factor
		}
	}
	return 0
}

// points is how many partitions a keyspace has, evenly spread over the ring.
const points = 8

type partition struct {
	keyspace keyspace
	point    int
}

var partitions = func() (all []partition) {
	for k := range withRows {
		for point := range points {
			all = append(all, partition{k, point})
		}
	}
	return all
}()

func (p partition) token() int { return p.point * (ringSize / points) }

func (p partition) String() string { return fmt.Sprintf("%s/%d", keyspaceNames[p.keyspace], p.point) }

// rows has a bit for each row of each partition. Each partition of system_auth has one role.
type rows [withRows][points]uint64

func (r *rows) at(p partition) *uint64 { return &r[p.keyspace][p.point] }

// write is one at LOCAL_QUORUM. It reaches no more replicas than it must, as often as not.
func (m *Model) write() {
	p, sc := partition{sim.Pick(m.Env, shop, shop, logs), m.IntN(points)}, m.current()
	row := uint64(1) << bits.Len64(*m.written.at(p))
	if len(m.truth) >= 3 && m.alteredAt < 0 {
		m.createShop()
	}
	if len(sc[p.keyspace]) == 0 || row == 0 {
		return
	}
	*m.written.at(p) |= row
	now, local := m.ringOf(m.truth), sim.Pick(m.Env, sc[p.keyspace]...)
	next := m.pendingRing(now)
	for _, placement := range sc[p.keyspace] {
		natural := now.replicas(placement, p.token())
		pending := minus(next.replicas(placement, p.token()), natural)
		reached := sim.Filter(slices.Concat(natural, pending), func(n *node) bool { return m.answering(n) != nil })
		m.Shuffle(len(reached), func(i, j int) { reached[i], reached[j] = reached[j], reached[i] })
		if needed := placement.quorum() + len(pending); len(reached) >= needed {
			reached = reached[:sim.Pick(m.Env, needed, len(reached))]
			if placement == local {
				*m.acked.at(p) |= row
			}
		}
		for _, n := range reached {
			*n.disk.rows.at(p) |= row
		}
	}
}

// createShop is an application's first act, once it finds three nodes that are to stay.
func (m *Model) createShop() {
	if len(m.ringOf(m.truth).owners("dc1")) >= 3 && m.wantedInFirst >= 3 && m.isQuiet() {
		m.alter(shop, []placement{{"dc1", 3}})
	}
}

// pendingRing is the ring once the announced movements have ended.
func (m *Model) pendingRing(r ring) ring {
	for i, f := range m.truth {
		switch f.mode {
		case wire.Joining:
			r = r.with(m.nodes[i], f.tokens)
		case wire.Leaving:
			r = r.without(m.nodes[i])
		default:
		}
	}
	return r
}

// held is the rows of a partition that any of the nodes has.
func held(nodes []*node, p partition) (union uint64) {
	for _, n := range nodes {
		union |= *n.disk.rows.at(p)
	}
	return union
}

// alter is the user's ALTER KEYSPACE, together with the repairs and rebuilds that the manual asks for.
func (m *Model) alter(k keyspace, placements []placement) {
	sc, r := m.current(), m.ringOf(m.truth)
	if slices.Equal(sc[k], placements) {
		return
	}
	m.Logf("the user gives keyspace %s the replicas %v", keyspaceNames[k], placements)
	sc[k] = placements
	m.schemas, m.alteredAt = append(m.schemas, sc), m.Time
	for point := range points {
		p := partition{k, point}
		all := held(r.owners(""), p)
		for _, n := range r.holders(sc, p) {
			*n.disk.rows.at(p) |= all
		}
		if len(placements) == 0 {
			*m.acked.at(p) = 0
		}
	}
	for _, n := range r.owners("") {
		n.disk.schema = len(m.schemas) - 1
	}
	m.Changed()
}
