package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
)

// orphaningTime is far more than the garbage collector needs.
const orphaningTime = 2 * time.Minute

func (a *app) releaseCommand() *cobra.Command {
	var yes, force bool
	cmd := &cobra.Command{
		Use:   "release NAME",
		Short: "Stop looking after a database, and leave it running",
		Long: "Delete the resource and its disruption budget, and keep the pods, volumes, Services and Secrets.\n" +
			"Nothing then puts a lost pod back or holds an eviction. Applying the manifest again takes the database back.",
		Example:           a.examples("release cache", "before another tool takes it over"),
		Args:              oneName,
		ValidArgsFunction: a.completeName,
		RunE: a.onCluster(func(cmd *cobra.Command, c *connection, t target) error {
			if err := checkReleasable(t, force); err != nil {
				return err
			}
			if err := askFirst(cmd, yes, "Nothing will put back a lost pod of "+t.String()+". Release it?", "nothing was released"); err != nil {
				return err
			}
			if err := c.release(cmd.Context(), t, force); err != nil {
				return err
			}
			show(cmd.OutOrStdout(), t.String()+" released. Its pods keep running, with nothing to look after them.")
			return nil
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&force, "force", false, "release it even if it is not ready, and so leave a change half made")
	return cmd
}

func checkReleasable(t target, force bool) error {
	switch phase, message := t.phase(); {
	case t.hasHosts():
		return fmt.Errorf("%s has no pods to release: deleting it with spec.whenDeleted: Retain leaves its hosts running", t)
	case t.cluster.CommonSpec().DeletionProtection:
		return fmt.Errorf("%s has spec.deletionProtection: remove that first", t)
	case t.cluster.CommonSpec().Backup != nil:
		return fmt.Errorf("%s has spec.backup, whose work nothing would end: remove that first", t)
	case phase != phaseReady && !force:
		return fmt.Errorf("%s is not ready (%s): wait for it, or pass --force", t, cmp.Or(message, "the operator has not looked at it"))
	default:
		return nil
	}
}

func (c *connection) release(ctx context.Context, t target, force bool) error {
	if t.cluster.CommonSpec().WhenDeleted == v1alpha1.Delete {
		// Only its pods would show the operator that they were orphaned, and a stopped cluster has none.
		retain := client.RawPatch(types.MergePatchType, []byte(`{"spec": {"whenDeleted": "Retain"}}`))
		if err := c.client.Patch(ctx, t.cluster, retain); err != nil {
			return err
		}
	}
	if err := poll(ctx, func(ctx context.Context) (bool, error) { return c.orphan(ctx, t, force) }); err != nil {
		return fmt.Errorf("nothing was released: %w", err)
	}
	if err := c.dropBudget(ctx, t); err != nil {
		return fmt.Errorf("%w; once %s is gone, finish with `kubectl delete pdb %s`", err, t, t.scope().BaseName())
	}
	return nil
}

func poll(ctx context.Context, done wait.ConditionWithContextFunc) error {
	return wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, orphaningTime, true, done)
}

// orphan deletes only the version that it has judged. The operator writes status before it starts a step, so none has begun since.
func (c *connection) orphan(ctx context.Context, t target, force bool) (done bool, err error) {
	now, err := c.reread(ctx, t)
	if phase, _ := now.phase(); err != nil || (phase == phasePending && !force) {
		return false, err
	}
	if err := checkReleasable(now, force); err != nil {
		return false, err
	}
	version := client.Preconditions{UID: new(now.cluster.GetUID()), ResourceVersion: new(now.cluster.GetResourceVersion())}
	err = c.client.Delete(ctx, now.cluster, version, client.PropagationPolicy(metav1.DeletePropagationOrphan))
	if apierrors.IsConflict(err) {
		return false, nil
	}
	return true, err
}

// dropBudget waits until the resource is gone, or the operator might make the budget again.
func (c *connection) dropBudget(ctx context.Context, t target) error {
	err := poll(ctx, func(ctx context.Context) (bool, error) {
		_, err := c.get(ctx, t.engine, client.ObjectKeyFromObject(t.cluster))
		return apierrors.IsNotFound(err), client.IgnoreNotFound(err)
	})
	if err != nil {
		return fmt.Errorf("waiting for the deletion: %w", err)
	}
	budget := &policyv1.PodDisruptionBudget{}
	err = c.client.Get(ctx, t.scope().Key(t.scope().BaseName()), budget)
	if err == nil && t.scope().Includes(budget) {
		err = c.client.Delete(ctx, budget)
	}
	return client.IgnoreNotFound(err)
}
