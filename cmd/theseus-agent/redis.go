package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"io"

	"theseus.dev/theseus/internal/agent"
	redisagent "theseus.dev/theseus/internal/engine/redis/agent"
)

func runRedis(ctx context.Context, verb string, args []string) error {
	switch verb {
	case "serve":
		return reported(serveRedis(ctx, args))
	case "try":
		return reported(tryRedis(ctx, args))
	case "shell":
		return withPod(redisagent.Shell, args)
	}
	return errUsage
}

func serveRedis(ctx context.Context, args []string) error {
	a, err := newRedisAgent(args)
	if err != nil {
		return err
	}
	if a.Hostname == "" {
		return errUsage
	}
	return a.Serve(ctx)
}

func tryRedis(ctx context.Context, args []string) error {
	a, err := newRedisAgent(args)
	if err != nil {
		return err
	}
	software, err := a.Try(ctx)
	if err != nil {
		return &agent.ExitError{Status: 1, Message: err.Error()}
	}
	report, err := json.Marshal(software)
	if err != nil {
		return err
	}
	return agent.LastWords(string(report))
}

func newRedisAgent(args []string) (*redisagent.Agent, error) {
	flags := flag.NewFlagSet("redis", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	hostname := flags.String("hostname", "", "the pod's DNS name")
	shard := flags.String("shard", "", "the member's shard")
	ephemeral := flags.Bool("ephemeral", false, "the member has no volume")
	if err := flags.Parse(args); err != nil || flags.NArg() > 0 {
		return nil, errors.Join(err, errUsage)
	}
	pod, err := agent.ReadPod(agent.SecretDir)
	if err != nil {
		return nil, err
	}
	a, err := redisagent.New(pod)
	if err != nil {
		return nil, err
	}
	a.Hostname, a.Shard, a.Ephemeral = *hostname, *shard, *ephemeral
	return a, nil
}
