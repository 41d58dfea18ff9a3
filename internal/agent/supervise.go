package agent

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// Server is a program to run as the agent's child.
type Server struct {
	Command []string
	Dir     string
	// Env is added to the agent's own environment.
	Env []string
	// Log receives all that it prints, a line at a time, with Secrets hidden.
	Log     io.Writer
	Secrets []string
	// KillAfter is how long it may take to stop. Without it, killing is left to the kubelet.
	KillAfter time.Duration
}

// Run runs the server until it exits, and asks it to once ctx is done.
// Any status but 0 gives an *ExitError with that status and the server's last lines.
func (s Server) Run(ctx context.Context) error {
	out := newOutput(s.Log, s.Secrets)
	cmd := exec.Command(s.Command[0], s.Command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.Dir, out, out
	cmd.Env = append(cmd.Environ(), s.Env...)
	cmd.SysProcAttr = diesWithParent()
	// A fork that outlives a crashed server holds the output open.
	cmd.WaitDelay = time.Second
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	defer close(exited)
	defer context.AfterFunc(ctx, func() { s.insist(cmd.Process, exited) })()

	err := cmd.Wait()
	if cmd.ProcessState == nil {
		return err
	}
	out.flush()
	return exitError(cmd.ProcessState, out.last)
}

// insist repeats the signal because a server may decline it, as Redis does while it writes its
// first AOF.
func (s Server) insist(process *os.Process, exited <-chan struct{}) {
	if s.KillAfter > 0 {
		defer time.AfterFunc(s.KillAfter, func() { _ = process.Kill() }).Stop()
	}
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for {
		_ = process.Signal(syscall.SIGTERM)
		select {
		case <-exited:
			return
		case <-tick.C:
		}
	}
}

func exitError(state *os.ProcessState, lastLines []string) error {
	if state.Success() {
		return nil
	}
	status := state.ExitCode()
	if wait, ok := state.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		status = 128 + int(wait.Signal())
	}
	return &ExitError{status, fmt.Sprintf("the server ended with %s: %s", state, strings.Join(lastLines, "\n"))}
}

// Pause reports whether ctx outlasted the wait.
func Pause(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(wait):
		return true
	}
}
