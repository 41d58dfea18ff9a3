package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (a *app) kubeconfigCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "kubeconfig NAME",
		Short:             "Print the administrator's kubeconfig of a cluster of hosts",
		Example:           a.examples("kubeconfig prod > prod.kubeconfig", "again whenever the endpoint has moved"),
		Args:              oneName,
		ValidArgsFunction: a.completeName,
		RunE:              a.onCluster(printKubeconfig),
	}
}

func printKubeconfig(cmd *cobra.Command, c *connection, t target) error {
	name, secret := t.scope().BaseName(), &corev1.Secret{}
	machines, ok := t.machines()
	if !ok {
		return fmt.Errorf("%s has no kubeconfig: what its clients need is in Secret %s", t, name)
	}
	if err := c.client.Get(cmd.Context(), t.scope().Key(name), secret); client.IgnoreNotFound(err) != nil {
		return err
	}
	kubeconfig := machines.Kubeconfig(secret.Data)
	if len(kubeconfig) == 0 || !t.scope().Includes(secret) {
		return fmt.Errorf("%s has not published a kubeconfig yet: `status %s` says what it waits for", t, t.cluster.GetName())
	}
	_, err := cmd.OutOrStdout().Write(kubeconfig)
	return err
}
