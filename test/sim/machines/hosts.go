package machines

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/kubeadm/pki"
	"theseus.dev/theseus/internal/engine/kubeadm/planner"
	"theseus.dev/theseus/internal/engine/kubeadm/remote"
	"theseus.dev/theseus/internal/plan"
)

// connections implements kubeadm.Hosts.
type connections struct {
	*world
	basis basis
	// record is as it was before the last decision.
	record planner.Record
	// api is the host whose server the last observation read.
	api      *host
	refusals map[string]string
}

func (*connections) Close() {}

// Observe reads the hosts first, and may take long over the rest.
func (c *connections) Observe(_ context.Context, cluster remote.Cluster) planner.Seen {
	c.basis = basis{seenAt: c.Time, spec: &cluster.Spec.KubernetesClusterSpec, downtime: cluster.Spec.Updates.AllowDowntime, dissolve: cluster.Spec.Dissolve}
	c.record = cluster.Record
	seen := planner.Seen{Facts: map[string]*planner.Facts{}, Silent: map[string]planner.Silence{}}
	var controls []*planner.Host
	for _, recorded := range cluster.Record.Hosts {
		if h := c.login(recorded); !h.reachable() {
			seen.Silent[recorded.Address] = c.silence(recorded)
		} else if seen.Facts[h.address] = c.facts(h); seen.Facts[h.address].Marks.Role == v1alpha1.RoleControlPlane {
			controls = append(controls, recorded)
		}
	}
	c.stall()
	c.readControlPlane(controls, &seen)
	if len(controls) > 0 {
		seen.Probes = map[string]string{}
		for _, endpoint := range planner.Probes(cluster.Spec, cluster.Record) {
			if seen.Probes[endpoint] = ""; c.dial(endpoint) == nil {
				seen.Probes[endpoint] = "connection refused"
			}
		}
	}
	if c.distort != nil {
		c.distort(&seen)
	}
	if c.Chance(c.climate.previews) {
		c.judgePreview(cluster, seen)
	}
	return seen
}

// login returns a host without power if the address has none, or one with another key.
func (c *connections) login(recorded *planner.Host) *host {
	if h := c.host(recorded.Address); h != nil && (recorded.Pinned == "" || recorded.Pinned == h.key()) {
		return h
	}
	return &host{}
}

func (c *connections) silence(recorded *planner.Host) planner.Silence {
	if h := c.host(recorded.Address); h != nil && h.reachable() {
		return planner.Silence{Reason: planner.ReasonHostKeyChanged, Message: "shows another host key"}
	}
	return planner.Silence{Message: "does not answer over SSH"}
}

func (c *connections) readControlPlane(controls []*planner.Host, seen *planner.Seen) {
	slices.SortStableFunc(controls, func(a, b *planner.Host) int {
		return cmp.Or(plan.TrueFirst(a.Joined, b.Joined), plan.TrueFirst(!a.Retiring, !b.Retiring))
	})
	c.api = nil
	for _, recorded := range controls {
		h, facts := c.login(recorded), seen.Facts[recorded.Address]
		switch {
		case facts.Problem != "" || (!recorded.Joined && controls[0].Joined):
		case !h.reachable() || !h.servesAPI():
			facts.Problem = "has an etcd member that does not list the others"
		default:
			c.api, seen.Etcd, seen.API = h, h.cluster.membership(), c.readAPI(h.cluster, c.refusals)
			return
		}
	}
}

// Start goes through the steps in any order, since the real ones start together.
func (c *connections) Start(_ context.Context, steps []plan.Step) (err error) {
	for _, i := range c.Perm(len(steps)) {
		step := steps[i]
		if c.sabotage != nil {
			step = c.sabotage(step)
		}
		summary := step.Summary()
		what := fmt.Sprintf("%T %s %s (%s)", step, summary.Action, summary.Member, summary.Reason)[len("planner."):]
		err = errors.Join(err, c.command(what, func() (err error) {
			c.act(what, c.basis, func() { err = c.start(step) })
			return err
		}))
	}
	return err
}

func (*connections) SeedKeys(context.Context, string) (pki.PKI, error) {
	return pki.PKI{}, errors.New("the simulation has no backups of hosts")
}

// Tenants is asked only for a snapshot.
func (*connections) Tenants(context.Context, []engine.Stop) ([]engine.Tenant, error) { return nil, nil }

func (c *connections) start(step plan.Step) error {
	switch s := step.(type) {
	case planner.Job:
		s.Host = new(*s.Host)
		return c.startJob(c.login(s.Host), s, c.basis)
	case planner.HandOver:
		return c.handOver(c.login(s.Host), s.Member)
	case planner.Expel:
		return c.expel(c.login(s.Through), s.Member)
	case planner.Forget, planner.Move, planner.Deliver:
		return nil
	}
	if !c.api.reachable() || !c.api.servesAPI() {
		return errNoAnswer
	}
	c.write(c.api.cluster, step)
	c.showNodes()
	return nil
}

func (c *connections) handOver(from *host, id uint64) error {
	if !from.reachable() || !from.servesAPI() || from.cluster.leader.host != from {
		return errors.New("etcdserver: not leader")
	}
	to := from.cluster.byID(id)
	if to == nil || to.learner || !from.cluster.runs(to) {
		return errors.New("etcdserver: bad leader transferee")
	}
	from.cluster.leader = to
	return nil
}

func (c *connections) expel(through *host, id uint64) error {
	if !through.reachable() || !through.servesAPI() {
		return errNoQuorum
	}
	m := through.cluster.byID(id)
	if m == nil {
		return nil
	}
	c.judgeExpulsion(m, c.basis)
	return through.cluster.remove(m)
}

func (c *connections) write(cluster *cluster, step plan.Step) {
	switch s := step.(type) {
	case planner.Redress:
		if n := cluster.node(s.Host.Node); n != nil {
			c.redress(n, s.Dress)
		}
	case planner.Drain:
		for _, pod := range s.Pods {
			c.judgeEviction(cluster.node(s.Host.Node))
			if c.refusals[pod.UID] = cluster.evict(pod.UID); c.databases != nil && pod.Namespace != "shop" {
				c.refusals[pod.UID] = c.databases.Evict(s.Host.Node, pod.UID)
			}
		}
	case planner.DeleteNode:
		cluster.nodes = slices.DeleteFunc(cluster.nodes, func(n *node) bool { return n.host.name == s.Host.Node && n.UID == s.UID })
		if c.databases != nil && cluster.node(s.Host.Node) == nil {
			c.databases.DeleteNode(s.Host.Node)
		}
	case planner.Advertise:
		cluster.advertise(s.Endpoint)
	case planner.InstallNetwork:
		cluster.network = s.Version
	case planner.InstallTheseus:
		cluster.theseus, c.runsTheseus = s.Revision, true
	default:
		c.Failf("%T is no step for a host", step)
	}
}

func (c *connections) redress(n *node, dress planner.Dress) {
	if n.Fresh && !dress.Cordoned {
		c.schedule(n)
	}
	// One that is on record was decided on an earlier spec.
	if h := c.record.Host(n.host.address); dress.Retiring && h != nil && !h.Retiring {
		c.judgeRetirement(n, c.basis)
	}
	n.Dress, n.Fresh, n.Free = dress, false, n.Free && dress.Retiring
}
