package cli

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/manifest"
	"theseus.dev/theseus/internal/plan"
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
	if !o.yes && slices.Contains(o.files, manifest.Stdin) {
		return errors.New("nothing was applied: " + noTerminal)
	}
	return askFirst(cmd, o.yes, "Apply?", "nothing was applied")
}

const noTerminal = "there is no terminal to ask on, so pass --yes"

// askFirst fails, with what is then left undone, unless the user agrees.
func askFirst(cmd *cobra.Command, agreed bool, question, undone string) error {
	if agreed {
		return nil
	}
	if _, ok := terminal(cmd.InOrStdin()); !ok {
		return errors.New(undone + ": " + noTerminal)
	}
	cmd.PrintErr("\n" + question + " [y/N] ")
	answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
	if !slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
		return errors.New(undone)
	}
	return nil
}

// carryOut stores every change before it follows any, so that they all go on together.
func (o applyOptions) carryOut(cmd *cobra.Command, c *connection, changes []change) error {
	// Work comes after the cluster that it names.
	slices.SortStableFunc(changes, func(a, b change) int { return plan.TrueFirst(a.resource.Engine != nil, b.resource.Engine != nil) })
	var work applied
	for _, ch := range changes {
		stored, err := c.store(cmd.Context(), ch)
		if err != nil {
			return err
		}
		if err := work.add(ch.resource, stored); err != nil {
			return err
		}
		show(cmd.OutOrStdout(), stored.GetKind()+" "+stored.GetName()+" applied.")
	}
	if o.noWait {
		return nil
	}
	f := follower{connection: c, out: cmd.ErrOrStderr(), timeout: o.timeout, endOnHold: true}
	return f.followAll(cmd.Context(), work)
}

func (a *applied) add(r *manifest.Resource, stored *unstructured.Unstructured) error {
	if r.IsOperation() {
		operation, err := manifest.As[v1alpha1.Operation](r, stored)
		a.operations = append(a.operations, operation)
		return err
	}
	if r.IsBackup() {
		b, err := manifest.As[v1alpha1.Backup](r, stored)
		a.backups = append(a.backups, b)
		return err
	}
	cluster, err := r.Typed(stored)
	a.targets = append(a.targets, target{r.Engine, cluster})
	return err
}
