//go:build e2e

package e2e

import (
	"slices"
	"testing"

	"theseus.dev/theseus/api/v1alpha1"
)

func TestCassandraMendsItself(t *testing.T) {
	r := prepareRing(t, cassandra50, 1, 1, 1).start()

	good, pods := r.spec.Config, r.podUIDs()
	r.stage("a config that stops the server, and its revert", func() {
		r.spec.Config = config(map[string]any{"num_tokens": 4, "no_such_key": true})
		r.submit()
		r.awaitCondition("Ready", "PodStuck", "Please remove properties [no_such_key]")
		r.spec.Config = good
		r.submit()
		r.awaitReady()
	})
	r.wantEqual("pods kept", kept(pods, r.podUIDs()), 2)

	lost := r.identity("cache-1")
	r.stage("replace a node whose disk is gone", func() {
		r.kubectl("delete", "pvc,pod", r.pods()["cache-1"].Name, "--wait=false")
		r.await("a new host ID", func() bool { return !slices.Contains([]string{"", lost}, r.identity("cache-1")) })
		r.awaitReady()
	})
	r.wantRing("cache-0", "cache-1", "cache-2")

	// No pod is Ready, and each comes back on another address.
	r.load.stop()
	r.wantNoMishap()
	pods = r.podUIDs()
	r.kubectl("delete", "pods", "--all")
	for member, uid := range pods {
		r.awaitNewPod(member, uid)
	}
	r.awaitReady()
	r.wantRing("cache-0", "cache-1", "cache-2")
}

func (r *ring) identity(member string) string {
	members := r.resource().CommonStatus().Members
	return members[slices.IndexFunc(members, func(m v1alpha1.MemberStatus) bool { return m.Name == member })].Identity
}

func TestCassandraMachinesGo(t *testing.T) {
	r := prepareRing(t, cassandra41, 1, 1, 1)
	r.spec.Disruptions.ReplaceAfterSeconds = 60
	r.start()
	spare := r.addWorker("spare", "a")

	r.stage("retire a machine", func() { r.theseus("retire", "worker-a", "--timeout", r.patience().String()) })
	r.theseus("retire", "worker-a", "--cancel")
	r.awaitReady()
	r.wantEqual("members on the spare", r.membersOn("spare"), []string{"cache-3"})

	r.stage("lose a machine for good", func() {
		r.must(spare.PowerOff(r.ctx()))
		r.await("its member to be replaced", func() bool { return len(r.membersOn("spare")) == 0 })
		r.awaitReady()
	})
	r.wantRing("cache-1", "cache-2", "cache-4")
}

func TestCassandraRemoveNode(t *testing.T) {
	r := prepareRing(t, cassandra50, 1, 1, 1).start()
	spare := r.addWorker("spare", "d")
	r.spec.Datacenters[0] = datacenter("dc1", 1, 1, 1, 1)
	r.apply("add a rack")
	r.operate(v1alpha1.OperationSpec{Action: v1alpha1.ActionRemoveNode, Member: "cache-3"}, v1alpha1.PhaseFailed, "cache-3 is running")

	r.stage("remove the rack after its machine has died", func() {
		r.must(spare.PowerOff(r.ctx()))
		r.await("the pod to lose its readiness", func() bool { return !isReady(r.pods()["cache-3"]) })
		r.spec.Datacenters[0] = datacenter("dc1", 1, 1, 1)
		r.submit()
		r.operate(v1alpha1.OperationSpec{Action: v1alpha1.ActionRemoveNode, Member: "cache-3"}, v1alpha1.PhaseSucceeded, "1 member")
	})
	r.wantRing("cache-0", "cache-1", "cache-2")
}
