package redis_test

import (
	"testing"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/plan"
)

func TestAnHeirAsksForVotesOnlyIfItCanGetThem(t *testing.T) {
	for unaware, unelected := range map[string]bool{"c-1": false, "c-3": true} {
		w := newWorld(t)
		for _, command := range []string{
			"spec {storage: null}", "settle", "silence c-0", "member c-0 {pod: null}", "absent c-0 {unaware: [" + unaware + "]}",
		} {
			w.run(command)
		}
		want := planner.Promote{Member: w.member("c-3"), Unelected: unelected}
		if steps := plan.Next(w.cluster, w.model()).Steps; len(steps) != 1 || steps[0] != plan.Step(want) {
			t.Errorf("with %s unaware: got %+v, want %+v", unaware, steps, want)
		}
	}
}
