package cassandraagent

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"sync"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/cassandra/agent/jolokia"
)

const (
	seedPoll       = 3 * time.Second
	firstSeedPoll  = 250 * time.Millisecond
	resolveTimeout = 3 * time.Second
)

func (m *member) setSeeds(_ context.Context, names []string) error {
	if len(names) == 0 {
		return errors.New("no seed is named")
	}
	return m.volume.mark(func(k *marks) { k.Seeds = names })
}

// seeds returns the addresses that the names have now. The server is given no names, since the JVM
// remembers their addresses, and since one may lead back to this member.
func (m *member) seeds(ctx context.Context) []netip.Addr {
	ctx, cancel := context.WithTimeout(ctx, resolveTimeout)
	defer cancel()
	k := m.volume.read()
	found := make([][]netip.Addr, len(k.Seeds))
	var lookups sync.WaitGroup
	for i, name := range k.Seeds {
		if name != m.Hostname {
			lookups.Go(func() { found[i], _ = m.Resolve(ctx, name) }) // A seed without a pod has no address.
		}
	}
	lookups.Wait()
	var seeds []netip.Addr
	for _, ip := range slices.Concat(found...) {
		if ip = ip.Unmap(); ip != m.ip && ip.Is4() == m.ip.Is4() {
			seeds = append(seeds, ip)
		}
	}
	if k.ownSeed() {
		seeds = append(seeds, m.ip)
	}
	slices.SortFunc(seeds, netip.Addr.Compare)
	return slices.Compact(seeds)
}

// awaitSeeds returns none only once ctx is done.
func (m *member) awaitSeeds(ctx context.Context) []netip.Addr {
	defer m.problem.Store(nil)
	for {
		if seeds := m.seeds(ctx); len(seeds) > 0 {
			return seeds
		}
		m.report(fmt.Errorf("no seed has an address yet: %v", m.volume.read().Seeds))
		if !agent.Pause(ctx, firstSeedPoll) {
			return nil
		}
	}
}

// followSeeds is how members find each other after all have moved.
func (m *member) followSeeds(ctx context.Context, c config) {
	for agent.Pause(ctx, seedPoll) {
		next := c
		next.seeds = m.seeds(ctx)
		if len(next.seeds) == 0 || slices.Equal(next.seeds, c.seeds) || !m.server.Load().up.Load() {
			continue
		}
		if err := m.reloadSeeds(ctx, next); err == nil {
			c = next
		} else if ctx.Err() == nil {
			m.say("changing the seeds: %v", err)
		}
	}
}

func (m *member) reloadSeeds(ctx context.Context, c config) error {
	if err := c.writeYAML(); err != nil {
		return err
	}
	var loaded *[]string
	if err := m.ask(ctx, jolokia.Call(&loaded, gossiper, "reloadSeeds")); err != nil || loaded != nil {
		return err
	}
	return errors.New("the server could not read them")
}
