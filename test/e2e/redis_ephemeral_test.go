//go:build e2e

package e2e

import "testing"

func createWithoutVolumes(t *testing.T) *cluster {
	t.Helper()
	spec := onVolumes(valkey90, 3, 1)
	spec.Storage = nil
	c := create(t, spec)
	c.wantEqual("claims", len(c.claims()), 0)
	return c
}

func TestRedisWithoutVolumesChanges(t *testing.T) {
	t.Parallel()
	c := createWithoutVolumes(t)
	c.updateImage(valkey91)

	c.spec.ReplicasPerShard = new(int32(2))
	c.apply("add a replica to each shard")
	c.wantAsSpecified()
	c.wantSpread()

	c.spec.ReplicasPerShard = new(int32(1))
	c.apply("remove a replica from each shard")
	c.wantAsSpecified()
	c.wantSpread()
}

func TestRedisWithoutVolumesLosesPods(t *testing.T) {
	t.Parallel()
	c := createWithoutVolumes(t)
	for _, role := range []string{"replica", "primary"} {
		c.stage("delete the pod of a "+role, func() {
			c.deletePod(c.withRole(role)[0].Name)
			c.wait()
		})
		c.wantAsSpecified()
	}

	// Replication is asynchronous, so a crash may lose the writes that are on their way.
	c.load.stop()
	primary, replica := c.withRole("primary")[0].Name, c.withRole("replica")[0].Name
	c.await("the replica to have every key", func() bool { return c.info(replica, "db0") == c.info(primary, "db0") })
	pod := c.pods()[primary].UID
	c.signaller(primary)("KILL")
	c.stage("recover from the crash of a primary", func() {
		c.awaitNewPod(primary, pod)
		c.wait()
	})
	c.wantAsSpecified()
}
