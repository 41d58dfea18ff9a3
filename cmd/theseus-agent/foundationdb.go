package main

import (
	"context"
	"errors"
	"flag"
	"io"
	"os"
	"slices"

	"theseus.dev/theseus/internal/agent"
	fdbagent "theseus.dev/theseus/internal/engine/fdb/agent"
	"theseus.dev/theseus/internal/engine/fdb/wire"
)

func runFoundationDB(ctx context.Context, verb string, args []string) error {
	switch verb {
	case "serve":
		return reported(serveFoundationDB(ctx, args))
	case "try":
		return reported(tryFoundationDB(ctx))
	case "shell":
		return withPod(fdbagent.Shell, args)
	}
	return errUsage
}

func serveFoundationDB(ctx context.Context, args []string) error {
	id := fdbagent.Identity{Node: os.Getenv(wire.EnvNode)}
	flags := flag.NewFlagSet("foundationdb", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&id.Hostname, "hostname", "", "the pod's DNS name")
	flags.StringVar(&id.Member, "member", "", "the member's name")
	flags.StringVar(&id.Class, "class", "", "the member's process class")
	flags.StringVar(&id.Zone, "zone", "", "the member's zone, if it has one")
	if err := flags.Parse(args); err != nil || flags.NArg() > 0 || slices.Contains([]string{id.Hostname, id.Member, id.Class}, "") {
		return errors.Join(err, errUsage)
	}
	pod, err := agent.ReadPod(agent.SecretDir)
	if err != nil {
		return err
	}
	image, err := fdbagent.FindImage(ctx, "")
	if err != nil {
		return err
	}
	return fdbagent.New(pod, id, image).Serve(ctx)
}

func tryFoundationDB(ctx context.Context) error {
	image, err := fdbagent.FindImage(ctx, "")
	if err != nil {
		return err
	}
	return agent.LastWords(image.Release)
}
