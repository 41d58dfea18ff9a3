package driver_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"theseus.dev/theseus/internal/engine/redis/driver"
	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/redistest"
	"theseus.dev/theseus/test/tools"
)

var (
	// current has one release for each protocol of migration.
	current  = []string{"redis-7.4", "redis-8.8", "valkey-9.1"}
	products = []string{"redis-7.2", "valkey-9.1"}
)

func start(t *testing.T, c *redistest.Cluster, steps ...plan.Step) {
	t.Helper()
	if err := c.Start(steps...); err != nil {
		t.Fatal(err)
	}
}

func primaryOf(c *redistest.Cluster, shard int) *plan.Member {
	primary, _ := c.Shard(shard)
	return primary
}

// settle waits until all the servers answer and agree.
func settle(c *redistest.Cluster) { c.Await(func() error { return nil }) }

// join adds a member to a shard, and has it meet the others but follow none.
func join(c *redistest.Cluster, shard string) *plan.Member {
	m := &plan.Member{Name: "joiner", Number: 100, Group: shard}
	c.State.Members = append(c.State.Members, m)
	c.NewPod(m)
	settle(c)
	return m
}

func allServe(c *redistest.Cluster) func() error {
	return func() error {
		for member, s := range c.Servers.Answered {
			if !s.Serving || s.Follows != "" && !s.Synced {
				return fmt.Errorf("%s is %+v", member, s)
			}
		}
		return nil
	}
}

func TestObservesAClusterAndHealsItAfterEveryAddressChanges(t *testing.T) {
	redistest.OnEach(t, current, func(t *testing.T, release tools.RedisServer) {
		c := redistest.NewCluster(t, release, 2, 1)
		c.Spec.Target.Volume = &plan.Volume{Bytes: 1}
		load := c.Converge().Fill(500)
		c.Await(func() error { return checkFormed(c, release, 500) })

		for _, n := range c.Nodes {
			_ = n.Stop()
		}
		for _, m := range c.State.Members {
			c.NewPod(m)
		}
		c.Await(func() error { return errors.Join(allServe(c)(), checkFormed(c, release, 500)) })
		load.Check()
	})
}

func checkFormed(c *redistest.Cluster, release tools.RedisServer, wantKeys int64) error {
	var keys int64
	var slots planner.Slots
	for shard := range c.Spec.Shards {
		primary, replicas := c.Shard(shard)
		p := c.Servers.Answered[primary.Name]
		if len(replicas) != 1 || c.Servers.Answered[replicas[0].Name].Follows != p.ID {
			return fmt.Errorf("%s has the replicas %v", primary.Name, plan.Names(replicas))
		}
		if p.Software.Version != release.Version || p.UsedMemory == 0 || p.Epoch == 0 || len(p.Strangers) > 0 {
			return fmt.Errorf("%s is %+v", primary.Name, p)
		}
		keys, slots = keys+p.Keys, slots.Plus(p.Slots)
	}
	if keys != wantKeys || !slices.Equal(slots, planner.AllSlots()) || len(c.Servers.Absent) > 0 {
		return fmt.Errorf("%d keys in the slots %s, and the absent nodes %v", keys, slots, c.Servers.Absent)
	}
	return nil
}

func TestAServerThatIsNotTheMemberOrHangsIsSilent(t *testing.T) {
	t.Parallel()
	network, release := redistest.NewNetwork(t), redistest.Release(t, "redis-7.4")
	good := redistest.NewNode(t, release, "good", network.NextIP()).Start()
	hung := redistest.NewNode(t, release, "hung", network.NextIP()).Start()
	foreign := redistest.NewNode(t, release, "foreign", network.NextIP())
	foreign.ControlPassword = "of another cluster"
	moved, gone := good.Target(), good.Target()
	moved.Member, moved.Hostname = "moved", "moved.cluster.test"
	gone.Member, gone.IP = "gone", network.NextIP()
	targets := []driver.Target{good.Target(), hung.Target(), foreign.Start().Target(), moved, gone}

	process := hung.Process()
	_ = process.Signal(syscall.SIGSTOP)
	t.Cleanup(func() { _ = process.Signal(syscall.SIGCONT) })
	d := redistest.NewDriver(t)
	expect := func(answered int, silent map[string]string) {
		redistest.Eventually(t, func() error {
			servers := d.Observe(t.Context(), targets)
			for member, why := range silent {
				if !strings.Contains(servers.Silent[member], why) || len(servers.Answered) != answered {
					return fmt.Errorf("%d answered, and these did not: %v", len(servers.Answered), servers.Silent)
				}
			}
			return nil
		})
	}
	expect(1, map[string]string{"hung": "no answer", "foreign": "WRONGPASS", "moved": "not this member", "gone": "refused"})
	_ = process.Signal(syscall.SIGCONT)
	expect(2, map[string]string{"moved": "not this member"})
}

func TestForgetsOnlyANodeThatIsGone(t *testing.T) {
	redistest.OnEach(t, products, func(t *testing.T, release tools.RedisServer) {
		c := redistest.NewCluster(t, release, 2, 0).Converge()
		joiner := join(c, "0")
		forget := planner.Forget{ID: c.Servers.Answered[joiner.Name].ID}
		if c.Start(forget) == nil {
			t.Error("a running node was forgotten")
		}

		c.Nodes[joiner.Name].Kill()
		delete(c.Nodes, joiner.Name)
		settle(c)
		if absent := c.Servers.Absent; len(absent) != 1 || absent[0].ID != forget.ID || absent[0].Member != joiner.Name {
			t.Fatalf("the absent nodes are %+v", absent)
		}
		start(t, c, forget)
		start(t, c, forget)
		if settle(c); len(c.Servers.Absent) > 0 {
			t.Errorf("%+v is still known", c.Servers.Absent)
		}
	})
}
