package redismodel

import "math/bits"

// owner returns the primary whose claim on a slot will prevail, running or not.
func (m *Model) owner(slot int) *node {
	var owner *node
	for _, n := range m.nodes {
		if contains(n.self.slots, slot) && (owner == nil || n.self.epoch > owner.self.epoch) {
			owner = n
		}
	}
	return owner
}

// Write has a client add a key to a bucket, and tells whether that was acknowledged.
func (m *Model) Write(bucket int) bool {
	slot := SlotOf(bucket)
	n := m.owner(slot)
	if n == nil || !n.takesClients() {
		return false
	}
	if target := n.migrating.peerAt(slot); target != nil {
		if n = target; !n.takesClients() || n.importing.peerAt(slot) == nil {
			return false
		}
	}
	var key keys
	key[bucket] = 1 << bits.Len64(m.written[bucket])
	m.written, m.acked = m.written.plus(key), m.acked.plus(key)
	n.struck = n.struck && n.process.doomed
	n.process.store(n.keys.plus(key))
	return !key.empty()
}

func (n *node) takesClients() bool {
	return n.responds() && n.isPrimary() && n.process.serving && !n.process.loading
}

// unreadable returns the acknowledged keys that the owners of their slots do not have.
func (m *Model) unreadable() keys {
	missing := m.acked
	for bucket := range missing {
		if n := m.owner(SlotOf(bucket)); n != nil {
			missing[bucket] &^= n.keys[bucket]
		}
	}
	return missing
}
