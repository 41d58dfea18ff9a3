package cli

import (
	"runtime/debug"

	"github.com/spf13/cobra"

	"theseus.dev/theseus/internal/version"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version of this program",
		Args:  cobra.NoArgs,
		Run:   func(cmd *cobra.Command, _ []string) { show(cmd.OutOrStdout(), "theseus "+release()) },
	}
}

// release falls back on what `go install` records, since that stamps nothing.
func release() string {
	info, ok := debug.ReadBuildInfo()
	if version.Version != "dev" || !ok || info.Main.Version == "" || info.Main.Version == "(devel)" {
		return version.Version
	}
	return info.Main.Version
}
