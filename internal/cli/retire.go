package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/internal/plan"
)

const retirePoll = time.Second

type retireOptions struct {
	dryRun, cancel bool
	checkHere      bool
	output         format
	timeout        time.Duration
}

func (a *app) retireCommand() *cobra.Command {
	var o retireOptions
	cmd := &cobra.Command{
		Use:   "retire NODE",
		Short: "Replace every member on a node elsewhere, and wait until its disks may go",
		Example: a.examples(
			"retire node-7 --dry-run", "see what each cluster would do",
			"retire node-7", "cordon the node, and wait until it is free",
			"retire node-7 --cancel", "keep the node after all"),
		Args: cobra.ExactArgs(1),
		RunE: a.connected(func(cmd *cobra.Command, c *connection, args []string) error { return o.run(cmd, c, args[0]) }),
	}
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "show the plan of each cluster that has a member there, and change nothing")
	cmd.Flags().BoolVar(&o.cancel, "cancel", false, "stop the retirement and uncordon the node; members that have moved stay moved")
	cmd.Flags().BoolVar(&o.checkHere, "check-here", false, "do not wait for the operator's word, which one that is limited to namespaces never gives")
	o.output.addFlag(cmd)
	addTimeoutFlag(cmd, &o.timeout)
	cmd.MarkFlagsMutuallyExclusive("dry-run", "cancel")
	return cmd
}

func (o *retireOptions) run(cmd *cobra.Command, c *connection, name string) error {
	ctx, node := cmd.Context(), &corev1.Node{}
	if err := c.client.Get(ctx, client.ObjectKey{Name: name}, node); err != nil {
		return err
	}
	if o.cancel {
		return c.markRetiring(ctx, node, "null", false)
	}
	plans, err := c.planRetirement(ctx, name)
	if err != nil {
		return err
	}
	if err := showPlans(cmd.OutOrStdout(), plans, o.output); err != nil {
		return err
	}
	if len(plans) == 0 {
		show(cmd.ErrOrStderr(), "No cluster has a member on node "+name+".")
	}
	if o.dryRun {
		return blockage(plans)
	}
	if err := c.markRetiring(ctx, node, `"true"`, true); err != nil {
		return err
	}
	return o.awaitFree(ctx, cmd.ErrOrStderr(), c, node)
}

// markRetiring also drops an earlier answer, which an operator that is down or limited would leave standing.
func (c *connection) markRetiring(ctx context.Context, node *corev1.Node, valueJSON string, cordoned bool) error {
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %s, %q: null}}, "spec": {"unschedulable": %t}}`,
		kube.AnnotationRetire, valueJSON, kube.AnnotationFree, cordoned)
	return c.client.Patch(ctx, node, client.RawPatch(types.MergePatchType, patch))
}

// planRetirement previews every cluster that has a member on the node, in any namespace.
func (c *connection) planRetirement(ctx context.Context, node string) ([]clusterPlan, error) {
	targets, err := c.list(ctx, "")
	if err != nil {
		return nil, err
	}
	plans := []clusterPlan{}
	for _, t := range slices.DeleteFunc(targets, target.hasHosts) {
		from, _, err := c.startingPoint(ctx, t, true)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", t, err)
		}
		there := plan.Filter(from.Cluster.Members, func(m *plan.Member) bool { return m.Node.Name == node })
		if len(there) == 0 {
			continue
		}
		for _, m := range there {
			m.Node.Retiring, m.Node.Cordoned = true, true
		}
		forecast, err := t.preview(from)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", t, err)
		}
		forecast.Notes = append(forecast.Notes, "assumes room on another node of the same zone")
		plans = append(plans, t.planOf(forecast))
	}
	return plans, nil
}

// awaitFree says what is still on the node until nothing is.
func (o *retireOptions) awaitFree(ctx context.Context, out io.Writer, c *connection, node *corev1.Node) error {
	if o.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, o.timeout)
		defer cancel()
	}
	var shown []string
	err := wait.PollUntilContextCancel(ctx, retirePoll, true, func(ctx context.Context) (bool, error) {
		lines, err := o.obstacles(ctx, c, client.ObjectKeyFromObject(node))
		if err == nil && len(lines) > 0 && !slices.Equal(lines, shown) {
			shown = lines
			show(out, lines...)
		}
		return len(lines) == 0, err
	})
	if ctx.Err() != nil {
		return fmt.Errorf("node %s is not free after %s; it goes on retiring", node.Name, o.timeout)
	}
	if err == nil {
		show(out, "Node "+node.Name+" is free: drain it, and it may go with its disks.")
	}
	return err
}

// obstacles returns none only if no namespace has anything on the node, and nothing new can come:
// by the operator's word for this very node, or by its cordon.
func (o *retireOptions) obstacles(ctx context.Context, c *connection, key client.ObjectKey) ([]string, error) {
	var node corev1.Node
	if err := c.client.Get(ctx, key, &node); err != nil {
		return nil, err
	}
	occupants, err := kube.Occupants(ctx, c.client, node.Name)
	switch {
	case err != nil:
		return nil, err
	case !kube.IsRetiring(&node):
		return nil, fmt.Errorf("the retirement of node %s was called off", node.Name)
	case len(occupants) > 0:
		return c.describeOccupants(ctx, node.Name, occupants)
	case node.Annotations[kube.AnnotationFree] == string(node.UID), o.checkHere && node.Spec.Unschedulable:
		return nil, nil
	case o.checkHere:
		return nil, fmt.Errorf("node %s was uncordoned meanwhile", node.Name)
	}
	return []string{"Waiting for the operator to find node " + node.Name + " free. If it is limited to namespaces, use --check-here."}, nil
}

func (c *connection) describeOccupants(ctx context.Context, node string, occupants []string) ([]string, error) {
	targets, err := c.list(ctx, "")
	lines := []string{"Still on node " + node + ": " + strings.Join(occupants, ", ")}
	for _, t := range targets {
		prefix := t.cluster.GetNamespace() + "/" + t.scope().BaseName() + "-"
		ready := meta.FindStatusCondition(t.cluster.CommonStatus().Conditions, v1alpha1.ConditionReady)
		if ready != nil && slices.ContainsFunc(occupants, func(name string) bool { return strings.HasPrefix(name, prefix) }) {
			lines = append(lines, "  "+t.String()+": "+ready.Message)
		}
	}
	return lines, err
}
