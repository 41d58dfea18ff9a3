package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/internal/plan"
)

func (a *app) shellCommand() *cobra.Command {
	var member string
	cmd := &cobra.Command{
		Use:   "shell NAME [--member MEMBER] [-- ARGS...]",
		Short: "Open the database's own client on a member, logged in",
		Example: a.examples(
			"shell cache", "interactively, on a ready member",
			"shell cache --member cache-2 -- info", "pass arguments to the client"),
		Args:              nameThenDash,
		ValidArgsFunction: a.completeName,
		RunE: a.connected(func(cmd *cobra.Command, c *connection, args []string) error {
			return c.shell(cmd, args[0], member, args[1:])
		}),
	}
	cmd.Flags().StringVar(&member, "member", "", "the member to run on; by default the first that is ready")
	_ = cmd.RegisterFlagCompletionFunc("member", a.completeMember)
	return cmd
}

func nameThenDash(cmd *cobra.Command, args []string) error {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args = args[:dash]
	}
	if len(args) > 1 {
		return fmt.Errorf("put -- before the client's arguments, as in `%s %s -- %s`", cmd.CommandPath(), args[0], args[1])
	}
	return oneName(cmd, args)
}

func (c *connection) shell(cmd *cobra.Command, name, member string, args []string) error {
	t, members, err := c.members(cmd.Context(), name)
	if err != nil {
		return err
	}
	chosen, err := chooseMember(t, members, member)
	if err != nil {
		return err
	}
	return c.exec(cmd, t, t.scope().ObjectName(chosen), slices.Concat(t.pods().Shell(), args))
}

// members asks Kubernetes and not the operator, so that a shell opens even when that is down.
func (c *connection) members(ctx context.Context, name string) (target, []*plan.Member, error) {
	t, err := c.find(ctx, name)
	if err != nil {
		return t, nil, err
	}
	if t.hasHosts() {
		return t, nil, fmt.Errorf("%s has hosts, and no client to open: use kubectl with what `kubeconfig %s` prints, or ssh", t, t.cluster.GetName())
	}
	cluster, err := kube.ReadCluster(ctx, c.client, t.pods(), t.cluster)
	if err != nil {
		return t, nil, err
	}
	return t, cluster.Members, nil
}

// chooseMember takes a named member even if it is not ready: that is when one wants to look inside.
func chooseMember(t target, members []*plan.Member, name string) (*plan.Member, error) {
	for _, m := range members {
		named := name == m.Name || name == t.scope().ObjectName(m)
		if m.In(plan.Running) && (named || name == "" && m.Pod.Ready) {
			return m, nil
		}
	}
	running := plan.Names(plan.Filter(members, func(m *plan.Member) bool { return m.In(plan.Running) }))
	switch {
	case len(running) == 0:
		return nil, fmt.Errorf("%s has no running member", t)
	case name == "":
		return nil, fmt.Errorf("%s has no ready member: name a running one, as in --member %s", t, running[0])
	}
	return nil, fmt.Errorf("%s has no running member %q: try %s", t, name, strings.Join(running[:min(len(running), 6)], ", "))
}

func (a *app) completeMember(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	c, err := a.connect()
	if err != nil || len(args) == 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	_, members, _ := c.members(cmd.Context(), args[0])
	return plan.Names(members), cobra.ShellCompDirectiveNoFileComp
}
