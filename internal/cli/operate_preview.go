package cli

import (
	"github.com/spf13/cobra"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

// dryRunName stands for the name of an Operation that is not made.
const dryRunName = "(dry run)"

func previewOperation(cmd *cobra.Command, c *connection, t target, spec v1alpha1.OperationSpec) error {
	from, err := c.snapshot(cmd.Context(), t)
	if err != nil {
		return err
	}
	notes := enterOrder(from.Cluster, spec)
	forecast, err := t.preview(from)
	if err == nil {
		forecast, err = c.withEffects(cmd.Context(), t, forecast)
	}
	if err != nil {
		return err
	}
	forecast.Notes = append(forecast.Notes, notes...)
	p := t.planOf(forecast)
	show(cmd.OutOrStdout(), p.text()...)
	return blockage([]clusterPlan{p})
}

// enterOrder changes a snapshot as the start of a run would.
func enterOrder(cluster *plan.Cluster, spec v1alpha1.OperationSpec) (notes []string) {
	chosen := plan.Filter(cluster.Members, func(m *plan.Member) bool { return !m.Leaving && spec.Covers(m.Name, m.Group, m.Zone) })
	if spec.Action.IsTask() {
		// Tasks run in turn, and a forecast never sees one end.
		for _, task := range cluster.Tasks {
			notes = append(notes, "Operation "+task.Operation+" is running, and goes first.")
		}
		cluster.Tasks = []plan.Task{{ID: dryRunName, Operation: dryRunName, Action: spec.Action, Members: plan.Names(chosen), Backup: string(spec.Backup)}}
		return notes
	}
	for _, m := range chosen {
		if spec.Action == v1alpha1.ActionReplace {
			m.ReplaceOrder = dryRunName
		} else if m.Pod != nil {
			m.Pod.RestartOrder = dryRunName
		}
	}
	return nil
}
