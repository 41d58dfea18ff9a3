package cli

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/remotecommand"
	utilexec "k8s.io/client-go/util/exec"
	"k8s.io/streaming/pkg/httpstream"
)

// exec runs a command in the server's container of a pod, and passes its exit status on.
func (c *connection) exec(cmd *cobra.Command, t target, pod string, command []string) error {
	_, typed := terminal(cmd.InOrStdin())
	_, watched := terminal(cmd.OutOrStdout())
	// A remote terminal would put carriage returns and colours into a pipe.
	tty := typed && watched
	options := &corev1.PodExecOptions{Container: t.engine.Name(), Command: command, Stdin: true, Stdout: true, Stderr: !tty, TTY: tty}
	executor, err := c.executor(c.core.RESTClient().Post().Namespace(t.cluster.GetNamespace()).Resource("pods").Name(pod).
		SubResource("exec").VersionedParams(options, scheme.ParameterCodec).Timeout(0).URL())
	if err != nil {
		return err
	}
	err = stream(cmd, executor, tty)
	if exit, ok := errors.AsType[utilexec.CodeExitError](err); ok {
		return exitError(exit.Code)
	}
	return err
}

// executor speaks WebSocket, and SPDY to a server or proxy that cannot, as kubectl does.
func (c *connection) executor(address *url.URL) (remotecommand.Executor, error) {
	websocket, err := remotecommand.NewWebSocketExecutor(c.streams, http.MethodGet, address.String())
	if err != nil {
		return nil, err
	}
	spdy, err := remotecommand.NewSPDYExecutor(c.streams, http.MethodPost, address)
	if err != nil {
		return nil, err
	}
	return remotecommand.NewFallbackExecutor(websocket, spdy, func(err error) bool {
		return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
	})
}

func stream(cmd *cobra.Command, executor remotecommand.Executor, tty bool) error {
	ctx, cancel := context.WithCancel(cmd.Context())
	defer cancel()
	streams := remotecommand.StreamOptions{Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Tty: tty}
	if !tty {
		streams.Stderr = cmd.ErrOrStderr()
		return executor.StreamWithContext(ctx, streams)
	}
	keyboard, _ := terminal(cmd.InOrStdin())
	before, err := term.MakeRaw(keyboard)
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(keyboard, before) }()
	display, _ := terminal(cmd.OutOrStdout())
	streams.TerminalSizeQueue = &sizeQueue{fd: display, done: ctx.Done()}
	return executor.StreamWithContext(ctx, streams)
}

// sizeQueue reports the terminal's size as it changes. It polls, since not every system has SIGWINCH.
type sizeQueue struct {
	fd   int
	done <-chan struct{}
	last remotecommand.TerminalSize
}

func (q *sizeQueue) Next() *remotecommand.TerminalSize {
	for {
		width, height, err := term.GetSize(q.fd)
		size := remotecommand.TerminalSize{Width: uint16(width), Height: uint16(height)} //nolint:gosec // the kernel keeps them in 16 bits
		if err == nil && size != q.last {
			q.last = size
			return &size
		}
		select {
		case <-q.done:
			return nil
		case <-time.After(250 * time.Millisecond):
		}
	}
}
