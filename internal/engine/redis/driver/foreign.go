package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"

	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine/redis/wire"
)

// Adopt has later observations take in the cluster at these addresses. With none, only members are asked.
func (d *Driver) Adopt(seeds []string) { d.seeds = seeds }

func (d *Driver) guestLogin(address string) wire.Login {
	login := wire.Login{Address: address, TLS: credentials.PeerConfig(d.options.Peer)}
	if guest := d.options.Guest; guest.Password != "" {
		login.User, login.Password = guest.User, guest.Password
	}
	return login
}

// findForeign asks the nodes of the old cluster. Members that have joined it know best where those are,
// and once they have forgotten them, no seed may bring them back.
func (d *Driver) findForeign(ctx context.Context, members []*inquiry) (foreign []*inquiry, problem error) {
	if len(d.seeds) == 0 {
		return nil, nil
	}
	var tables []*table
	for _, q := range members {
		if q.err == nil && q.hasSlots() {
			tables = append(tables, q.table)
		}
	}
	if len(tables) == 0 {
		seed, err := d.readSeeds(ctx)
		if err != nil {
			return nil, err
		}
		tables = append(tables, seed)
	}
	ids := d.foreignNodes(tables, members)
	foreign = d.askAll(ctx, slices.SortedFunc(maps.Keys(ids), func(a, b Target) int { return cmp.Compare(a.Member, b.Member) }))
	for _, q := range foreign {
		if q.err == nil && (!slices.Contains(ids[q.Target], q.self.id) || d.isOurs(q.self)) {
			q.err = errors.New("another node has taken its address")
		}
		if q.err != nil && problem == nil {
			problem = fmt.Errorf("%s: %w", q.Member, q.err)
		}
	}
	return foreign, problem
}

func (t *table) hasSlots() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(t.nodes)), func(n *node) bool { return len(n.slots) > 0 })
}

func (d *Driver) isOurs(n *node) bool {
	_, ours := d.options.MemberAt(n.hostname)
	return ours
}

// foreignNodes returns the IDs that are said to be at each address. A member's name may be unknown as yet, but not its address.
func (d *Driver) foreignNodes(tables []*table, members []*inquiry) map[Target][]string {
	taken := map[address]bool{}
	for _, q := range members {
		taken[address{q.IP, q.Port}] = true
		if q.err == nil {
			taken[q.at()] = true
		}
	}
	ids := map[Target][]string{}
	for _, t := range tables {
		for id, n := range t.nodes {
			if target := (Target{IP: n.address.ip, Port: n.address.port, foreign: true}); target.IP != "" && !taken[n.address] && !d.isOurs(n) {
				target.Member = target.address()
				ids[target] = append(ids[target], id)
			}
		}
	}
	return ids
}

// readSeeds asks them all at once, since most may be gone.
func (d *Driver) readSeeds(ctx context.Context) (*table, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*answerTime)
	defer cancel()
	type answer struct {
		seed  string
		table *table
	}
	answers := make([]*answer, len(d.seeds))
	for i, seed := range d.seeds {
		answers[i] = &answer{seed: seed}
	}
	err := inParallel(answers, func(a *answer) (err error) {
		if a.table, err = d.readSeed(ctx, a.seed); err != nil {
			return fmt.Errorf("%s: %w", a.seed, err)
		}
		return nil
	})
	if i := slices.IndexFunc(answers, func(a *answer) bool { return a.table != nil }); i >= 0 {
		return answers[i].table, nil
	}
	return nil, err
}

func (d *Driver) readSeed(ctx context.Context, seed string) (*table, error) {
	conn, err := wire.Dial(ctx, d.guestLogin(seed))
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	text, err := conn.Do(ctx, "CLUSTER", "NODES").Text()
	if err != nil {
		return nil, err
	}
	t, err := parseTable(text)
	if err != nil {
		return nil, err
	}
	if !t.hasSlots() {
		return nil, errors.New("its cluster has no slots")
	}
	// A server that has never met another does not know its own address.
	if t.self.address.ip == "" {
		t.self.address.ip, _, err = net.SplitHostPort(conn.RemoteAddress())
	}
	return t, err
}
