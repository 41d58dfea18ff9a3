//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/test/lab"
)

// drain returns what kubectl said. It may be called from any goroutine.
func (c *cluster) drain(args ...string) string {
	args = append([]string{"drain", "--ignore-daemonsets", "--delete-emptydir-data", "--timeout", c.patience().String()}, args...)
	out, err := c.Lab.Command(c.ctx(), append([]string{"kubectl"}, args...)...).CombinedOutput()
	if err != nil {
		c.t.Errorf("kubectl %v: %v\n%s", args, err, out)
	}
	return string(out)
}

// maintain drains nodes and gives them back, as a reboot would.
func (c *cluster) maintain(nodes ...string) {
	c.drain(nodes...)
	if _, err := c.Lab.Kubectl(c.ctx(), append([]string{"uncordon"}, nodes...)...); err != nil {
		c.t.Error(err)
	}
}

func (c *cluster) evict(pod corev1.Pod) error {
	return c.Client.SubResource("eviction").Create(c.ctx(), &pod, &policyv1.Eviction{})
}

// membersOn lists the members with a pod on the node.
func (c *cluster) membersOn(node string) []string {
	c.t.Helper()
	pods := c.pods()
	return slices.DeleteFunc(keys(pods), func(member string) bool { return pods[member].Spec.NodeName != node })
}

// addWorker gives a zone a second node until the test ends.
func (c *cluster) addWorker(name, zone string) *lab.Machine {
	c.t.Helper()
	machine, err := c.Lab.AddMachine(c.ctx(), lab.MachineSpec{Name: name, Zone: zone})
	c.must(err)
	c.t.Cleanup(func() {
		if _, err := c.Lab.Machine(name); err == nil {
			c.must(machine.Remove(c.ctx()))
		}
	})
	return machine
}

// guardShards fails the test if, before stop is called, some shard has no pod left running.
func (c *cluster) guardShards() (stop func()) {
	ctx, cancel := context.WithCancel(c.ctx())
	var done sync.WaitGroup
	done.Go(func() {
		err := wait.PollUntilContextCancel(ctx, pollEvery, true, func(ctx context.Context) (bool, error) { return false, c.checkShards(ctx) })
		if ctx.Err() == nil {
			c.t.Error(err)
		}
	})
	stop = func() {
		cancel()
		done.Wait()
	}
	c.t.Cleanup(stop)
	return stop
}

func (c *cluster) checkShards(ctx context.Context) error {
	var pods corev1.PodList
	if err := c.Client.List(ctx, &pods, client.InNamespace(c.Namespace), client.MatchingLabels{kube.LabelRole: kube.RoleMember}); err != nil {
		return err
	}
	running := map[string]bool{}
	for _, pod := range pods.Items {
		// The kubelet may report a pod's address, and its server answer, before the phase says Running.
		if pod.DeletionTimestamp == nil && pod.Status.PodIP != "" {
			running[pod.Labels[kube.LabelGroup]] = true
		}
	}
	if len(running) < int(c.spec.Shards) {
		return fmt.Errorf("of the shards in %s, only %v have a running pod", c.Namespace, keys(running))
	}
	return nil
}
