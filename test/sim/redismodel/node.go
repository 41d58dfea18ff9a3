package redismodel

import (
	"fmt"
	"iter"
	"time"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/test/sim"
)

// node is what lies in a data folder: an identity, its table of the cluster, and its keys.
type node struct {
	id            string
	index         int
	member, group string
	persistent    bool
	// process is nil while no server runs on the folder.
	process *server

	self *entry
	// table has an entry at the index of each node that this one knows, itself included.
	table        []*entry
	currentEpoch int64
	// shard is the node whose shard ID this one has inherited.
	shard                *node
	importing, migrating marks

	keys keys
	// writer is the software in whose format the keys are stored.
	writer planner.Software
	// struck is true from a fault until the node serves again.
	struck bool
}

// entry is what one node believes of another.
type entry struct {
	node    *node
	ip      string
	follows *node
	epoch   int64
	// disclaimed are those of the slots that the node has since stopped claiming.
	slots, disclaimed planner.Slots
	// named is true once the node itself has told its host name.
	named bool
	// silentSince is zero while it answers.
	silentSince time.Duration
	suspected   bool
	// displaced is true once another node has answered at its address. It is then never suspected.
	displaced bool
}

func (m *Model) newNode(site sim.Site) *node {
	n := &node{id: fmt.Sprintf("%s#%d", site.Member, len(m.nodes)), index: len(m.nodes), member: site.Member, group: site.Group, persistent: site.Persistent}
	n.self, n.shard = n.enter(n, site.IP), n
	m.nodes, m.disks[site.Disk] = append(m.nodes, n), n
	return n
}

func (n *node) isPrimary() bool { return n.self.follows == nil }

// responds tells that a server runs on the folder and is not frozen.
func (n *node) responds() bool { return n.process != nil && !n.process.frozen }

func (n *node) entryOf(other *node) *entry {
	if other == nil || other.index >= len(n.table) {
		return nil
	}
	return n.table[other.index]
}

func (n *node) enter(other *node, ip string) *entry {
	for len(n.table) <= other.index {
		n.table = append(n.table, nil)
	}
	if n.table[other.index] == nil {
		n.table[other.index] = &entry{node: other}
	}
	n.table[other.index].ip = ip
	return n.table[other.index]
}

func (n *node) entries() iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for _, e := range n.table {
			if e != nil && !yield(e) {
				return
			}
		}
	}
}

// drop forgets a node, and with it the open slots that name it.
func (n *node) drop(other *node) {
	n.table[other.index] = nil
	n.importing, n.migrating = n.importing.without(other), n.migrating.without(other)
}

// assign notes that the slots have this owner and no other.
func (n *node) assign(slots planner.Slots, owner *entry) {
	for e := range n.entries() {
		e.slots, e.disclaimed = e.slots.Minus(slots), e.disclaimed.Minus(slots)
	}
	owner.slots = owner.slots.Plus(slots)
}

// bumpEpoch takes the highest epoch without asking anyone.
func (n *node) bumpEpoch() {
	if n.self.epoch == 0 || n.self.epoch != n.currentEpoch {
		n.currentEpoch++
		n.self.epoch = n.currentEpoch
	}
}

// reachable tells that the bus finds the node at the address on record.
func (e *entry) reachable() bool { return e.node.responds() && e.node.process.ip == e.ip }

func idOf(n *node) string {
	if n == nil {
		return ""
	}
	return n.id
}
