//go:build e2e

package e2e

import (
	"strings"
	"sync"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/test/lab"
)

// These tests cordon nodes, so none runs beside another.

func TestDrainOneNode(t *testing.T) {
	c := create(t, onVolumes(valkey91, 3, 1))
	defer c.guardShards()()
	pods, claims := c.podUIDs(), c.claimUIDs()
	c.wantEqual("the request to autoscalers", c.pods()["cache-0"].Annotations["karpenter.sh/do-not-disrupt"], "true")

	c.awaitBudget("1")
	c.drain("worker-a", "--dry-run=server", "--pod-selector", kube.LabelMember+"=cache-0")
	c.wantEqual("requests after a dry run", c.kubectl("get", "pods", "-l", kube.LabelEvictionAsked, "-o", "name"), "")

	c.stage("drain a node", func() {
		c.wantText("the drain", c.drain("worker-a"), "RedisCluster cache is not ready to lose cache-0")
	})
	c.wantEqual("Available", string(c.condition("Available").Status), "True")
	c.awaitBudget("0")

	// cache-3 has the other copy of a shard that the drain has halved.
	c.await("the refusal to say what it waits for", func() bool {
		err := c.evict(c.pods()["cache-3"])
		c.wantEqual("the eviction is answered 429", apierrors.IsTooManyRequests(err), true)
		return strings.Contains(err.Error(), "cache-3 has no synced replica to hand over to: cache-0")
	})

	c.kubectl("uncordon", "worker-a")
	c.awaitReady()
	c.wantEqual("pods kept", kept(pods, c.podUIDs()), 4)
	c.wantEqual("claims", c.claimUIDs(), claims)
	c.wantSpread()
}

func TestDrainTwoZonesDuringARollout(t *testing.T) {
	c, other := create(t, onVolumes(valkey90, 3, 1)), create(t, onVolumes(redis88, 2, 1))
	defer c.guardShards()()
	defer other.guardShards()()

	c.spec.Image = valkey91
	c.submit()
	c.stage("drain two zones at once", func() {
		var drains sync.WaitGroup
		drains.Go(func() { c.maintain("worker-a") })
		drains.Go(func() { c.maintain("worker-b") })
		drains.Wait()
		c.awaitReady()
		other.awaitReady()
	})
	c.wantAsSpecified()
	other.wantAsSpecified()
}

func TestDrainWithoutTheOperator(t *testing.T) {
	c := create(t, onVolumes(valkey91, 3, 1))
	c.awaitBudget("1")
	scale := func(replicas string) {
		c.kubectl("scale", "deployment/theseus", "-n", lab.Namespace, "--replicas", replicas)
		c.kubectl("rollout", "status", "deployment/theseus", "-n", lab.Namespace)
	}
	scale("0")
	t.Cleanup(func() { scale("2") })
	c.kubectl("wait", "pods", "-n", lab.Namespace, "-l", "app.kubernetes.io/component=operator", "--for=delete")

	c.stage("evict a primary", func() { c.must(c.evict(c.pods()["cache-0"])) })
	c.wantEqual("its replica's eviction is answered 429", apierrors.IsTooManyRequests(c.evict(c.pods()["cache-3"])), true)
	scale("2")
	c.await("a new pod of cache-0", func() bool { pod := c.pods()["cache-0"]; return pod.UID != "" && pod.DeletionTimestamp == nil })
	c.awaitReady()
}

func TestDrainAndRetireNodes(t *testing.T) {
	spec := onVolumes(valkey91, 3, 1)
	spec.Disruptions.ReplaceAfterSeconds = 600
	c := create(t, spec)
	defer c.guardShards()()
	spare := c.addWorker("spare", "a")

	c.wantText("the dry run", c.theseus("retire", "worker-a", "--dry-run"), "replaces cache-0: node worker-a is retiring")
	c.wantEqual("members after a dry run", c.membersOn("worker-a"), []string{"cache-0", "cache-5"})
	c.stage("retire a node", func() { c.theseus("retire", "worker-a", "--timeout", patience.String()) })
	c.wantEqual("members on the spare", c.membersOn("spare"), []string{"cache-6", "cache-7"})
	c.wantEqual("claims", keys(c.claims()), keys(c.pods()))
	c.theseus("retire", "worker-a", "--cancel")
	c.awaitReady()

	c.stage("drain a whole zone", func() {
		c.maintain("worker-a", "spare")
		c.awaitReady()
	})

	c.spec.Disruptions.ReplaceOnEviction = true
	c.follow()
	c.stage("drain a node and destroy it", func() {
		c.drain("spare")
		c.must(spare.Remove(c.ctx()))
		c.awaitReady()
	})
	c.wantEqual("members on the first node", c.membersOn("worker-a"), []string{"cache-8", "cache-9"})
	c.wantAsSpecified()
}

func TestFaultLostNode(t *testing.T) {
	spec := onVolumes(valkey91, 3, 1)
	spec.Disruptions.ReplaceAfterSeconds = 10
	c := create(t, spec)
	spare := c.addWorker("spare", "a")
	c.stage("taint a node as an autoscaler does", func() {
		c.kubectl("taint", "node", "worker-a", "ToBeDeletedByClusterAutoscaler=now:NoSchedule")
		defer c.kubectl("taint", "node", "worker-a", "ToBeDeletedByClusterAutoscaler-")
		c.await("its members to go", func() bool { return len(c.membersOn("worker-a")) == 0 })
	})
	c.awaitReady()

	// Replication is asynchronous, so a power cut may lose the writes that are on their way.
	c.load.stop()
	c.awaitReplicas()
	c.must(spare.PowerOff(c.ctx()))
	c.await("the members to be replaced", func() bool { return len(c.membersOn("spare")) == 0 })
	c.awaitReady()
	c.wantEqual("members on the first node", c.membersOn("worker-a"), []string{"cache-8", "cache-9"})
	c.wantAsSpecified()
}

// awaitReady goes on through a stall, which a long drain may cause.
func (c *cluster) awaitReady() {
	c.t.Helper()
	c.await("the cluster to be Ready", c.isSettled)
}

func (c *cluster) isSettled() bool {
	c.t.Helper()
	return c.condition("Ready").Status == "True" && len(c.resource().CommonStatus().Grants) == 0
}

func (c *cluster) awaitBudget(allowed string) {
	c.t.Helper()
	c.await("the budget to allow "+allowed, func() bool {
		return c.kubectl("get", "pdb", base, "-o", "jsonpath={.status.disruptionsAllowed}") == allowed
	})
}

func (c *cluster) awaitReplicas() {
	c.t.Helper()
	members := c.members()
	for i := 0; i < len(members); i += 2 {
		c.await("a replica to have every key", func() bool { return c.info(members[i].Name, "db0") == c.info(members[i+1].Name, "db0") })
	}
}
