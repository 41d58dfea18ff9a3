// Command push builds the operator's image from the working directory and pushes it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/google/go-containerregistry/pkg/name"

	"theseus.dev/theseus/hack/image"
	"theseus.dev/theseus/test/tools"
)

func main() {
	version := flag.String("version", "dev", "the version that the programs report")
	flag.Parse()
	if err := push(context.Background(), *version, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func push(ctx context.Context, version string, args []string) error {
	if len(args) != 1 {
		return errors.New("usage: push [-version VERSION] registry/name:tag")
	}
	// Strict, so that a short name is not pushed to a public registry by accident.
	tag, err := name.NewTag(args[0], name.StrictValidation)
	if err != nil {
		return fmt.Errorf("%q is not of the form registry/name:tag: %w", args[0], err)
	}
	if err := tools.Install(ctx, os.Stderr, "jolokia"); err != nil {
		return err
	}
	jolokia, err := tools.FindJolokia()
	if err != nil {
		return err
	}
	digest, err := image.Operator{Source: ".", Version: version, Jolokia: jolokia}.Push(ctx, tag)
	if err != nil {
		return err
	}
	fmt.Printf("%s@%s\n", tag, digest)
	return nil
}
