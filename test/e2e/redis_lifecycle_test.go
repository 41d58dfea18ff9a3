//go:build e2e

package e2e

import (
	"slices"
	"testing"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/test/lab"
)

type protocol string

const (
	classic protocol = "classic"
	atomic  protocol = "atomic"
)

func TestRedisLifecycle(t *testing.T) {
	for _, test := range []struct {
		name, from, to string
		before, after  protocol
	}{
		{"valkey-9", valkey90, valkey91, atomic, atomic},
		{"redis-8.8", redis74, redis88, classic, atomic},
		{"redis-7.4", redis72, redis74, classic, classic},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := create(t, onVolumes(test.from, 3, 1))
			c.wantAsSpecified()
			c.wantSpread()
			c.load.fill(30_000)

			c.reshard("grow to 4", 4, test.before, c.follow)
			c.updateImage(test.to)
			c.changeConfigLive()
			c.changeConfigByRestart()
			c.reshard("grow to 5 by kubectl scale", 5, test.after, func() {
				c.kubectl("scale", "rediscluster", name, "--replicas", "5")
				c.wait()
			})
			c.reshard("shrink to 3", 3, test.after, c.follow)
			c.deleteWhileMovingAndCreateAgain()
		})
	}
}

func (c *cluster) reshard(title string, shards int32, want protocol, change func()) {
	c.t.Helper()
	pods, restored := c.podUIDs(), c.keysRestored()
	few, many := int(min(c.spec.Shards, shards)), int(max(c.spec.Shards, shards))
	c.spec.Shards = shards
	p := c.applyBy(title+" ("+string(want)+")", change)
	c.wantAsSpecified()
	c.wantSpread()
	c.wantEqual("pods left alone", kept(pods, c.podUIDs()), 2*few)

	moved := 0
	for _, move := range slices.Concat(p.waves("move-slots")...) {
		moved += move.Slots
	}
	if fewest := slotCount * (many - few) / many; moved > fewest+many {
		c.t.Errorf("%d slots moved, where about %d would do", moved, fewest)
	}
	used := atomic
	for member, n := range c.keysRestored() {
		if n > restored[member] {
			used = classic
		}
	}
	c.wantEqual("the protocol", used, want)
}

// keysRestored counts, by member, the keys that have arrived by the classic protocol.
func (c *cluster) keysRestored() map[string]int {
	c.t.Helper()
	counts := map[string]int{}
	for member := range c.pods() {
		counts[member] = c.info(member, "cmdstat_restore-asking")
	}
	return counts
}

func (c *cluster) updateImage(image string) {
	c.t.Helper()
	c.spec.Image = image
	c.roll("update to " + image)
}

// roll applies a change that must restart every member on its volume, one zone a wave.
func (c *cluster) roll(title string) {
	c.t.Helper()
	pods, claims := c.podUIDs(), c.claimUIDs()
	p := c.apply(title)
	var zones []string
	for _, wave := range p.waves("restart") {
		zones = append(zones, wave[0].Zone)
		for _, s := range wave {
			c.wantEqual("the zone of "+s.Member+" and of its wave", s.Zone, wave[0].Zone)
		}
	}
	c.wantEqual("the zones of the waves", slices.Sorted(slices.Values(zones)), lab.Zones)
	c.wantEqual("moves of slots", p.count("move-slots"), 0)
	c.wantEqual("pods not restarted", kept(pods, c.podUIDs()), 0)
	c.wantEqual("claims", c.claimUIDs(), claims)
	c.wantAsSpecified()
	c.wantSpread()
}

func (c *cluster) changeConfigLive() {
	c.t.Helper()
	pods := c.podUIDs()
	c.spec.Config = config(map[string]any{"slowlog-max-len": 77, "maxmemory-policy": "volatile-lru"})
	c.apply("set live keys")
	c.wantSetting("slowlog-max-len", "77")

	delete(c.spec.Config, "slowlog-max-len")
	c.apply("remove a live key")
	c.wantSetting("slowlog-max-len", "128")
	c.wantSetting("maxmemory-policy", "volatile-lru")
	c.wantEqual("pods", c.podUIDs(), pods)
}

func (c *cluster) changeConfigByRestart() {
	c.t.Helper()
	c.spec.Config = config(map[string]any{"tcp-backlog": 300})
	c.roll("set a key that needs a restart")
	c.wantSetting("tcp-backlog", "300")
	c.wantSetting("maxmemory-policy", "noeviction")
}

func (c *cluster) deleteWhileMovingAndCreateAgain() {
	c.t.Helper()
	c.stage("delete in the middle of a move, and create again", func() {
		c.spec.Shards++
		c.spec.Resharding.MaxSlotsPerSecond = 50
		c.submit()
		c.awaitStep("some slots to have moved", func(s v1alpha1.StepStatus) bool {
			return s.Action == "move-slots" && s.Done > 0 && s.Done < s.Total
		})
		claims := c.claimUIDs()
		c.kubectl("delete", "rediscluster", name)
		c.await("the pods to go", func() bool { return len(c.pods()) == 0 })

		c.spec.Resharding.MaxSlotsPerSecond = 0
		c.follow()
		c.wantEqual("claims", c.claimUIDs(), claims)
	})
	c.wantAsSpecified()
	c.wantSpread()
}

func TestRedisChecker(t *testing.T) {
	t.Parallel()
	c := create(t, onVolumes(valkey91, 1, 0))
	c.wantEqual("writes missing at first", c.load.verify().Missing, 0)

	key := c.text(name+"-0", "randomkey")
	c.wantEqual("keys deleted", c.theseus("shell", name, "--", "del", key), "1")

	report := c.load.verify()
	c.wantEqual("writes missing", report.Missing, 1)
	c.wantEqual("keys missing", report.MissingKeys, []string{key})
	c.dropLoad()
}
