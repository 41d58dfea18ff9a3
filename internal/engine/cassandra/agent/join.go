package cassandraagent

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

func (m *member) waiting() bool {
	select {
	case <-m.joined:
		return false
	default:
		return true
	}
}

func (m *member) join(_ context.Context, join wire.Join) error {
	if err := m.checkFor(join.For); err != nil {
		return err
	}
	m.joining.Lock()
	defer m.joining.Unlock()
	if !m.waiting() {
		return nil
	}
	if err := checkJoin(join, m.Hostname); err != nil {
		return err
	}
	if err := m.volume.try(func(k *marks) error { return k.join(join, m.Image.Release) }); err != nil {
		return err
	}
	close(m.joined)
	return nil
}

func (m *member) checkFor(hostname string) error {
	if hostname != m.Hostname {
		return fmt.Errorf("the order is for %q, and this is %s", hostname, m.Hostname)
	}
	return nil
}

func checkJoin(join wire.Join, hostname string) error {
	if slices.Equal(join.Seeds, []string{hostname}) {
		return errors.New("a member cannot join through itself")
	}
	if join.Replace == "" {
		return nil
	}
	if len(join.Seeds) == 0 {
		return errors.New("a member that founds a cluster has no node to replace")
	}
	_, err := netip.ParseAddr(join.Replace)
	return err
}

func (k *marks) join(join wire.Join, release string) error {
	if !k.wasNormal() {
		k.Begun, k.Seeds, k.Founder = true, join.Seeds, len(join.Seeds) == 0
		k.Replace, k.AllocateFor = join.Replace, join.AllocateFor
		// An earlier attempt may have finished unseen.
		k.Unrepaired = k.Unrepaired || join.Replace != ""
	} else if len(join.Seeds) > 0 {
		k.Seeds = join.Seeds
	}
	if !hasCompatibility(release) {
		return nil
	}
	return k.advanceCompatibility(join.Compatibility)
}
