//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
)

func (c *cluster) order(spec v1alpha1.OperationSpec) *v1alpha1.Operation {
	c.t.Helper()
	spec.Cluster = v1alpha1.ClusterReference{Kind: c.engine.Kind(), Name: name}
	op := &v1alpha1.Operation{ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, GenerateName: "op-"}, Spec: spec}
	c.must(c.Client.Create(c.ctx(), op))
	return op
}

func (c *cluster) awaitOperation(op *v1alpha1.Operation, what string, holds func() bool) {
	c.t.Helper()
	c.await(what, func() bool {
		key := client.ObjectKeyFromObject(op)
		*op = v1alpha1.Operation{}
		c.must(c.Client.Get(c.ctx(), key, op))
		return holds()
	})
}

// operate runs an Operation to its end, and checks the result.
func (c *cluster) operate(spec v1alpha1.OperationSpec, result v1alpha1.OperationPhase, words string) {
	c.t.Helper()
	op := c.order(spec)
	c.awaitOperation(op, "the Operation to end", func() bool { return len(op.Status.History) > 0 })
	c.wantText("the result", string(op.Status.Phase)+": "+op.Status.Message, string(result)+": "+words)
	c.wantEqual("Ready", meta.IsStatusConditionTrue(op.Status.Conditions, v1alpha1.ConditionReady), result == v1alpha1.PhaseSucceeded)
}

func TestOperationRestartsAndReplaces(t *testing.T) {
	t.Parallel()
	c := create(t, onVolumes(valkey90, 3, 1))
	pods, claims := c.podUIDs(), c.claimUIDs()
	c.operate(v1alpha1.OperationSpec{Action: v1alpha1.ActionRestart, Member: "cache-99"}, v1alpha1.PhaseFailed, "spec.member")
	c.operate(v1alpha1.OperationSpec{Action: v1alpha1.ActionAcceptDataLoss}, v1alpha1.PhaseFailed, "cache is not seen to be missing data")

	c.operate(v1alpha1.OperationSpec{Action: v1alpha1.ActionRestart, Zone: "b"}, v1alpha1.PhaseSucceeded, "2 members")
	now := c.podUIDs()
	for _, m := range c.members() {
		c.wantEqual("whether "+m.Name+" restarted", now[m.Name] != pods[m.Name], m.Zone == "b")
	}
	c.wantEqual("claims", c.claimUIDs(), claims)

	primary := c.withRole("primary")[0].Name
	c.theseus("replace", name, "--member", primary, "--timeout", patience.String())
	c.wantEqual("claims that are kept", kept(claims, c.claimUIDs()), len(claims)-1)
	c.wantEqual("whether "+primary+" is left", slices.Contains(keys(c.claims()), primary), false)
	c.wantAsSpecified()
	c.wantSpread()
}

func TestOperationOnSchedule(t *testing.T) {
	t.Parallel()
	c := create(t, onVolumes(valkey90, 1, 1))
	replica := c.withRole("replica")[0].Name
	op := c.order(v1alpha1.OperationSpec{Action: v1alpha1.ActionRestart, Member: replica, Schedule: "@every 2s", HistoryLimit: 2})
	runs, pods := map[int64]bool{}, map[string]bool{}
	c.awaitOperation(op, "three runs", func() bool {
		for _, run := range op.Status.History {
			c.wantEqual("the result", run.Result, v1alpha1.PhaseSucceeded)
			runs[run.StartedAt.Unix()] = true
		}
		if run := op.Status.Run; run != nil {
			pods[run.Members[0].PodUID] = true
		}
		return len(runs) >= 3
	})
	c.wantEqual("runs in the history", len(op.Status.History), 2)
	c.wantEqual("whether each run had a new pod", len(pods) >= 3, true)
	c.must(c.Client.Delete(c.ctx(), op))
	c.wait()
}

func TestFaultLostShard(t *testing.T) {
	t.Parallel()
	spec := onVolumes(valkey90, 3, 0)
	spec.Storage = nil
	c := create(t, spec)
	c.load.stop()
	members := c.members()
	lost, others := members[0], members[1:]
	sizes := func() (sizes []int) {
		for _, m := range others {
			sizes = append(sizes, c.info(m.Name, "db0"))
		}
		return sizes
	}
	before := sizes()
	c.must(c.Client.Delete(c.ctx(), new(c.pods()[lost.Name]), client.GracePeriodSeconds(1)))
	c.awaitCondition(v1alpha1.ConditionStalled, "DataLost", lost.Slots+" slots")

	c.theseus("replace", name, "--accept-data-loss", "--timeout", patience.String())
	c.wait()
	c.wantAsSpecified()
	c.wantEqual("the keys of the other shards", sizes(), before)
	report := c.load.verify()
	c.wantEqual("whether only some writes are missing", report.Missing > 0 && report.Missing < report.Acknowledged/2, true)
	c.dropLoad()
	c.load = startLoad(c)
}

// The zone goes with its only node, so the shard's new member finds no room either.
func TestFaultLostShardWithItsNode(t *testing.T) {
	spec := onVolumes(valkey90, 2, 0)
	spec.Zones = []string{"a", "b"}
	c := create(t, spec)
	doomed := c.addWorker("doomed", "d")
	c.spec.Shards, c.spec.Zones = 3, []string{"a", "b", "d"}
	c.apply("grow into a new zone")
	c.load.stop()
	claims, sizes := c.claimUIDs(), []int{c.info("cache-0", "db0"), c.info("cache-1", "db0")}
	c.must(doomed.Remove(c.ctx()))
	c.await("the cluster to be down", func() bool { return c.condition(v1alpha1.ConditionAvailable).Status == metav1.ConditionFalse })
	c.wantEqual("claims", c.claimUIDs(), claims)

	c.operate(v1alpha1.OperationSpec{Action: v1alpha1.ActionAcceptDataLoss}, v1alpha1.PhaseSucceeded, "the cluster serves again; gave up 1 member")
	c.wantEqual("claims that are kept", kept(claims, c.claimUIDs()), 2)
	c.wantEqual("the keys of the other shards", []int{c.info("cache-0", "db0"), c.info("cache-1", "db0")}, sizes)
	c.dropLoad()
	c.load = startLoad(c)
	c.spec.Zones = []string{"a", "b", "c"}
	c.submit()
	c.awaitReady()
	c.wantAsSpecified()
}

func TestFaultScaleToZero(t *testing.T) {
	t.Parallel()
	c := create(t, onVolumes(valkey90, 3, 1))
	claims := c.claimUIDs()
	c.kubectl("scale", "rediscluster", name, "--replicas", "0")
	c.wait()
	c.wantEqual("pods", keys(c.pods()), []string(nil))
	c.wantEqual("claims", c.claimUIDs(), claims)

	c.kubectl("scale", "rediscluster", name, "--replicas", "3")
	c.wait()
	c.wantEqual("claims", c.claimUIDs(), claims)
	c.wantAsSpecified()
	c.load.during(func() {})
}

func TestRedisVolumesGrow(t *testing.T) {
	t.Parallel()
	c := create(t, onVolumes(valkey90, 1, 1))
	class := c.Namespace
	c.output(strings.Join([]string{
		"apiVersion: storage.k8s.io/v1", "kind: StorageClass", "metadata: {name: " + class + "}",
		"provisioner: " + c.kubectl("get", "storageclass", "local", "-o", "jsonpath={.provisioner}"),
		"volumeBindingMode: WaitForFirstConsumer", "allowVolumeExpansion: true",
	}, "\n"), "kubectl", "create", "-f", "-")
	t.Cleanup(func() { c.kubectl("delete", "storageclass", class) })

	claims := c.claimUIDs()
	c.spec.Storage.StorageClassName = class
	c.apply("change the class")
	c.wantEqual("claims that are kept", kept(claims, c.claimUIDs()), 0)

	pods, claims := c.podUIDs(), c.claimUIDs()
	c.spec.Storage.Size = resource.MustParse("2Gi")
	c.apply("grow the volumes")
	c.wantEqual("pods", c.podUIDs(), pods)
	c.wantEqual("claims", c.claimUIDs(), claims)
	for member, claim := range c.claims() {
		c.wantEqual("the capacity of "+member, claim.Status.Capacity.Storage().String(), "2Gi")
	}
}
