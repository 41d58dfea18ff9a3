// Package cli is the theseus command. It reaches nothing but the API server and a bucket that it is given, and names no engine.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"theseus.dev/theseus/internal/engine"
)

// app is what the commands share.
type app struct {
	engines []engine.Kind
	flags   *genericclioptions.ConfigFlags
	// program is how the user calls us, for examples and hints.
	program string
}

// exitError ends the program with a status and no message.
type exitError int

func (s exitError) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Main runs the command line and returns the exit status.
func Main(engines []engine.Kind, extra ...*cobra.Command) int {
	program, args := invocation(os.Args)
	root := Command(program, engines)
	root.AddCommand(extra...)
	root.SetArgs(args)
	err := root.ExecuteContext(context.Background())
	if status, ok := errors.AsType[exitError](err); ok || err == nil {
		return int(status)
	}
	for line := range strings.Lines(err.Error()) {
		show(os.Stderr, bad.Render("error:")+" "+strings.TrimSuffix(line, "\n"))
	}
	return 1
}

// Command returns the tree of commands, for a user who calls it as program.
func Command(program string, engines []engine.Kind) *cobra.Command {
	a := &app{engines: engines, flags: genericclioptions.NewConfigFlags(true), program: program}
	return a.rootCommand()
}

// invocation knows the two names under which kubectl runs a plugin.
func invocation(argv []string) (program string, args []string) {
	switch strings.TrimSuffix(filepath.Base(argv[0]), ".exe") {
	case "kubectl-theseus":
		return "kubectl theseus", argv[1:]
	case "kubectl_complete-theseus":
		return "kubectl theseus", append([]string{cobra.ShellCompRequestCmd}, argv[1:]...)
	}
	return "theseus", argv[1:]
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "theseus",
		Short: "Change running clusters one safe batch at a time, with a plan shown first",
		Example: a.examples(
			"plan -f cache.yaml", "see what a change would do",
			"apply -f cache.yaml", "make it, and follow its progress",
			"status cache", "see the members"),
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: a.program},
		Version:       release(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see `%s --help`)", err, cmd.CommandPath())
	})
	for _, cmd := range []*cobra.Command{
		a.planCommand(), a.applyCommand(), a.statusCommand(), a.waitCommand(),
		a.pauseCommand(), a.resumeCommand(), a.restartCommand(), a.replaceCommand(), a.recoverCommand(),
		a.backupCommand(), a.retireCommand(), a.releaseCommand(), a.shellCommand(), a.kubeconfigCommand(), a.reportCommand(),
	} {
		// Not on the root, where the extra commands would accept these flags and ignore them.
		a.addConnectionFlags(cmd)
		root.AddCommand(cmd)
	}
	root.AddCommand(a.importCommand(), versionCommand())
	return root
}

// examples lays out pairs of arguments and what they do.
func (a *app) examples(pairs ...string) string {
	var rows [][]string
	for pair := range slices.Chunk(pairs, 2) {
		rows = append(rows, []string{"  " + a.program + " " + pair[0], "# " + pair[1]})
	}
	return strings.Join(columns(rows), "\n")
}
