//go:build e2e

package e2e

import (
	"testing"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/test/lab"
)

// These tests run alone, since they take the operator from every test.

func TestFaultOperatorKilledWhileCreating(t *testing.T) {
	c := prepare(t, onVolumes(valkey91, 2, 1))
	c.killOperatorAt("a first member", func() bool { return len(c.pods()) > 0 })
	c.awaitReady()
	c.load = startLoad(c)
	c.awaitWhole()
	c.wantEqual("members", keys(c.pods()), []string{"cache-0", "cache-1", "cache-2", "cache-3"})
	c.wantAsSpecified()
}

func TestFaultOperatorKilledWhileChanging(t *testing.T) {
	spec := onVolumes(valkey90, 1, 1)
	spec.Resharding.MaxSlotsPerSecond = 1000
	runTrials(t, spec,
		trial{"grow", func(c *cluster) {
			c.spec.Shards++
			c.killOperatorAt("some slots to have moved", c.hasMovedSlots)
		}},
		trial{"shrink", func(c *cluster) {
			c.spec.Shards = 1
			c.killOperatorAt("some slots to have moved", c.hasMovedSlots)
		}},
		trial{"more replicas", func(c *cluster) {
			c.spec.ReplicasPerShard = new(int32(2))
			c.killOperatorAt("a new member", func() bool { return len(c.pods()) > 2 })
		}},
		trial{"fewer replicas", func(c *cluster) {
			// A removal is too quick to interrupt, unless its claim lingers.
			for _, claim := range c.claims() {
				defer c.hold(&claim)()
			}
			c.spec.ReplicasPerShard = new(int32(1))
			c.killOperatorAt("a pod to go", func() bool { return len(c.pods()) < 3 })
		}},
		trial{"update", func(c *cluster) {
			c.spec.Image = valkey91
			c.killOperatorAt("a restart", c.losesAPod())
		}},
		trial{"config", func(c *cluster) {
			c.spec.Config = config(map[string]any{"slowlog-max-len": 77, "tcp-backlog": 300})
			c.killOperatorAt("a restart", c.losesAPod())
			c.awaitWhole()
			c.wantSetting("slowlog-max-len", "77")
			c.wantSetting("tcp-backlog", "300")
		}},
		trial{"replace", func(c *cluster) {
			claims := c.claimUIDs()
			c.spec.Updates.Strategy, c.spec.Resources.Limits = v1alpha1.StrategyReplace, memory("300Mi")
			c.killOperatorAt("a stand-in", func() bool { return len(c.pods()) > 2 })
			c.awaitWhole()
			c.wantEqual("claims kept", kept(claims, c.claimUIDs()), 0)
		}},
	)
}

func (c *cluster) hasMovedSlots() bool {
	steps := c.resource().CommonStatus().Steps
	return len(steps) > 0 && steps[0].Action == "move-slots" && steps[0].Done > 0
}

func (c *cluster) losesAPod() func() bool {
	pods := c.podUIDs()
	return func() bool { return kept(pods, c.podUIDs()) < len(pods) }
}

// killOperatorAt submits the spec, and kills the leader when the change has come that far.
func (c *cluster) killOperatorAt(what string, reached func() bool) {
	c.t.Helper()
	c.kubectl("rollout", "status", "deployment/theseus", "-n", lab.Namespace, "--timeout", c.patience().String())
	leader := c.leader()
	c.submit()
	c.await(what, reached)
	c.kill(leader)
	if c.condition(v1alpha1.ConditionReady).Status == "True" {
		c.t.Fatal("the change was over before the leader was killed")
	}
	// This spares the test the kubelet's back-off, and the wait for the lease to run out.
	c.must(c.Client.Delete(c.ctx(), &leader))
	c.kubectl("delete", "lease", "theseus", "-n", lab.Namespace)
}
