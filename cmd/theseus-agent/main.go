// Command theseus-agent is the small program inside database pods. It imports nothing of
// Kubernetes, since every pod pays for its size.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"theseus.dev/theseus/internal/agent"
)

var errUsage = errors.New(`usage:
  theseus-agent install [--with=FILE...]
  theseus-agent redis serve --hostname=NAME [--shard=NAME] [--ephemeral]
  theseus-agent redis try [--hostname=NAME] [--shard=NAME] [--ephemeral]
  theseus-agent redis shell [ARGS...]
  theseus-agent cassandra serve --hostname=NAME --cluster=NAME --datacenter=NAME --rack=NAME
  theseus-agent cassandra try
  theseus-agent cassandra shell [ARGS...]
  theseus-agent foundationdb serve --hostname=NAME --member=NAME --class=NAME [--zone=NAME]
  theseus-agent foundationdb try
  theseus-agent foundationdb shell [ARGS...]`)

func main() {
	// The agent's memory comes out of the server's limit.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(25)

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "theseus-agent:", err)
	}
	os.Exit(agent.ExitStatus(err))
}

func run(ctx context.Context, args []string) error {
	switch {
	case len(args) >= 1 && args[0] == "install":
		return install(args[1:])
	case len(args) >= 2 && args[0] == "redis":
		return runRedis(ctx, args[1], args[2:])
	case len(args) >= 2 && args[0] == "cassandra":
		return runCassandra(ctx, args[1], args[2:])
	case len(args) >= 2 && args[0] == "foundationdb":
		return runFoundationDB(ctx, args[1], args[2:])
	}
	return errUsage
}

func withPod(shell func(agent.Pod, []string) error, args []string) error {
	pod, err := agent.ReadPod(agent.SecretDir)
	if err != nil {
		return err
	}
	return shell(pod, args)
}

// reported also shows a failure in the pod's status, where the operator reads it.
func reported(err error) error {
	if err != nil {
		_ = agent.LastWords(err.Error())
	}
	return err
}
