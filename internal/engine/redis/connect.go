package redis

import (
	"context"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/redis/driver"
	"theseus.dev/theseus/internal/engine/redis/wire"
	"theseus.dev/theseus/internal/plan"
)

// connection implements engine.Driver.
type connection struct {
	*driver.Driver
	access engine.Access
}

// Connect implements engine.Engine.
func (Engine) Connect(_ v1alpha1.Cluster, access engine.Access) engine.Driver {
	return connection{
		Driver: driver.New(driver.Options{
			ControlPassword: access.ControlPassword, TrustedCAs: access.TrustedCAs, MemberAt: access.MemberAt, Guest: access.Guest, Peer: access.Peer,
		}),
		access: access,
	}
}

// Observe asks pods that are starting too: a server answers sooner than its kubelet reports it.
func (n connection) Observe(ctx context.Context, c v1alpha1.Cluster, cluster *plan.Cluster) engine.Model {
	return newModel(c, n.Driver.Observe(ctx, n.aimAt(c, cluster)))
}

func (n connection) Glance(ctx context.Context, c v1alpha1.Cluster, cluster *plan.Cluster) engine.Model {
	return newModel(c, n.Driver.Glance(ctx, n.aimAt(c, cluster)))
}

// aimAt hands the driver its share of the spec, and returns the members to ask.
func (n connection) aimAt(c v1alpha1.Cluster, cluster *plan.Cluster) []driver.Target {
	var targets []driver.Target
	for _, m := range cluster.Members {
		if m.Askable() {
			targets = append(targets, n.target(m))
		}
	}
	n.LimitSlotsPerSecond(int(redisOf(c).Spec.Resharding.MaxSlotsPerSecond))
	var seeds []string
	if adopt := redisOf(c).Spec.Adopt; adopt != nil && !cluster.Adopted {
		seeds = adopt.Addresses
	}
	n.Adopt(seeds)
	return targets
}

func (n connection) Receipt(ctx context.Context, m *plan.Member) (credentials.Receipt, error) {
	return n.Driver.Receipt(ctx, n.target(m))
}

func (n connection) target(m *plan.Member) driver.Target {
	return driver.Target{Member: m.Name, Hostname: n.access.Hostname(m), Announced: m.Pod.Announced, IP: m.Pod.IP, Port: wire.Port, AgentPort: agent.Port}
}
