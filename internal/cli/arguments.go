package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
)

func arguments(count int, what, example string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != count {
			return fmt.Errorf("name %s, as in `%s %s`", what, cmd.CommandPath(), example)
		}
		return nil
	}
}

var oneName = arguments(1, "one cluster", "cache")

func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("unexpected argument %q: put -f before each file, as in `%s -f %[1]s`", args[0], cmd.CommandPath())
	}
	return nil
}

func addFilesFlag(cmd *cobra.Command, files *[]string) {
	cmd.Flags().StringArrayVarP(files, "filename", "f", nil, "a file, a directory, or - for standard input; may be repeated")
	_ = cmd.MarkFlagFilename("filename", "yaml", "yml", "json")
}

func addTimeoutFlag(cmd *cobra.Command, timeout *time.Duration) {
	cmd.Flags().DurationVar(timeout, "timeout", 0, "give up waiting after this long, such as 30m; the operator goes on")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if *timeout < 0 {
			return errors.New("--timeout must not be negative")
		}
		return nil
	}
}
