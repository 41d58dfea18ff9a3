package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/manifest"
	"theseus.dev/theseus/internal/plan"
)

// errChanges is the status of --detailed-exitcode for a plan with steps.
const errChanges exitError = 2

// planReport is the JSON output. Its keys are a public interface.
type planReport struct {
	Plans []clusterPlan `json:"plans"`
}

type clusterPlan struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
	plan.Forecast
	// Operation is set for that kind, whose plan has no waves.
	Operation *operationPlan `json:"operation,omitempty"`
	// Backup is the same for that kind.
	Backup *backupPlan `json:"backup,omitempty"`
}

func newPlan(r *manifest.Resource, forecast plan.Forecast) clusterPlan {
	if forecast.Waves == nil {
		forecast.Waves = []plan.Wave{}
	}
	return clusterPlan{Kind: r.Object.GetKind(), Name: r.Object.GetName(), Namespace: r.Object.GetNamespace(), Forecast: forecast}
}

func (t target) planOf(forecast plan.Forecast) clusterPlan {
	return clusterPlan{Kind: t.engine.Kind(), Name: t.cluster.GetName(), Namespace: t.cluster.GetNamespace(), Forecast: forecast}
}

func (p clusterPlan) hasSteps() bool { return len(p.Waves) > 0 }

func (p clusterPlan) hasWork() bool {
	return p.hasSteps() || p.Operation != nil && p.Operation.Change != changeNone || p.Backup != nil && p.Backup.Change != changeNone
}

type planOptions struct {
	files, from []string
	output      format
	detailed    bool
}

func (a *app) planCommand() *cobra.Command {
	var o planOptions
	cmd := &cobra.Command{
		Use:   "plan -f FILE [--from FILE]",
		Short: "Show what applying a file would do, and change nothing",
		Example: a.examples(
			"plan -f new.yaml", "against the live cluster",
			"plan -f new.yaml --from old.yaml", "no cluster: assumes old.yaml is settled and healthy",
			"plan -f new.yaml --from /dev/null", "no cluster: a first creation"),
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.runPlan(cmd, o) },
	}
	addFilesFlag(cmd, &o.files)
	o.output.addFlag(cmd)
	cmd.Flags().StringArrayVar(&o.from, "from", nil, "plan offline, from the resources in this file or directory; may be repeated")
	cmd.Flags().BoolVar(&o.detailed, "detailed-exitcode", false, "exit with 2 when the plan has steps")
	return cmd
}

func (a *app) readWanted(cmd *cobra.Command, files []string) ([]*manifest.Resource, error) {
	if len(files) == 0 {
		return nil, fmt.Errorf("name a file, as in `%s -f cache.yaml`", cmd.CommandPath())
	}
	resources, err := manifest.Read(a.engines, files, cmd.InOrStdin())
	if err == nil && len(resources) == 0 {
		err = fmt.Errorf("%s: no resource has apiVersion %s", strings.Join(files, ", "), v1alpha1.GroupVersion)
	}
	return resources, err
}

func (a *app) runPlan(cmd *cobra.Command, o planOptions) error {
	plans, err := a.makePlans(cmd, o)
	if err != nil {
		return err
	}
	if err := showPlans(cmd.OutOrStdout(), plans, o.output); err != nil {
		return err
	}
	if err := blockage(plans); err != nil {
		return err
	}
	if o.detailed && slices.ContainsFunc(plans, clusterPlan.hasWork) {
		return errChanges
	}
	return nil
}

func (a *app) makePlans(cmd *cobra.Command, o planOptions) ([]clusterPlan, error) {
	if slices.Contains(o.files, manifest.Stdin) && slices.Contains(o.from, manifest.Stdin) {
		return nil, errors.New("only one of -f and --from can read standard input")
	}
	wanted, err := a.readWanted(cmd, o.files)
	if err != nil {
		return nil, err
	}
	if len(o.from) > 0 {
		return a.planOffline(cmd, wanted, o.from)
	}
	c, err := a.connect()
	if errors.Is(err, errNoKubeconfig) {
		return nil, fmt.Errorf("%w; to plan without one, add --from OLD.yaml or --from /dev/null", err)
	} else if err != nil {
		return nil, err
	}
	changes, err := c.planLive(cmd.Context(), wanted)
	return plansOf(changes), c.explain(err)
}

func showPlans(w io.Writer, plans []clusterPlan, output format) error {
	if output == formatJSON {
		return showJSON(w, planReport{plans})
	}
	for i, p := range plans {
		if i > 0 {
			show(w, "")
		}
		show(w, p.text()...)
	}
	return nil
}

func blockage(plans []clusterPlan) error {
	var blocked []error
	for _, p := range plans {
		if p.Blocked != "" {
			blocked = append(blocked, fmt.Errorf("%s %s is blocked: %s", p.Kind, p.Name, p.Blocked))
		}
	}
	return errors.Join(blocked...)
}
