package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/kube"
)

type backupOptions struct {
	noWait  bool
	timeout time.Duration
}

func (a *app) backupCommand() *cobra.Command {
	var o backupOptions
	cmd := &cobra.Command{
		Use:   "backup NAME",
		Short: "Take a backup now and follow it, or read a bucket",
		Example: a.examples(
			"backup cache", "to the bucket of its spec.backup",
			"backup list s3://backups", "what the bucket holds; needs no Kubernetes"),
		Args:              oneName,
		ValidArgsFunction: a.completeName,
		RunE:              a.onCluster(o.run),
	}
	cmd.Flags().BoolVar(&o.noWait, "no-wait", false, "return once the Backup is stored")
	addTimeoutFlag(cmd, &o.timeout)
	// These reach no API server, so their help must not promise kubectl's flags.
	for _, sub := range []*cobra.Command{a.backupListCommand(), a.backupFetchCommand()} {
		sub.SetUsageTemplate(sub.UsageTemplate())
		cmd.AddCommand(sub)
	}
	return cmd
}

func (o *backupOptions) run(cmd *cobra.Command, c *connection, t target) error {
	if t.cluster.CommonSpec().Backup == nil {
		return fmt.Errorf("%s has no spec.backup: name a bucket there, and apply that", t)
	}
	scope := kube.Scope{Engine: t.engine, Cluster: t.cluster}
	b := &v1alpha1.Backup{
		ObjectMeta: metav1.ObjectMeta{Namespace: t.cluster.GetNamespace(), GenerateName: scope.BaseName() + "-", Labels: scope.Selector()},
		Spec:       v1alpha1.BackupSpec{Cluster: t.reference()},
	}
	if err := c.client.Create(cmd.Context(), b, client.FieldOwner(fieldManager)); err != nil {
		return err
	}
	show(cmd.OutOrStdout(), "Backup "+b.Name+" created.")
	if o.noWait {
		return nil
	}
	if err := (follower{connection: c, out: cmd.ErrOrStderr(), timeout: o.timeout}).followAll(cmd.Context(), applied{backups: []*v1alpha1.Backup{b}}); err != nil {
		return err
	}
	show(cmd.OutOrStdout(), b.Status.URL)
	return nil
}

// followBackup reports on a Backup until it has a result, and leaves that in b.
func (f follower) followBackup(ctx context.Context, b *v1alpha1.Backup) error {
	view, began, reached := newProgress(f.out), time.Now(), time.Now()
	for {
		view.show(backupHeadline(b), nil)
		switch {
		case b.Status.Phase == v1alpha1.PhaseFailed:
			return fmt.Errorf("the Backup %s failed: %s", b.Name, b.Status.Message)
		case b.Finished():
			return nil
		case b.Status.Phase == "" && f.timeout == 0 && time.Since(began) > operatorPatience:
			return fmt.Errorf("the operator has not taken up Backup %s for %s: check that it is running, and the status of %s", b.Name, operatorPatience, b.Spec.Cluster.Name)
		}
		select {
		case <-ctx.Done():
		case <-time.After(operationPoll):
		}
		now := &v1alpha1.Backup{}
		switch err := f.client.Get(ctx, client.ObjectKeyFromObject(b), now); {
		case ctx.Err() != nil:
			return fmt.Errorf("the Backup %s has no result after %s, and goes on", b.Name, f.timeout)
		case apierrors.IsNotFound(err) || err == nil && now.UID != b.UID:
			return fmt.Errorf("the Backup %s was deleted", b.Name)
		case err == nil:
			*b, reached = *now, time.Now()
		case !isPassing(err) || time.Since(reached) > time.Minute:
			return err
		}
	}
}

func backupHeadline(b *v1alpha1.Backup) string {
	name := strong.Render("Backup " + b.Name)
	switch status := b.Status; status.Phase {
	case "":
		return name + " waits for the operator to see it"
	case v1alpha1.PhaseFailed:
		return name + " " + bad.Render("failed") + ": " + status.Message
	case v1alpha1.PhaseSucceeded:
		return fmt.Sprintf("%s %s, with %s in %s: %s", name, good.Render("succeeded"), status.Size, status.Duration, status.Message)
	default:
		return name + " " + status.Message
	}
}
