package cli

import (
	"time"

	"github.com/spf13/cobra"
)

func (a *app) waitCommand() *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:               "wait NAME",
		Short:             "Follow a cluster until it is ready; fail if it stalls",
		Example:           a.examples("wait cache --timeout 30m", "after kubectl apply, in a script"),
		Args:              oneName,
		ValidArgsFunction: a.completeName,
		RunE: a.onCluster(func(cmd *cobra.Command, c *connection, t target) error {
			return c.followWork(cmd, timeout, applied{targets: []target{t}})
		}),
	}
	addTimeoutFlag(cmd, &timeout)
	return cmd
}
