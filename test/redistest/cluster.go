package redistest

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine/redis/driver"
	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/tools"
)

// Cluster is the controller's loop, with local processes in place of pods.
type Cluster struct {
	Spec        planner.Spec
	State       *plan.Cluster
	Driver      *driver.Driver
	Network     *Network
	Nodes       map[string]*Node
	Credentials credentials.Set
	// Servers is the last observation, and Taken every step that Converge has started.
	Servers *planner.Servers
	Taken   []plan.Step

	tb   testing.TB
	pods int
	// addresses and names, which maps hostnames to IPs, are read by clients while the loop runs.
	names     sync.Map
	addresses atomic.Pointer[[]string]
}

// NewCluster returns a cluster without volumes, over three zones, that has no members yet.
func NewCluster(tb testing.TB, release tools.RedisServer, shards, replicas int) *Cluster {
	tb.Helper()
	c := &Cluster{
		Spec:        planner.Spec{Shards: shards, Replicas: replicas},
		State:       &plan.Cluster{Name: "cache", Zones: []string{"a", "b", "c"}},
		Network:     NewNetwork(tb),
		Driver:      NewDriver(tb),
		Nodes:       map[string]*Node{},
		Credentials: Plain(),
		tb:          tb,
	}
	c.Spec.Updates.Batch = v1alpha1.BatchZone
	c.Use(release)
	return c
}

// Use asks for a release, and for new pods even if it is the one that runs.
func (c *Cluster) Use(release tools.RedisServer) {
	c.Spec.Target.Image = release.Name
	c.Spec.Target.Revision += "+"
	c.Spec.Target.Template = c.Spec.Target.Revision
}

// Observe asks the servers of all members.
func (c *Cluster) Observe() *planner.Servers {
	var targets []driver.Target
	var addresses []string
	for _, m := range c.State.Members {
		if n := c.Nodes[m.Name]; n != nil {
			targets, addresses = append(targets, n.Target()), append(addresses, n.seed())
		}
	}
	c.addresses.Store(&addresses)
	c.Servers = c.Driver.Observe(c.tb.Context(), targets)
	return c.Servers
}

// Converge runs the loop until the planner has nothing left to do.
func (c *Cluster) Converge() *Cluster {
	c.tb.Helper()
	c.Until(plan.Verdict.Idle)
	c.State.Formed = true
	return c
}

// Until runs the loop, and stops short of the first verdict for which done is true.
// Like the controller it tries a failed step again.
func (c *Cluster) Until(done func(plan.Verdict) bool) {
	c.tb.Helper()
	for deadline := time.Now().Add(patience); ; {
		v := plan.Next(c.State, planner.New(c.Spec, c.Observe()))
		if done(v) {
			return
		}
		if time.Now().After(deadline) || v.Wait != nil && v.Wait.Kind == plan.Blocked {
			c.tb.Fatalf("stuck with steps %v, upkeep %v, wait %+v", summaries(v.Steps), summaries(v.Upkeep), v.Wait)
		}
		c.State.Record(v)
		if err := c.act(v); err != nil || len(v.Steps) == 0 {
			c.logError(err)
			<-time.After(pollInterval)
		}
	}
}

func (c *Cluster) logError(err error) {
	if err != nil {
		c.tb.Logf("a step failed: %v", err)
	}
}

func summaries(steps []plan.Step) []string {
	lines := make([]string, len(steps))
	for i, step := range steps {
		lines[i] = fmt.Sprintf("%+v", step.Summary())
	}
	return lines
}

func (c *Cluster) act(v plan.Verdict) error {
	c.Taken = append(c.Taken, v.Steps...)
	forServers := slices.DeleteFunc(slices.Concat(v.Steps, v.Upkeep), c.actOnPods)
	if err := c.Start(forServers...); err != nil {
		return err
	}
	for _, step := range v.Steps {
		if s, ok := step.(plan.Configure); ok {
			s.Member.Pod.Settings = s.Settings
		}
	}
	return nil
}

// Start hands steps to the driver.
func (c *Cluster) Start(steps ...plan.Step) error { return c.Driver.Start(c.tb.Context(), steps) }

// Shard returns the primary of a shard and its replicas, as last observed.
func (c *Cluster) Shard(number int) (primary *plan.Member, replicas []*plan.Member) {
	c.tb.Helper()
	for _, m := range c.State.Members {
		switch s := c.Servers.Answered[m.Name]; {
		case m.Group != fmt.Sprint(number) || s == nil:
		case s.Follows == "":
			primary = m
		default:
			replicas = append(replicas, m)
		}
	}
	if primary == nil {
		c.tb.Fatalf("shard %d has no primary that answered", number)
	}
	return primary, replicas
}

// Await observes until check passes, doing nothing but the meetings that the servers need.
// It calls check only when all of them answered and none is behind.
func (c *Cluster) Await(check func() error) {
	c.tb.Helper()
	Eventually(c.tb, func() error {
		c.Observe()
		var meets []plan.Step
		for _, m := range c.State.Members {
			if s := c.Servers.Answered[m.Name]; s != nil && len(s.Behind) > 0 {
				meets = append(meets, planner.Meet{Member: m, Peers: s.Behind})
			}
		}
		if len(meets)+len(c.Servers.Silent) > 0 {
			return errors.Join(fmt.Errorf("behind: %v, silent: %v", meets, c.Servers.Silent), c.Start(meets...))
		}
		return check()
	})
}
