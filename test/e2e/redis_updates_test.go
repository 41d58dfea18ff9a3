//go:build e2e

package e2e

import (
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"theseus.dev/theseus/api/v1alpha1"
)

func isRestart(s v1alpha1.StepStatus) bool { return s.Action == "restart" }

func TestRedisBorrowsAReplica(t *testing.T) {
	t.Parallel()
	c := create(t, onVolumes(valkey90, 2, 0))
	c.spec.Image = valkey91
	p := c.apply("update")
	c.wantEqual("members borrowed", p.count("add"), 2)
	c.wantEqual("members given back", p.count("remove"), 2)
	c.wantAsSpecified()
}

func TestRedisStrategyReplace(t *testing.T) {
	t.Parallel()
	c := create(t, onVolumes(valkey90, 1, 1))
	claims := c.claimUIDs()
	c.spec.Image, c.spec.Updates.Strategy = valkey91, v1alpha1.StrategyReplace
	c.wantEqual("restarts", c.apply("replace").count("restart"), 0)
	c.wantEqual("claims kept", kept(claims, c.claimUIDs()), 0)
	c.wantAsSpecified()
}

func TestRedisLargerVolume(t *testing.T) {
	t.Parallel()
	c := create(t, onVolumes(redis88, 1, 1))
	c.spec.Storage.Size = resource.MustParse("2Gi")
	c.apply("enlarge")
	for member, claim := range c.claims() {
		c.wantEqual("the volume of "+member, claim.Spec.Resources.Requests.Storage().String(), "2Gi")
	}
	c.wantAsSpecified()
}

func TestRedisMaxmemoryFollowsTheLimit(t *testing.T) {
	t.Parallel()
	c := create(t, onePerZone(redis74))
	c.wantSetting("maxmemory", "187904780") // 70% of the limit
	c.spec.Resources.Limits = memory("512Mi")
	c.roll("raise the limit")
	c.wantSetting("maxmemory", "375809630")
}

func TestRedisCanary(t *testing.T) {
	t.Parallel()
	c := create(t, onePerZone(valkey90))
	c.spec.Image, c.spec.Updates.Canary = valkey91, new(int32(1))
	c.wantText("the plan's hold", c.apply("try a canary").Held, "canary")
	c.awaitCondition(v1alpha1.ConditionReady, "CanaryHeld", "2 members left")
	canaries := c.running(valkey91)
	c.wantEqual("canaries", len(canaries), 1)

	// The older server could not read what the canary has written to its volume.
	pods := c.podUIDs()
	c.spec = onePerZone(valkey90)
	c.apply("revert")
	c.wantEqual("the canary is still a member", slices.Contains(keys(c.pods()), canaries[0]), false)
	c.wantEqual("pods left alone", kept(pods, c.podUIDs()), 2)
	c.wantAsSpecified()
}

func TestRedisBatchNoneThenMember(t *testing.T) {
	t.Parallel()
	c := create(t, onVolumes(valkey90, 2, 1))
	pods := c.podUIDs()
	c.spec.Image, c.spec.Updates.Batch = valkey91, v1alpha1.BatchNone
	c.apply("report only")
	c.awaitCondition(v1alpha1.ConditionReady, "ReportOnly", "4 members left")
	c.wantEqual("pods", c.podUIDs(), pods)

	c.spec.Updates.Batch = v1alpha1.BatchMember
	c.wantEqual("waves of restarts", len(c.apply("update one by one").waves("restart")), 4)
	c.wantAsSpecified()
}

func TestRedisBatchAll(t *testing.T) {
	t.Parallel()
	c := create(t, onVolumes(valkey90, 3, 1))
	c.spec.Image, c.spec.Updates.Batch = valkey91, v1alpha1.BatchAll
	c.wantText("the refusal", c.run(c.manifest(), "kubectl", "apply", "-f", "-").stderr, "allowDowntime")

	c.spec.Updates.AllowDowntime = true
	p, began := c.plan(), time.Now()
	c.wantEqual("waves of restarts", len(p.waves("restart")), 1)
	c.stage("update all at once", c.follow)
	// The servers elect the replica of a primary that is back late, and Theseus then spreads them again.
	ran := slices.DeleteFunc(c.stepsSince(began), func(s step) bool { return s.Action == "failover" })
	if !p.matches(ran) {
		t.Errorf("preview:\n%sran:\n%s", p, lines(ran))
	}
	c.wantAsSpecified()
}

func TestRedisMaxUnavailableZones(t *testing.T) {
	t.Parallel()
	c := create(t, onePerZone(valkey90))
	pods, signal := c.podUIDs(), c.signaller(c.withRole("replica")[0].Name)
	signal("STOP")
	c.spec.Image, c.spec.Updates.MaxUnavailableZones = valkey91, new(int32(0))
	c.submit()
	c.awaitCondition(v1alpha1.ConditionReady, "MemberDown", "maxUnavailableZones is 0")
	c.wantEqual("pods", c.podUIDs(), pods)

	signal("CONT")
	c.stage("update once the member is back", c.wait)
	c.wantAsSpecified()
}

func TestRedisPaused(t *testing.T) {
	t.Parallel()
	c := create(t, onePerZone(valkey90))
	pods := c.podUIDs()
	c.theseus("pause", name)
	c.spec.Image, c.spec.Config = valkey91, config(map[string]any{"slowlog-max-len": 77})
	c.wantText("the plan's hold", c.apply("change while paused").Held, "paused")
	c.awaitCondition(v1alpha1.ConditionReady, "Paused", "")

	c.deletePod(c.withRole("replica")[0].Name)
	c.wantEqual("pods left alone", kept(pods, c.podUIDs()), 2)
	c.wantEqual("members with the old image", c.running(valkey90), keys(pods))
	c.wantSetting("slowlog-max-len", "128")

	c.theseus("resume", name)
	c.stage("resume", c.wait)
	c.wantAsSpecified()
	c.wantSetting("slowlog-max-len", "77")
}

func TestRedisSpecChangedHalfway(t *testing.T) {
	t.Parallel()
	c := create(t, onVolumes(valkey90, 2, 1))
	c.stage("change course twice", func() {
		c.spec.Shards, c.spec.Resharding.MaxSlotsPerSecond = 3, 100
		c.submit()
		c.awaitStep("some slots to have moved", func(s v1alpha1.StepStatus) bool { return s.Action == "move-slots" && s.Done > 0 })

		c.spec = onVolumes(valkey91, 2, 1)
		c.submit()
		c.awaitStep("a restart", isRestart)

		c.spec = onVolumes(valkey91, 1, 2)
		c.spec.Config = config(map[string]any{"tcp-backlog": 300})
		c.submit()
		c.wait()
	})
	c.wantAsSpecified()
	c.wantSetting("tcp-backlog", "300")
}

// It runs alone, since it takes the operator from every test.
func TestRedisLeaderKilled(t *testing.T) {
	c := create(t, onVolumes(valkey90, 3, 1))
	c.spec.Image = valkey91
	c.stage("update, and lose the operator on the way", func() {
		c.submit()
		c.awaitStep("a restart", isRestart)
		c.killLeader()
		if len(c.running(valkey90)) == 0 {
			t.Fatal("the update was over before the leader was killed")
		}
		c.wait()
	})
	c.wantAsSpecified()
	c.wantSpread()
}
