package fdbagent

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"theseus.dev/theseus/internal/agent"
)

// ownLogGroup tells the programs that Theseus runs from the database's clients.
const ownLogGroup = "theseus-agent"

// cli runs fdbcli on the member's cluster file.
type cli struct {
	program, clusterFile string
	tls                  bool
	// env is the server's too.
	env []string
}

func newCLI(pod agent.Pod, image Image, tls bool) cli {
	c := cli{program: image.CLI, clusterFile: volume{pod.DataDir}.clusterFile(), tls: tls}
	if tls {
		c.env = tlsEnv(pod)
	}
	return c
}

// run returns what the commands print. A command that times out may still have been committed.
func (c cli) run(ctx context.Context, limit time.Duration, commands ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, limit+5*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, c.program, "-C", c.clusterFile, "--timeout", strconv.Itoa(int(limit.Seconds())), "--exec", strings.Join(commands, "; "))
	return c.output(cmd)
}

func (c cli) output(cmd *exec.Cmd) (string, error) {
	cmd.Env = append(append(cmd.Environ(), c.env...), "FDB_NETWORK_OPTION_TRACE_LOG_GROUP="+ownLogGroup)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	return stdout.String(), failure(err, stdout.String(), stderr.String())
}

// failure does not go by the exit status alone, which is 0 after some errors.
func failure(exit error, stdout, stderr string) error {
	if _, complaint, found := strings.Cut(stderr, "ERROR: "); found {
		first, _, _ := strings.Cut(complaint, "\n")
		return errors.New(first)
	}
	if exit == nil {
		return nil
	}
	lines := strings.Split(cmp.Or(strings.TrimSpace(stderr), strings.TrimSpace(stdout)), "\n")
	return fmt.Errorf("%w: %.300s", exit, lines[len(lines)-1])
}

// readTime is for a few keys of a database that is available.
const readTime = 8 * time.Second

// management is where the special keys are.
const management = `\xff\xff/management/`

var printedKey = regexp.MustCompile("(?m)^`(.*)' is `(.*)'$")

// parseKeys reads what get and getrange print.
func parseKeys(printed string) map[string]string {
	keys := map[string]string{}
	for _, found := range printedKey.FindAllStringSubmatch(printed, -1) {
		keys[found[1]] = found[2]
	}
	return keys
}

func getRange(module string) string {
	return fmt.Sprintf("getrange %s%s/ %[1]s%[2]s0 100000", management, module)
}
