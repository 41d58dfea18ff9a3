//go:build e2e

package e2e

import (
	"testing"

	"theseus.dev/theseus/api/v1alpha1"
)

// It changes the operator's settings, so it runs alone.
func TestFleetMovesTakeTurns(t *testing.T) {
	first, second := create(t, onVolumes(valkey90, 1, 0)), create(t, onVolumes(valkey90, 1, 0))
	first.must(first.Lab.InstallTheseus(first.ctx(), "--set=maxDataMoves=1"))
	t.Cleanup(func() { first.must(first.Lab.InstallTheseus(first.ctx())) })

	first.spec.Shards, first.spec.Resharding.MaxSlotsPerSecond = 2, 10
	first.submit()
	first.awaitStep("slots to move", func(s v1alpha1.StepStatus) bool { return s.Action == "move-slots" && s.Done > 0 })

	second.spec.Shards = 2
	second.submit()
	second.awaitCondition(v1alpha1.ConditionReconciling, "Queued", "only 1 cluster may")
	moved := first.resource().CommonStatus().Steps[0].Done
	first.awaitStep("more slots to move", func(s v1alpha1.StepStatus) bool { return s.Done > moved+30 })
	second.wantEqual("the pods of the cluster that waits", len(second.pods()), 1)

	first.spec.Resharding.MaxSlotsPerSecond = 0
	first.follow()
	second.wait()
	first.wantAsSpecified()
	second.wantAsSpecified()
}
