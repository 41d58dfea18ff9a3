//go:build e2e

package e2e

import (
	"testing"
	"time"

	"theseus.dev/theseus/api/v1alpha1"
)

const ownKinds = "redis,pods,pvc,secrets,services"

func TestRedisWhenDeletedDelete(t *testing.T) {
	t.Parallel()
	c := create(t, onVolumes(valkey91, 1, 1))
	c.spec.WhenDeleted = v1alpha1.Delete
	c.apply("let the data go with the resource")
	c.dropLoad()

	c.kubectl("delete", "rediscluster", name)
	c.await("everything to go", func() bool { return c.kubectl("get", ownKinds, "-o", "name") == "" })
}

func TestRedisSettledWritesNothing(t *testing.T) {
	t.Parallel()
	// Nothing announces that nothing has happened, so this waits out the operator's slowest
	// rounds: three polls of the servers, and one of the Secrets.
	const quiet = 35 * time.Second
	c := create(t, onePerZone(valkey91))
	versions := func() string {
		return c.kubectl("get", ownKinds, "-o", "custom-columns=:.kind,:.metadata.name,:.metadata.resourceVersion")
	}
	before := versions()
	time.Sleep(quiet)
	c.wantEqual("resource versions", versions(), before)
}
