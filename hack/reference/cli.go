package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"theseus.dev/theseus/internal/cli"
	"theseus.dev/theseus/internal/controller"
)

const cliPreface = `# CLI reference

Every command with its flags. [cli.md](../cli.md) has names, exit statuses, JSON output, limits and permissions.
Commands that talk to Kubernetes also take kubectl's connection flags, which are not repeated here.
`

func cliPage() string {
	root := cli.Command("theseus", nil)
	root.AddCommand(controller.Command(nil))
	connection := pflag.NewFlagSet("connection", pflag.ContinueOnError)
	genericclioptions.NewConfigFlags(true).AddFlags(connection)

	var index, sections strings.Builder
	for _, cmd := range descendants(root) {
		index.WriteString(tableRow(link(cmd.CommandPath()), prose(cmd.Short)))
		fmt.Fprintf(&sections, "\n## %s\n\n    %s\n", cmd.CommandPath(), strings.TrimSuffix(cmd.UseLine(), " [flags]"))
		if cmd.Long != "" {
			fmt.Fprintf(&sections, "\n%s\n", prose(cmd.Long))
		}
		if cmd.Example != "" {
			fmt.Fprintf(&sections, "\n  %s\n", strings.ReplaceAll(cmd.Example, "\n", "\n  "))
		}
		sections.WriteString(flagTable(cmd.LocalFlags(), connection))
	}
	return cliPreface + tableHead("Command", "Does") + index.String() + sections.String()
}

func descendants(parent *cobra.Command) (all []*cobra.Command) {
	for _, cmd := range parent.Commands() {
		if cmd.IsAvailableCommand() {
			all = append(append(all, cmd), descendants(cmd)...)
		}
	}
	return all
}

func flagTable(flags, except *pflag.FlagSet) string {
	var rows strings.Builder
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden || except.Lookup(flag.Name) != nil {
			return
		}
		value, usage := pflag.UnquoteUsage(flag)
		name := strings.TrimSpace("--" + flag.Name + " " + value)
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		if usage = prose(usage); !slices.Contains([]string{"", "false", "0", "0s", "[]"}, flag.DefValue) {
			usage += " (default " + code(flag.DefValue) + ")"
		}
		rows.WriteString(tableRow(code(strings.ReplaceAll(name, "|", `\|`)), usage))
	})
	if rows.Len() == 0 {
		return ""
	}
	return tableHead("Flag", "Meaning") + rows.String()
}
