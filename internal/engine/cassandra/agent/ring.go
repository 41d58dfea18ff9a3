package cassandraagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"theseus.dev/theseus/internal/engine/cassandra/agent/jolokia"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

// errTorn comes of attributes that are read one after another.
var errTorn = errors.New("the ring changed while it was read")

// gossip is the server's view of the ring. It knows a node by its endpoint, an address with a port.
type gossip struct {
	// owners gives the endpoint that has each token or, before that, is about to take it. hostIDs gives the ID of each endpoint.
	owners, hostIDs                map[string]string
	live, joining, leaving, moving []string
	// joiningLater is joining, read again after owners.
	joiningLater []string
}

// requests asks for joiners on both sides of owners, in which they look like any other node.
func (g *gossip) requests() []jolokia.Request {
	return []jolokia.Request{
		jolokia.Read(&g.joining, storageService, "JoiningNodesWithPort"),
		jolokia.Read(&g.leaving, storageService, "LeavingNodesWithPort"),
		jolokia.Read(&g.moving, storageService, "MovingNodesWithPort"),
		jolokia.Read(&g.owners, storageService, "TokenToEndpointWithPortMap"),
		jolokia.Read(&g.hostIDs, storageService, "EndpointWithPortToHostId"),
		jolokia.Read(&g.joiningLater, storageService, "JoiningNodesWithPort"),
		jolokia.Read(&g.live, storageService, "LiveNodesWithPort"),
	}
}

// plainMode gives a failure of 5.0 the mode that 4.1 would have. A Decommission fails even by being refused.
func (g gossip) plainMode(mode wire.Mode, self netip.Addr) wire.Mode {
	if mode == joiningFailed {
		return wire.Joining
	} else if mode != decommissionFailed {
		return mode
	}
	is := func(endpoint string) bool { return addressOf(endpoint) == self }
	if slices.ContainsFunc(g.leaving, is) || !slices.ContainsFunc(slices.Collect(maps.Values(g.owners)), is) {
		return wire.Leaving
	}
	return wire.Normal
}

// nodes is by endpoint, and lacks their places.
func (g gossip) nodes(self netip.Addr) (map[string]wire.Node, error) {
	if !slices.Equal(slices.Sorted(slices.Values(g.joining)), slices.Sorted(slices.Values(g.joiningLater))) {
		return nil, errTorn
	}
	tokens := map[string]int{}
	for _, endpoint := range g.joining {
		tokens[endpoint] = 0
	}
	for endpoint := range g.hostIDs {
		// A dead node's tokens are listed as its replacement's from the start.
		if len(g.joining) > 0 && addressOf(endpoint) != self {
			tokens[endpoint] = 0
		}
	}
	for _, endpoint := range g.owners {
		tokens[endpoint]++
	}
	nodes := map[string]wire.Node{}
	for endpoint, count := range tokens {
		address := addressOf(endpoint)
		if g.hostIDs[endpoint] == "" || !address.IsValid() {
			return nil, fmt.Errorf("%w: %s has no host ID", errTorn, endpoint)
		}
		n := wire.Node{HostID: g.hostIDs[endpoint], Address: address.String(), Mode: wire.Normal, Live: slices.Contains(g.live, endpoint), Tokens: count}
		switch {
		case slices.Contains(g.joining, endpoint):
			n.Mode = wire.Joining
		case slices.Contains(g.leaving, endpoint):
			n.Mode = wire.Leaving
		case slices.Contains(g.moving, endpoint):
			n.Mode = wire.Moving
		}
		nodes[endpoint] = n
	}
	return nodes, nil
}

// withoutName takes the name off Java's "name/address:port".
func withoutName(endpoint string) string { return endpoint[strings.LastIndex(endpoint, "/")+1:] }

func addressOf(endpoint string) netip.Addr {
	parsed, _ := netip.ParseAddrPort(withoutName(endpoint))
	return parsed.Addr()
}

func (m *member) ring(ctx context.Context, g gossip, mode wire.Mode, own string) ([]wire.Node, error) {
	nodes, err := g.nodes(m.ip)
	if err == nil {
		err = m.locate(ctx, nodes)
	}
	if err != nil {
		return nil, err
	}
	ring := slices.Collect(maps.Values(nodes))
	i := slices.IndexFunc(ring, func(n wire.Node) bool { return n.HostID == own })
	switch {
	case i >= 0 && mode == wire.Joining:
		// A replacement on the dead node's address owns its tokens from the start.
		ring[i].Mode = wire.Joining
	case i < 0 && mode == wire.Joining:
		// It has yet to choose its tokens.
		ring = append(ring, wire.Node{HostID: own, Address: m.ip.String(), Datacenter: m.Datacenter, Rack: m.Rack, Mode: wire.Joining, Live: true})
	case i < 0 && mode == wire.Normal, len(ring) == 0:
		return nil, fmt.Errorf("%w: it lacks this node", errTorn)
	}
	slices.SortFunc(ring, func(a, b wire.Node) int { return cmp.Compare(a.HostID, b.HostID) })
	return ring, nil
}

// places remembers, by host ID, where nodes are. That never changes.
type places struct{ sync.Map }

type place struct{ datacenter, rack string }

// locate asks the snitch, which unlike gossip knows a node that has been down since before this server started.
func (m *member) locate(ctx context.Context, nodes map[string]wire.Node) error {
	found := map[string]*place{}
	var requests []jolokia.Request
	for endpoint, n := range nodes {
		known, _ := m.places.Load(n.HostID)
		p, ok := known.(place)
		found[endpoint] = &p
		if !ok {
			requests = append(requests,
				jolokia.Call(&p.datacenter, snitch, "getDatacenter(java.lang.String)", endpoint),
				jolokia.Call(&p.rack, snitch, "getRack(java.lang.String)", endpoint))
		}
	}
	if err := m.ask(ctx, requests...); err != nil {
		return err
	}
	for endpoint, n := range nodes {
		p := *found[endpoint]
		// A live node is about to tell its place. A dead one may never do so.
		if p.datacenter != wire.UnknownDatacenter && p.rack != "UNKNOWN_RACK" {
			m.places.Store(n.HostID, p)
		} else if n.Live {
			return fmt.Errorf("%w: the place of %s is unknown", errTorn, endpoint)
		}
		n.Datacenter, n.Rack = p.datacenter, p.rack
		nodes[endpoint] = n
	}
	return nil
}
