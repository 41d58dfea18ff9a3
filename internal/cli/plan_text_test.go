package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"theseus.dev/theseus/internal/plan"
)

func TestPlanTextGroupsByZoneAndCompacts(t *testing.T) {
	first := plan.Wave{Steps: []plan.Summary{
		{Action: "move-slots", Member: "c-6", Peer: "c-0", Zone: "b", Slots: 100, Reason: "balance"},
		{Action: "remove", Member: "c-5", Reason: "empty"},
		{Action: "add", Member: "c-7", Zone: "b", Reason: "new shard"},
	}}
	var second plan.Wave
	for i := range 300 {
		second.Steps = append(second.Steps, plan.Summary{Action: "restart", Member: fmt.Sprint("c-", i), Zone: "a", Reason: "new image"})
	}
	p := clusterPlan{Kind: "Kind", Name: "c", Namespace: "prod", Forecast: plan.Forecast{Waves: []plan.Wave{first, second}, Notes: []string{"a note"}, Held: "a canary"}}
	const want = `Kind prod/c

WAVE  ZONE  ACTION        MEMBER            WHY
1     -     - remove      c-5               empty
      b     + add         c-7               new shard
            > move-slots  c-6 (100 slots)   balance
2     a     ~ restart     c-0 and 299 more  new image

Note: a note
Held: a canary
Plan: 1 add, 1 move-slots (100 slots), 1 remove, 300 restart, in 2 waves.`
	if got := ansi.Strip(strings.Join(p.text(), "\n")); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
