package main

import (
	"context"
	"errors"
	"flag"
	"io"
	"os"
	"slices"

	"theseus.dev/theseus/internal/agent"
	cassandraagent "theseus.dev/theseus/internal/engine/cassandra/agent"
)

func runCassandra(ctx context.Context, verb string, args []string) error {
	switch verb {
	case "serve":
		return reported(serveCassandra(ctx, args))
	case "try":
		return reported(tryCassandra())
	case "shell":
		return withPod(cassandraagent.Shell, args)
	}
	return errUsage
}

func serveCassandra(ctx context.Context, args []string) error {
	var id cassandraagent.Identity
	flags := flag.NewFlagSet("cassandra", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&id.Hostname, "hostname", "", "the pod's DNS name")
	flags.StringVar(&id.Cluster, "cluster", "", "the cluster's name")
	flags.StringVar(&id.Datacenter, "datacenter", "", "the member's datacenter")
	flags.StringVar(&id.Rack, "rack", "", "the member's rack")
	err := flags.Parse(args)
	if err != nil || flags.NArg() > 0 || slices.Contains([]string{id.Hostname, id.Cluster, id.Datacenter, id.Rack}, "") {
		return errors.Join(err, errUsage)
	}
	pod, err := agent.ReadPod(agent.SecretDir)
	if err != nil {
		return err
	}
	image, err := cassandraagent.FindImage(os.Getenv)
	if err != nil {
		return err
	}
	return cassandraagent.New(pod, id, image).Serve(ctx)
}

func tryCassandra() error {
	image, err := cassandraagent.FindImage(os.Getenv)
	if err != nil {
		return err
	}
	return agent.LastWords(image.Release)
}
