//go:build e2e

package e2e

import (
	"testing"

	"theseus.dev/theseus/api/v1alpha1"
)

// wantBlocked checks that the plan foresees a stall, and that the operator stalls and touches no member.
func (c *cluster) wantBlocked(reason, words string) {
	c.t.Helper()
	pods := c.podUIDs()
	plan := c.run(c.manifest(), "theseus", "plan", "-f", "-")
	c.wantEqual("the exit status of plan", plan.status, 1)
	c.wantText("plan", plan.stderr, words)

	c.submit()
	c.wantStalled(reason, words)
	c.wantEqual("pods", c.podUIDs(), pods)
}

func (c *cluster) wantStalled(reason, words string) {
	c.t.Helper()
	c.awaitCondition(v1alpha1.ConditionStalled, reason, words)
	c.awaitWarning(reason, words)
	wait := c.run("", "theseus", "wait", name)
	c.wantEqual("the exit status of wait", wait.status, 1)
	c.wantText("wait", wait.stderr, words)
}

func (c *cluster) wantStuck(words string) {
	c.t.Helper()
	c.awaitCondition(v1alpha1.ConditionReady, "PodStuck", words)
	c.awaitWarning("PodStuck", words)
	c.wantEqual("why it is available", c.condition(v1alpha1.ConditionAvailable).Reason, "Serving")
}

func (c *cluster) revertTo(spec v1alpha1.RedisClusterSpec) {
	c.t.Helper()
	c.spec = spec
	c.apply("revert")
	c.wantAsSpecified()
}

func TestRedisIncompatibleImage(t *testing.T) {
	t.Parallel()
	c := create(t, onVolumes(redis74, 1, 1))
	pods := c.podUIDs()
	for _, image := range []string{valkey91, redis72} {
		c.spec.Image = image
		c.wantBlocked("IncompatibleImage", "cannot read the data")
		c.revertTo(onVolumes(redis74, 1, 1))
	}
	c.wantEqual("pods", c.podUIDs(), pods)
}

func TestRedisIrreversibleImage(t *testing.T) {
	t.Parallel()
	c := create(t, onePerZone(redis72))
	c.spec.Image = valkey91
	c.wantBlocked("IrreversibleStep", "acceptIrreversible")

	c.spec.Updates.AcceptIrreversible = "9.1.0"
	c.roll("go over to Valkey")
}

func TestRedisUnknownConfigKey(t *testing.T) {
	t.Parallel()
	c := create(t, onVolumes(valkey91, 1, 1))
	pods := c.podUIDs()
	c.spec.Config = config(map[string]any{"no-such-key": 1})
	c.submit()
	c.wantStalled("ConfigRefused", "no-such-key")

	c.revertTo(onVolumes(valkey91, 1, 1))
	c.wantEqual("pods", c.podUIDs(), pods)
}

func TestRedisImageCannotBePulled(t *testing.T) {
	t.Parallel()
	c := create(t, onVolumes(valkey90, 1, 1))
	pods := c.podUIDs()
	c.spec.Image = "127.0.0.1:1/valkey:9.1.0" // on the node's own loopback, where nothing listens
	c.submit()
	c.wantStuck("ImagePull")

	c.revertTo(onVolumes(valkey90, 1, 1))
	c.wantEqual("pods", c.podUIDs(), pods)
}

func TestRedisPodCannotBeScheduled(t *testing.T) {
	t.Parallel()
	c := create(t, onePerZone(valkey91))
	pods := c.podUIDs()
	c.spec.Resources.Limits = memory("100Ti")
	c.submit()
	c.wantStuck("Insufficient memory")

	c.revertTo(onePerZone(valkey91))
	c.wantEqual("pods left alone", kept(pods, c.podUIDs()), 2)
}
