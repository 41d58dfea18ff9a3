package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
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
	scope := t.scope()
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
	if err := c.followWork(cmd, o.timeout, applied{backups: []*v1alpha1.Backup{b}}); err != nil {
		return err
	}
	show(cmd.OutOrStdout(), b.Status.URL)
	return nil
}
