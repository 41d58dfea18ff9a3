//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"time"
)

const (
	// patience only ends a test that hangs. No test asserts a speed.
	patience  = 3 * time.Minute
	pollEvery = 200 * time.Millisecond
	// timeToTidy is kept for cleanups. The time-out of go test runs none, and could leave machines off.
	timeToTidy = 45 * time.Second
)

// patience is shorter near the time-out of go test.
func (c *cluster) patience() time.Duration {
	usual := patience * time.Duration(c.slowness)
	if deadline, ok := c.t.Deadline(); ok {
		return max(time.Second, min(usual, time.Until(deadline)-timeToTidy).Round(time.Second))
	}
	return usual
}

// ctx outlives the test's own, since the last checks run in its cleanup.
func (c *cluster) ctx() context.Context { return context.WithoutCancel(c.t.Context()) }

func (c *cluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *cluster) wantEqual(what string, got, want any) {
	c.t.Helper()
	if !reflect.DeepEqual(got, want) {
		c.t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func (c *cluster) wantText(what, text, part string) {
	c.t.Helper()
	if !strings.Contains(text, part) {
		c.t.Fatalf("%s does not say %q:\n%s", what, part, text)
	}
}

func (c *cluster) await(what string, holds func() bool) {
	c.t.Helper()
	limit := c.patience()
	for deadline := time.Now().Add(limit); !holds(); time.Sleep(pollEvery) {
		if time.Now().After(deadline) {
			c.t.Fatalf("waited %s for %s", limit, what)
		}
	}
}

// diagnose prints what is needed to understand a failure once the namespace is gone.
func (c *cluster) diagnose() {
	const logLines = 40
	for _, argv := range [][]string{
		{"theseus", "status", name},
		{"kubectl", "get", "pods,pvc", "-o", "wide"},
		{"kubectl", "events", "--for", c.engine.Kind() + "/" + name},
		{"kubectl", "events", "--types", "Warning"},
		{"kubectl", "logs", "-l", "theseus.dev/cluster", "--prefix", "--tail", "10"},
	} {
		r := c.run("", argv[0], argv[1:]...)
		c.t.Logf("$ %s\n%s", strings.Join(argv, " "), r.stdout+r.stderr)
	}
	var text strings.Builder
	lines := c.operatorLog()
	for _, line := range lines[max(0, len(lines)-logLines):] {
		fmt.Fprintln(&text, line.text)
	}
	c.t.Logf("the operator's last lines on this namespace:\n%s", &text)
}
