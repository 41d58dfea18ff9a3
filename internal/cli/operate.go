package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
)

type operateOptions struct {
	spec                           v1alpha1.OperationSpec
	dryRun, noWait, acceptDataLoss bool
	timeout                        time.Duration
}

func (a *app) restartCommand() *cobra.Command {
	o := &operateOptions{spec: v1alpha1.OperationSpec{Action: v1alpha1.ActionRestart}}
	cmd := a.operateCommand(o, "restart", "Give members new pods, or reboot hosts, one safe batch at a time",
		"restart cache", "every member",
		"restart cache --zone b", "those of one zone",
		"restart cache --schedule '0 3 * * 0'", "every Sunday at 03:00 UTC",
		"restart prod --command 'apt-get update && apt-get -y upgrade'", "drain, patch and reboot each host")
	cmd.Flags().StringVar(&o.spec.Command, "command", "", "a bash script to run as root on each drained host, before its reboot")
	return cmd
}

func (a *app) replaceCommand() *cobra.Command {
	o := &operateOptions{spec: v1alpha1.OperationSpec{Action: v1alpha1.ActionReplace}}
	cmd := a.operateCommand(o, "replace", "Add new members, move the data to them, and remove the old ones",
		"replace cache --member cache-3", "one member, with its volume",
		"replace cache --zone b", "those of one zone",
		"replace cache --accept-data-loss", "give up members that cannot come back")
	cmd.Flags().BoolVar(&o.acceptDataLoss, "accept-data-loss", false,
		"give up the members on lost nodes, or a --member that cannot start, and delete their volumes; data with no other copy is lost")
	cmd.MarkFlagsMutuallyExclusive("accept-data-loss", "schedule")
	cmd.MarkFlagsMutuallyExclusive("accept-data-loss", "dry-run")
	return cmd
}

func (a *app) recoverCommand() *cobra.Command {
	o := &operateOptions{spec: v1alpha1.OperationSpec{Action: v1alpha1.ActionRecover}}
	cmd := &cobra.Command{
		Use:   "recover NAME --member HOST [--backup BACKUP]",
		Short: "Start a control plane that has lost its quorum again, on one host",
		Example: a.examples(
			"recover prod --member 192.0.2.11", "from the data that this host has",
			"recover prod --member 192.0.2.14 --backup prod-20270101-030000", "from a Backup, also on a blank host"),
		Args:              oneName,
		ValidArgsFunction: a.completeName,
		RunE:              a.connected(o.run),
	}
	cmd.Flags().StringVar(&o.spec.Member, "member", "", "the address of the control-plane host to start from; the others lose their data")
	cmd.Flags().StringVar((*string)(&o.spec.Backup), "backup", "", "the Backup to start from, in place of that host's data")
	o.addRunFlags(cmd)
	_ = cmd.MarkFlagRequired("member") // it has just been added
	return cmd
}

func (o *operateOptions) addRunFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "show what a run would do now, and change nothing")
	cmd.Flags().BoolVar(&o.noWait, "no-wait", false, "return once the Operation is stored")
	addTimeoutFlag(cmd, &o.timeout)
}

func (a *app) operateCommand(o *operateOptions, verb, short string, examples ...string) *cobra.Command {
	cmd := &cobra.Command{
		Use:               verb + " NAME [--zone ZONE | --datacenter DC [--rack RACK] | --member MEMBER]",
		Short:             short,
		Example:           a.examples(examples...),
		Args:              oneName,
		ValidArgsFunction: a.completeName,
		RunE:              a.connected(o.run),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.spec.Zone, "zone", "", "only the members of this zone")
	flags.StringVar(&o.spec.Member, "member", "", "only this member, or the host of this address")
	flags.StringVar((*string)(&o.spec.Datacenter), "datacenter", "", "only the members of this datacenter")
	flags.StringVar((*string)(&o.spec.Rack), "rack", "", "only the members of this rack of --datacenter")
	flags.StringVar(&o.spec.Schedule, "schedule", "", "a cron expression: do it at those times, and not now")
	flags.StringVar(&o.spec.TimeZone, "time-zone", "", "the schedule's time zone, such as Europe/Athens; by default UTC")
	o.addRunFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("zone", "member", "datacenter")
	return cmd
}

func (o *operateOptions) run(cmd *cobra.Command, c *connection, args []string) error {
	// An unset variable in a script must not widen the work to every member, start it now, or skip a part of it.
	for _, name := range []string{"zone", "member", "datacenter", "rack", "schedule", "command", "backup"} {
		if flag := cmd.Flag(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty: give it a value, or leave it out", name)
		}
	}
	t, err := c.find(cmd.Context(), args[0])
	if err != nil {
		return err
	}
	if err := o.fit(t); err != nil {
		return err
	}
	if err := checkSubjects(t, o.spec); err != nil {
		return err
	}
	if o.dryRun {
		return previewOperation(cmd, c, t, o.spec)
	}
	operation := o.operation(t)
	if err := c.client.Create(cmd.Context(), operation, client.FieldOwner(fieldManager)); apierrors.IsInvalid(err) {
		return fieldProblems(err)
	} else if err != nil {
		return err
	}
	show(cmd.OutOrStdout(), "Operation "+operation.Name+" created.")
	if o.noWait {
		return nil
	}
	return c.followWork(cmd, o.timeout, applied{operations: []*v1alpha1.Operation{operation}})
}

// fit turns a restart of hosts into a reboot, and refuses what the kind of cluster cannot do.
func (o *operateOptions) fit(t target) error {
	switch {
	case !t.hasHosts() && o.spec.Command != "":
		return fmt.Errorf("--command runs on hosts, and the members of %s are pods: leave it out", t)
	case !t.hasHosts() && o.spec.Action == v1alpha1.ActionRecover:
		return fmt.Errorf("%s has no control plane to recover: restore a backup into a new cluster, with spec.restore", t)
	case !t.hasHosts() || o.spec.Action == v1alpha1.ActionRecover:
		return nil
	case o.spec.Action != v1alpha1.ActionRestart:
		return fmt.Errorf("%s has hosts, which Theseus cannot make: to replace one, list another in its place in spec.pools, and apply that", t)
	}
	o.spec.Action = v1alpha1.ActionReboot
	return nil
}

func (o *operateOptions) operation(t target) *v1alpha1.Operation {
	spec := o.spec
	spec.Cluster = t.reference()
	if o.acceptDataLoss {
		spec.Action = v1alpha1.ActionAcceptDataLoss
	}
	prefix := t.cluster.GetName() + "-" + strings.ToLower(string(spec.Action)) + "-"
	return &v1alpha1.Operation{ObjectMeta: metav1.ObjectMeta{Namespace: t.cluster.GetNamespace(), GenerateName: prefix}, Spec: spec}
}

// checkSubjects catches a slip now, where a schedule would show it only at its first run.
func checkSubjects(t target, spec v1alpha1.OperationSpec) error {
	var names, zones []string
	covered := false
	for _, m := range t.cluster.CommonStatus().Members {
		covered = covered || spec.Covers(m.Name, m.Group, m.Zone)
		names = append(names, m.Name)
		if m.Zone != "" && !slices.Contains(zones, m.Zone) {
			zones = append(zones, m.Zone)
		}
	}
	switch {
	case spec.Rack != "" && spec.Datacenter == "":
		return errors.New("--rack needs --datacenter")
	case len(names) == 0:
		return nil
	case spec.Member != "" && !slices.Contains(names, spec.Member):
		return fmt.Errorf("--member: %s has no member %q: `status %s` lists them", t, spec.Member, t.cluster.GetName())
	case spec.Zone != "" && len(zones) == 0:
		return errors.New("--zone: the members of " + t.String() + " have no zones")
	case spec.Zone != "" && !slices.Contains(zones, spec.Zone):
		return fmt.Errorf("--zone: %s has no member in zone %q: write %s", t, spec.Zone, strings.Join(zones, " or "))
	case !covered:
		return fmt.Errorf("--datacenter: %s has no member in %s: `status %s` lists them", t, spec.Scope(), t.cluster.GetName())
	}
	return nil
}
