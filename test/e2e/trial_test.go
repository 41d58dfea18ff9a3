//go:build e2e

package e2e

import (
	"testing"

	"theseus.dev/theseus/api/v1alpha1"
)

// A trial is a subtest that harms a cluster, which must then become whole again by itself.
type trial struct {
	name string
	harm func(*cluster)
}

// runTrials gives one cluster to each trial in turn, and a new one after a failure.
func runTrials(t *testing.T, spec v1alpha1.RedisClusterSpec, trials ...trial) {
	t.Helper()
	var c *cluster
	for _, trial := range trials {
		if c == nil {
			c = create(t, spec)
		}
		if !t.Run(trial.name, func(t *testing.T) { c.undergo(t, trial) }) {
			c.load.stop()
			c = nil
		}
	}
}

func (c *cluster) undergo(t *testing.T, trial trial) {
	parent := c.t
	c.t = t
	t.Cleanup(func() {
		defer func() { c.t = parent }()
		if t.Failed() {
			c.diagnosed = true
			t.Logf("the load: %s; its last error: %v", c.load.current().Progress(), c.load.current().Progress().LastError)
			c.diagnose()
		}
	})
	c.stage(trial.name, func() {
		trial.harm(c)
		c.awaitWhole()
	})
	c.wantAsSpecified()
	c.load.wantNothingMissing()
	c.load.next()
}

// whilePaused keeps the operator from repairing a fault that is only half injected.
func (c *cluster) whilePaused(do func()) {
	c.t.Helper()
	c.theseus("pause", name)
	c.await("the pause to be seen", func() bool { return c.condition(v1alpha1.ConditionReady).Status != "" })
	do()
	c.theseus("resume", name)
}
