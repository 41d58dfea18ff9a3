// Command demo creates a Valkey cluster in the lab, grows and updates it under load, and counts
// the writes that were lost. Run it with `make demo`.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"theseus.dev/theseus/test/scene"
	"theseus.dev/theseus/test/writes"
)

const (
	cluster   = "cache"
	firstKeys = 50_000
	valueSize = 100
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	dir, err := os.MkdirTemp("", "theseus-demo")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := writeManifests(dir); err != nil {
		return err
	}
	s, err := scene.Open(ctx, "demo")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close(ctx)) }()

	err = show(ctx, terminal{s, dir})
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return err
}

func show(ctx context.Context, t terminal) error {
	say("1. Create a cluster: three shards with a replica each, over three zones.")
	if err := t.run(ctx, "cat "+firstFile, "theseus apply -f "+firstFile+" --yes"); err != nil {
		return err
	}

	say(fmt.Sprintf("2. Store %d keys, and start a client that keeps writing and remembers what was acknowledged.", firstKeys))
	store, err := t.Redis(ctx, cluster)
	if err != nil {
		return err
	}
	defer store.Close()
	checker := writes.New(store)
	if err := checker.Fill(ctx, firstKeys, valueSize); err != nil {
		return err
	}
	checker.Start(ctx, writes.Load{})
	defer checker.Stop()
	if err := t.run(ctx, "theseus status "+cluster); err != nil {
		return err
	}

	say("3. Ask what a fourth shard would take. This changes nothing.")
	if err := t.run(ctx, "theseus plan -f "+grownFile); err != nil {
		return err
	}

	say("4. Grow to four shards and update to Valkey 9.1.0, while the client writes.")
	if err := t.run(ctx, "theseus apply -f "+updatedFile+" --yes", "theseus status "+cluster); err != nil {
		return err
	}

	say("5. Read back every write that was acknowledged.")
	checker.Stop()
	return count(ctx, checker)
}

func count(ctx context.Context, checker *writes.Checker) error {
	report, err := checker.Verify(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("\n%s\n", report)
	if report.Missing > 0 {
		return errors.New("acknowledged writes are missing")
	}
	return nil
}
