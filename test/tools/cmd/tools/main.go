// Command tools installs and runs the pinned programs for the make targets.
//
//	tools install [NAME...]     everything, if no name is given
//	tools run PROGRAM [ARG...]  installs it first if need be
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"

	"theseus.dev/theseus/test/tools"
)

func main() {
	if err := dispatch(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func dispatch(ctx context.Context, args []string) error {
	switch {
	case len(args) == 1 && args[0] == "install":
		return tools.Install(ctx, os.Stderr, tools.All()...)
	case len(args) > 1 && args[0] == "install":
		return tools.Install(ctx, os.Stderr, args[1:]...)
	case len(args) > 1 && args[0] == "run":
		return run(ctx, args[1:])
	default:
		return errors.New("usage: tools install [NAME...] | tools run PROGRAM [ARG...]")
	}
}

func run(ctx context.Context, argv []string) error {
	if err := tools.Install(ctx, os.Stderr, argv[0]); err != nil {
		return err
	}
	path, err := tools.Find(argv[0])
	if err != nil {
		return err
	}
	return syscall.Exec(path, argv, os.Environ())
}
