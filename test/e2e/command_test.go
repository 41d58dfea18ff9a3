//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

type result struct {
	stdout, stderr string
	status         int
}

func (c *cluster) run(stdin, program string, args ...string) result {
	c.t.Helper()
	// The margin lets a command's own time-out speak first.
	ctx, cancel := context.WithTimeout(c.ctx(), c.patience()+time.Minute)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := c.Command(ctx, program, args...)
	if program == "theseus" && c.cli != "" {
		cmd = c.Command(ctx, c.cli, args...)
		cmd.Dir = filepath.Dir(c.cli)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		c.must(err)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// output returns what a command prints, which must succeed.
func (c *cluster) output(stdin, program string, args ...string) string {
	c.t.Helper()
	r := c.run(stdin, program, args...)
	if r.status != 0 {
		c.t.Fatalf("%s %s: exit status %d\n%s%s", program, strings.Join(args, " "), r.status, r.stdout, r.stderr)
	}
	return strings.TrimSpace(r.stdout)
}

func (c *cluster) theseus(args ...string) string {
	c.t.Helper()
	return c.output("", "theseus", args...)
}

func (c *cluster) kubectl(args ...string) string {
	c.t.Helper()
	return c.output("", "kubectl", args...)
}

func (c *cluster) decode(text string, into any) {
	c.t.Helper()
	if err := json.Unmarshal([]byte(text), into); err != nil {
		c.t.Fatalf("%v in:\n%s", err, text)
	}
}

// submit stores the spec with no plan and no wait, as a GitOps tool would.
func (c *cluster) submit() {
	c.t.Helper()
	c.output(c.manifest(), "kubectl", "apply", "-f", "-")
}

// follow applies the spec, and returns when the cluster is ready or held.
func (c *cluster) follow() {
	c.t.Helper()
	c.output(c.manifest(), "theseus", "apply", "-f", "-", "--yes", "--timeout", c.patience().String())
}

func (c *cluster) wait() {
	c.t.Helper()
	c.theseus("wait", name, "--timeout", c.patience().String())
}
