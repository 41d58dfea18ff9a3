package cli

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"theseus.dev/theseus/internal/manifest"
)

type applyOptions struct {
	files       []string
	yes, noWait bool
	timeout     time.Duration
}

func (a *app) applyCommand() *cobra.Command {
	var o applyOptions
	cmd := &cobra.Command{
		Use:   "apply -f FILE",
		Short: "Show the plan, ask, apply it and follow its progress",
		Example: a.examples(
			"apply -f cache.yaml", "ask first",
			"apply -f clusters/ --yes --timeout 30m", "in a script"),
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.runApply(cmd, o) },
	}
	addFilesFlag(cmd, &o.files)
	addTimeoutFlag(cmd, &o.timeout)
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&o.noWait, "no-wait", false, "return once the change is stored")
	return cmd
}

// runApply reads the files first, so that a fault in them is reported even with no cluster at hand.
func (a *app) runApply(cmd *cobra.Command, o applyOptions) error {
	wanted, err := a.readWanted(cmd, o.files)
	if err != nil {
		return err
	}
	c, err := a.connect()
	if err != nil {
		return err
	}
	changes, err := c.planLive(cmd.Context(), wanted)
	if err != nil {
		return c.explain(err)
	}
	if err := o.review(cmd, plansOf(changes)); err != nil {
		return err
	}
	return c.explain(o.carryOut(cmd, c, changes))
}

// review shows the plans, and fails unless they may be applied.
func (o applyOptions) review(cmd *cobra.Command, plans []clusterPlan) error {
	if err := showPlans(cmd.OutOrStdout(), plans, formatText); err != nil {
		return err
	}
	if err := blockage(plans); err != nil {
		return fmt.Errorf("nothing was applied: %w", err)
	}
	if o.yes {
		return nil
	}
	if _, ok := terminal(cmd.InOrStdin()); !ok || slices.Contains(o.files, manifest.Stdin) {
		return errors.New("nothing was applied: there is no terminal to ask on, so pass --yes")
	}
	return confirm(cmd)
}

func confirm(cmd *cobra.Command) error {
	cmd.PrintErr("\nApply? [y/N] ")
	answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
	if !slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
		return errors.New("nothing was applied")
	}
	return nil
}

// carryOut stores every change before it follows any, so that they all go on together.
func (o applyOptions) carryOut(cmd *cobra.Command, c *connection, changes []change) (err error) {
	targets := make([]target, len(changes))
	for i, ch := range changes {
		if targets[i], err = c.store(cmd.Context(), ch); err != nil {
			return err
		}
		show(cmd.OutOrStdout(), targets[i].String()+" applied.")
	}
	if o.noWait {
		return nil
	}
	return follower{connection: c, out: cmd.ErrOrStderr(), timeout: o.timeout, endOnHold: true}.followAll(cmd.Context(), targets)
}
