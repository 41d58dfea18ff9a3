//go:build e2e

package e2e

import (
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
)

const finalizer = "example.com/held"

func TestFaultPodHeldByAFinalizer(t *testing.T) {
	t.Parallel()
	spec := onVolumes(valkey91, 1, 1)
	spec.Disruptions.ReplaceAfterSeconds = 30
	c := create(t, spec)
	member := c.shards()[0].replicas[0]
	pod := c.pods()[member]
	release := c.hold(&pod)
	c.stage("replace the member", func() {
		c.must(c.Client.Delete(c.ctx(), &pod))
		c.awaitCondition(v1alpha1.ConditionReady, "MemberDown", finalizer)
		c.await("its claim to be deleted", func() bool { return c.claims()[member].DeletionTimestamp != nil })
		c.awaitReady()
	})
	c.wantEqual("finalizers", c.pods()[member].Finalizers, []string{finalizer})
	release()
	c.await("its claim to go", func() bool { return len(c.claims()) == 2 })
	c.awaitWhole()
	c.wantAsSpecified()
}

// It runs alone, since it adds a node.
func TestFaultPodHeldByADeadKubelet(t *testing.T) {
	spec := onVolumes(valkey91, 1, 1)
	spec.Zones, spec.Disruptions.ReplaceAfterSeconds = []string{"a"}, 10
	c := prepare(t, spec)
	spare := c.addWorker("spare", "a")
	c.follow()
	c.load = startLoad(c)
	members := c.membersOn("spare")
	c.wantEqual("members on the spare", len(members), 1)

	c.stage("replace the member", func() {
		_, err := spare.Run(c.ctx(), "systemctl", "stop", "kubelet")
		c.must(err)
		c.must(c.Client.Delete(c.ctx(), new(c.pods()[members[0]])))
		c.await("the pod to go", func() bool { return len(c.membersOn("spare")) == 0 })
		c.must(spare.Remove(c.ctx()))
		c.awaitWhole()
	})
	c.wantAsSpecified()
}

// hold puts a finalizer on an object, until release is called or the test ends.
func (c *cluster) hold(object client.Object) (release func()) {
	c.t.Helper()
	patch := func(text string) {
		c.must(client.IgnoreNotFound(c.Client.Patch(c.ctx(), object, client.RawPatch(types.StrategicMergePatchType, []byte(text)))))
	}
	patch(`{"metadata": {"finalizers": ["` + finalizer + `"]}}`)
	release = func() { patch(`{"metadata": {"$deleteFromPrimitiveList/finalizers": ["` + finalizer + `"]}}`) }
	c.t.Cleanup(release)
	return release
}
