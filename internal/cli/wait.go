package cli

import (
	"errors"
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
			return follower{connection: c, out: cmd.ErrOrStderr(), timeout: timeout}.followAll(cmd.Context(), applied{targets: []target{t}})
		}),
	}
	addTimeoutFlag(cmd, &timeout)
	return cmd
}

func addTimeoutFlag(cmd *cobra.Command, timeout *time.Duration) {
	cmd.Flags().DurationVar(timeout, "timeout", 0, "give up waiting after this long, such as 30m; the operator goes on")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if *timeout < 0 {
			return errors.New("--timeout must not be negative")
		}
		return nil
	}
}
