package agenttest

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// Container runs one member's agent, any number of times, and kills it when the test ends.
type Container struct {
	// LogFile is for the agent to write to.
	LogFile *os.File

	tb           testing.TB
	name, folder string
	stop         context.CancelFunc
	ended        chan struct{}
	err          error
}

// NewContainer knows its server by a folder among its arguments. A failed test shows the end of the
// log, without the lines that have any of the noise.
func NewContainer(tb testing.TB, name, folder string, noise ...string) *Container {
	tb.Helper()
	log, err := os.Create(filepath.Join(TempDir(tb), "log"))
	Must(tb, err)
	c := &Container{LogFile: log, tb: tb, name: name, folder: folder}
	tb.Cleanup(func() {
		if tb.Failed() {
			c.showLog(noise)
		}
		c.Kill()
		_ = log.Close()
	})
	return c
}

// Launch runs the agent in the background, and returns once it answers or has ended.
func (c *Container) Launch(serve func(context.Context) error, ask func() error) {
	c.tb.Helper()
	ctx, stop := context.WithCancel(context.Background())
	c.stop, c.ended = stop, make(chan struct{})
	go func() {
		c.err = serve(ctx)
		close(c.ended)
	}()
	Eventually(c.tb, func() error {
		if err := ask(); c.Running() {
			return err
		}
		return nil
	})
}

// Running tells whether the agent has been started and has not ended.
func (c *Container) Running() bool {
	select {
	case <-c.ended:
		return false
	default:
		return c.ended != nil
	}
}

// Eventually does not wait for an agent that has ended.
func (c *Container) Eventually(check func() error) {
	c.tb.Helper()
	Eventually(c.tb, func() error {
		c.tb.Helper()
		if !c.Running() {
			c.tb.Fatalf("the agent of %s has ended: %v", c.name, c.err)
		}
		return check()
	})
}

// AwaitExit returns how the agent ended by itself.
func (c *Container) AwaitExit() error {
	c.tb.Helper()
	Eventually(c.tb, func() error {
		if c.Running() {
			return fmt.Errorf("%s is still running", c.name)
		}
		return nil
	})
	return c.err
}

// Stop does what SIGTERM does to the agent, and returns how it ended.
func (c *Container) Stop() error {
	if c.ended != nil {
		c.stop()
		<-c.ended
	}
	return c.err
}

// Kill ends the server as a crash would, and the agent with it.
func (c *Container) Kill() {
	c.Signal(syscall.SIGKILL)
	_ = c.Stop()
}

// Signal signals the server, which is a child of this process.
func (c *Container) Signal(signal syscall.Signal) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		arguments, _ := os.ReadFile(process + "/cmdline")
		status, _ := os.ReadFile(process + "/status")
		if bytes.Contains(arguments, []byte(c.folder+"/")) && bytes.Contains(status, fmt.Appendf(nil, "PPid:\t%d\n", os.Getpid())) {
			pid, _ := strconv.Atoi(filepath.Base(process))
			_ = syscall.Kill(pid, signal)
		}
	}
}

// Output is all that the agent and its servers have printed.
func (c *Container) Output() string {
	output, _ := os.ReadFile(c.LogFile.Name())
	return string(output)
}

func (c *Container) showLog(noise []string) {
	lines := slices.DeleteFunc(strings.Split(c.Output(), "\n"), func(line string) bool {
		return slices.ContainsFunc(noise, func(word string) bool { return strings.Contains(line, word) })
	})
	for i, line := range lines {
		lines[i] = line[:min(len(line), 300)]
	}
	c.tb.Logf("the end of the log of %s:\n%s", c.name, strings.Join(lines[max(0, len(lines)-30):], "\n"))
}
