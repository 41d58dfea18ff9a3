package redis_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/scenario"
)

// TestMain fixes the seed. -rapid.seed and -rapid.checks explore further.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "300")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func drawSize(t *rapid.T) string {
	return fmt.Sprintf("spec {shards: %d, replicasPerShard: %d}", rapid.IntRange(1, 9).Draw(t, "shards"), rapid.IntRange(0, 3).Draw(t, "replicas"))
}

func TestAnyChangeEndsSettledAndMovesTheFewestSlots(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t)
		w.cluster.Zones = []string{"a", "b", "c", "d"}[:rapid.IntRange(0, 4).Draw(t, "zones")]
		w.run(rapid.SampledFrom([]string{"spec {}", "spec {storage: null}"}).Draw(t, "storage"))
		w.run(rapid.SampledFrom([]string{"spec {image: 'redis:8.8.0'}", "spec {image: 'redis:7.4.0'}", "spec {}"}).Draw(t, "image"))
		w.run(drawSize(t))
		w.preview()
		for round := range 3 {
			before := w.slotsByShard()
			w.run(drawSize(t))
			if rapid.Bool().Draw(t, "update") {
				w.spec.Image = fmt.Sprintf("%s.%d", w.spec.Image[:strings.LastIndex(w.spec.Image, ".")], round+10)
			}
			w.run("spec {updates: {batch: " + rapid.SampledFrom([]string{"Zone", "Member"}).Draw(t, "batch") + "}}")
			w.run("spec {updates: {strategy: " + rapid.SampledFrom([]string{"null", "Restart", "Replace"}).Draw(t, "strategy") + "}}")
			f := w.preview()
			if end := f.Blocked + f.Held + f.Waiting; end != "" {
				t.Fatalf("the plan ends with: %s", end)
			}
			w.checkSettled()
			if got, want := slotsMoved(f), fewestSlots(before, int(w.spec.Shards)); got != want {
				t.Fatalf("moved %d slots, where %d would do", got, want)
			}
		}
	})
}

func (w *world) slotsByShard() []int {
	counts := make([]int, 1000)
	for _, m := range w.cluster.Members {
		shard, _ := strconv.Atoi(m.Group)
		counts[shard] += w.servers.Answered[m.Name].Slots.Count()
	}
	return counts
}

func slotsMoved(f plan.Forecast) (moved int) {
	for _, wave := range f.Waves {
		for _, step := range wave.Steps {
			moved += step.Slots
		}
	}
	return moved
}

// fewestSlots counts those that cannot stay: every shard keeps its quota, and the fullest one more.
func fewestSlots(before []int, shards int) int {
	staying := slices.Sorted(slices.Values(before[:shards]))
	slices.Reverse(staying)
	moved := planner.SlotCount
	for i, had := range staying {
		quota := planner.SlotCount / shards
		if i < planner.SlotCount%shards {
			quota++
		}
		moved -= min(had, quota)
	}
	return moved
}

func (w *world) checkSettled() {
	copies := map[string]map[string]int{}
	for _, m := range w.cluster.Members {
		if copies[m.Group] == nil {
			copies[m.Group] = w.emptyZones()
		}
		copies[m.Group][m.Zone]++
		if m.Pod.Image != w.spec.Image {
			w.t.Fatalf("%s runs %s", m.Name, m.Pod.Image)
		}
	}
	if want := int(w.spec.Shards * (1 + *w.spec.ReplicasPerShard)); len(w.cluster.Members) != want || len(copies) != int(w.spec.Shards) {
		w.t.Fatalf("want %d members: %q", want, w.shards())
	}
	for _, zones := range copies {
		if spread(slices.Collect(maps.Values(zones))) > 1 {
			w.t.Fatalf("a shard is crowded: %q", w.shards())
		}
	}
	if spread(w.slotsByShard()[:w.spec.Shards]) > 1 {
		w.t.Fatalf("slots are uneven: %q", w.shards())
	}
	if again := w.preview(); len(again.Waves) > 0 {
		w.t.Fatalf("a settled cluster has more to do: %q", scenario.Waves(again))
	}
}

func (w *world) emptyZones() map[string]int {
	counts := map[string]int{}
	for _, zone := range w.cluster.Zones {
		counts[zone] = 0
	}
	return counts
}

func spread(counts []int) int { return slices.Max(counts) - slices.Min(counts) }

func (w *world) zoneSpread(counted func(*plan.Member) bool) int {
	counts := w.emptyZones()
	for _, m := range plan.Filter(w.cluster.Members, counted) {
		counts[m.Zone]++
	}
	return spread(slices.Collect(maps.Values(counts)))
}

func (w *world) checkEvenZones() {
	members := w.zoneSpread(func(*plan.Member) bool { return true })
	primaries := w.zoneSpread(func(m *plan.Member) bool { return w.servers.Answered[m.Name].Follows == "" })
	if members > 1 || primaries > 1 {
		w.t.Fatalf("zones differ by %d members and %d primaries: %q", members, primaries, w.shards())
	}
}

func TestZonesStayEvenThroughScalingAndUpdates(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t)
		for round := range 4 {
			w.run(drawSize(t))
			w.run(fmt.Sprintf("spec {image: 'valkey/valkey:9.1.%d'}", round/2))
			w.preview()
			w.checkEvenZones()
		}
	})
}

func TestAnUpdateTakesThreeWavesOfRestartsAtAnySize(t *testing.T) {
	for _, size := range [][2]int{{3, 1}, {99, 1}, {99, 2}, {1000, 1}} {
		w := newWorld(t)
		w.run(fmt.Sprintf("spec {shards: %d, replicasPerShard: %d}", size[0], size[1]))
		w.preview()
		w.run("spec {image: 'valkey/valkey:9.1.0'}")
		f := w.preview()
		var zones []string
		for _, wave := range f.Waves {
			for _, step := range wave.Steps {
				if step.Action == plan.ActionRestart && step.Zone != wave.Steps[0].Zone {
					t.Errorf("%v: a wave spans zones", size)
				}
			}
			if wave.Steps[0].Action == plan.ActionRestart {
				zones = append(zones, wave.Steps[0].Zone)
			}
		}
		if !slices.Equal(zones, []string{"a", "b", "c"}) || slotsMoved(f) != 0 {
			t.Errorf("%v: restarted zones %v and moved %d slots", size, zones, slotsMoved(f))
		}
		w.checkSettled()
		w.checkEvenZones()
	}
}
