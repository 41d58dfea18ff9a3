//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"theseus.dev/theseus/test/scene"
)

// portable tests use nothing of the lab's machines, network or own images. They need workers in zones
// a, b and c, and a default StorageClass.
var portable = []string{
	"TestRedisLifecycle", "TestRedisChecker", "TestRedisApplicationMountsTheSecret", "TestRedisViewer",
	"TestRedisWithoutVolumesChanges", "TestRedisWithoutVolumesLosesPods", "TestRedisWhenDeletedDelete", "TestRedisSettledWritesNothing",
	"TestRedisIncompatibleImage", "TestRedisIrreversibleImage", "TestRedisUnknownConfigKey", "TestRedisImageCannotBePulled", "TestRedisPodCannotBeScheduled",
	"TestRedisBorrowsAReplica", "TestRedisStrategyReplace", "TestRedisLargerVolume", "TestRedisMaxmemoryFollowsTheLimit", "TestRedisCanary",
	"TestRedisBatchNoneThenMember", "TestRedisBatchAll", "TestRedisMaxUnavailableZones", "TestRedisPaused", "TestRedisSpecChangedHalfway",
	"TestCassandraOneNode", "TestCassandraDatacenters", "TestCassandraUpgrade", "TestCassandraMendsItself",
}

func skipIfItNeedsTheLab(t *testing.T) {
	t.Helper()
	if test, _, _ := strings.Cut(t.Name(), "/"); scene.Given() != "" && !slices.Contains(portable, test) {
		t.Skipf("NOT RUN: %s needs the lab, and E2E_KUBECONFIG names another cluster", test)
	}
}
