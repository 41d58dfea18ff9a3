package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
)

type reportOptions struct {
	file          string
	logLines      int64
	uncheckedLogs bool
}

func (a *app) reportCommand() *cobra.Command {
	var o reportOptions
	cmd := &cobra.Command{
		Use:   "report [NAME]",
		Short: "Write a support archive, with secrets redacted",
		Example: a.examples(
			"report cache", "one cluster, and the operator",
			"report -n shop --file shop.zip", "every cluster of a namespace"),
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeName,
		RunE:              a.connected(o.run),
	}
	cmd.Flags().StringVar(&o.file, "file", "", "where to write; by default theseus-report-TIME.zip")
	cmd.Flags().Int64Var(&o.logLines, "log-lines", 5000, "how many of each log's last lines to take; 0 takes no logs")
	cmd.Flags().BoolVar(&o.uncheckedLogs, "unchecked-logs", false, "take logs even if the Secrets to check them against cannot be read")
	return cmd
}

func (o *reportOptions) run(cmd *cobra.Command, c *connection, args []string) error {
	if o.logLines < 0 {
		return fmt.Errorf("--log-lines is %d: give 0 or more", o.logLines)
	}
	ctx, g := cmd.Context(), &gatherer{connection: c, options: *o, archive: &archive{}}
	targets, err := g.subjects(ctx, args)
	if err != nil {
		return err
	}
	g.gather(ctx, targets)
	file := o.file
	if file == "" {
		file = "theseus-report-" + time.Now().UTC().Format("20060102-150405") + ".zip"
	}
	missing, err := g.archive.save(file)
	if err != nil {
		return err
	}
	for _, line := range missing {
		show(cmd.ErrOrStderr(), caution.Render("missing:")+" "+line)
	}
	show(cmd.OutOrStdout(), "Wrote "+file+". Look through it before you share it.")
	return nil
}

// subjects goes on with no cluster if none was named, since a broken installation is worth a report too.
func (g *gatherer) subjects(ctx context.Context, args []string) ([]target, error) {
	if len(args) == 1 {
		t, err := g.find(ctx, args[0])
		return []target{t}, err
	}
	targets, err := g.list(ctx, g.namespace)
	if isUnreachable(err) {
		return nil, err
	}
	g.had("clusters", err)
	return targets, nil
}
