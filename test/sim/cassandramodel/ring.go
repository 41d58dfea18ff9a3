package cassandramodel

import (
	"cmp"
	"slices"
	"time"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

const (
	// tokensEach is how many a node really takes, whatever number it reports.
	tokensEach = 2
	ringSize   = 1 << 30
)

// node is a host ID.
type node struct {
	index                int
	id, datacenter, rack string
	// disk is the one with which it holds its tokens, or tries for them.
	disk *disk
	// stirredAt is when its bootstrap was last seen at work.
	stirredAt time.Duration
}

// fact is what gossip says of a node. The mode is empty for one that is not in the ring.
type fact struct {
	version    int
	mode       wire.Mode
	address    string
	tokens     []int
	tokenCount int
}

func (f fact) owns() bool { return f.mode == wire.Normal || f.mode == wire.Leaving }

// view holds a fact for each node, by index.
type view []fact

func (v view) of(n *node) fact {
	if n == nil || n.index >= len(v) {
		return fact{}
	}
	return v[n.index]
}

func (v *view) set(n *node, f fact) {
	for len(*v) <= n.index {
		*v = append(*v, fact{})
	}
	(*v)[n.index] = f
}

// ring is tokens in order, each with its owner.
type ring []slot

type slot struct {
	token int
	owner *node
}

func (m *Model) ringOf(v view) (r ring) {
	for i, f := range v {
		if f.owns() {
			r = r.with(m.nodes[i], f.tokens)
		}
	}
	return r
}

// with gives the node the tokens, also those that another has.
func (r ring) with(n *node, tokens []int) ring {
	r = slices.DeleteFunc(slices.Clone(r), func(s slot) bool { return slices.Contains(tokens, s.token) })
	for _, token := range tokens {
		r = append(r, slot{token, n})
	}
	slices.SortFunc(r, func(a, b slot) int { return cmp.Compare(a.token, b.token) })
	return r
}

func (r ring) without(n *node) ring {
	return slices.DeleteFunc(slices.Clone(r), func(s slot) bool { return s.owner == n })
}

func (r ring) tokens() (tokens []int) {
	for _, s := range r {
		tokens = append(tokens, s.token)
	}
	return tokens
}

// owners lists those of a datacenter, or of all for "".
func (r ring) owners(datacenter string) (nodes []*node) {
	for _, s := range r {
		if (datacenter == "" || s.owner.datacenter == datacenter) && !slices.Contains(nodes, s.owner) {
			nodes = append(nodes, s.owner)
		}
	}
	return nodes
}

// replicas follows NetworkTopologyStrategy, or SimpleStrategy for a placement without a datacenter.
func (r ring) replicas(p placement, token int) (nodes []*node) {
	var racks, used []string
	for _, s := range r {
		if s.owner.datacenter == p.datacenter && !slices.Contains(racks, s.owner.rack) {
			racks = append(racks, s.owner.rack)
		}
	}
	repeats := p.factor - len(racks)
	first, _ := slices.BinarySearchFunc(r, token, func(s slot, token int) int { return cmp.Compare(s.token, token) })
	for i := 0; i < len(r) && len(nodes) < p.factor; i++ {
		switch n := r[(first+i)%len(r)].owner; {
		case slices.Contains(nodes, n), p.datacenter != "" && n.datacenter != p.datacenter:
		case p.datacenter == "" || !slices.Contains(used, n.rack):
			nodes, used = append(nodes, n), append(used, n.rack)
		case repeats > 0:
			nodes, repeats = append(nodes, n), repeats-1
		}
	}
	return nodes
}

// holders lists the replicas of a partition in all datacenters.
func (r ring) holders(sc schema, p partition) (nodes []*node) {
	for _, placement := range sc[p.keyspace] {
		nodes = append(nodes, r.replicas(placement, p.token())...)
	}
	return nodes
}

func minus(a, b []*node) []*node {
	return slices.DeleteFunc(slices.Clone(a), func(n *node) bool { return slices.Contains(b, n) })
}
