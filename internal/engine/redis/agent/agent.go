// Package redisagent runs a Redis or Valkey server inside its pod.
package redisagent

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/redis/wire"
)

// Agent looks after one server.
type Agent struct {
	agent.Pod
	// Hostname is the pod's DNS name.
	Hostname string
	Shard    string
	// Ephemeral is true for a member without a volume.
	Ephemeral bool
	// Command starts the server once the path of its configuration is added.
	Command []string
	// Bind is the one address to use. Empty means all, as in a pod.
	Bind            string
	Port, AgentPort int
	Log             io.Writer

	// secure is true if the server was started with TLS.
	secure bool
}

// New returns the agent of a pod, for the server of the image that it runs in.
func New(pod agent.Pod) (*Agent, error) {
	server, err := findProgram("server")
	if err != nil {
		return nil, err
	}
	command := []string{server}
	// The official entry point loads the image's modules, if it is given the server's bare name.
	if entry, err := exec.LookPath("docker-entrypoint.sh"); err == nil {
		command = []string{entry, server}
	}
	return &Agent{Pod: pod, Command: command, Port: wire.Port, AgentPort: agent.Port, Log: os.Stdout}, nil
}

// findProgram prefers Valkey's name, since its image has Redis's names as links.
func findProgram(kind string) (string, error) {
	for _, name := range []string{"valkey-" + kind, "redis-" + kind} {
		if _, err := exec.LookPath(name); err == nil {
			return name, nil
		}
	}
	return "", errors.New("the image has neither valkey-" + kind + " nor redis-" + kind + " on its PATH")
}

// Serve runs the server until it exits, and stops it when ctx is done. It starts no failover:
// the operator has done that, and a second one would only delay the first.
func (a *Agent) Serve(ctx context.Context) error {
	if err := a.checkSafeToStart(); err != nil {
		return err
	}
	server, err := a.prepare()
	if err != nil {
		return err
	}
	catalog := &lazyCatalog{agent: a}
	keeper := &agent.Keeper{Pod: a.Pod, Apply: (&applier{Agent: a}).apply, Log: a.Log}
	stop, err := agent.API{
		ControlPassword: a.ControlPassword,
		Ready: func(ctx context.Context) error {
			_, err := keeper.Receipt(ctx)
			return cmp.Or(a.ready(ctx), err)
		},
		Reads: map[string]http.Handler{wire.CatalogPath: agent.JSON(catalog.get), agent.ReceiptPath: agent.JSON(keeper.Receipt)},
	}.Listen(net.JoinHostPort(a.Bind, strconv.Itoa(a.AgentPort)))
	if err != nil {
		return err
	}
	defer stop()
	stopForwarding, err := a.KeepUsualPort(a.Bind, a.Port)
	if err != nil {
		return err
	}
	defer stopForwarding()
	var keeping sync.WaitGroup
	defer keeping.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	keeping.Go(func() { keeper.Run(ctx) })
	return server.Run(ctx)
}

// prepare writes the configuration and returns the server that will read it.
func (a *Agent) prepare() (agent.Server, error) {
	set, err := a.Credentials()
	if a.secure = set.TLS != nil; a.secure && err == nil {
		err = a.writeCertificate(set.TLS.Certificate)
	}
	if err != nil {
		return agent.Server{}, err
	}
	clientPassword, _ := a.ClientPassword() // The server knows it only if a setting holds it.
	config, err := a.config(set)
	if err != nil {
		return agent.Server{}, err
	}
	path := filepath.Join(a.RunDir, "redis.conf")
	return agent.Server{
		Command: a.commandFor(path),
		Dir:     a.DataDir,
		Log:     a.Log,
		// A server quotes the line of its configuration that it rejects.
		Secrets: []string{a.ControlPassword, clientPassword, escape(a.ControlPassword), escape(clientPassword)},
	}, os.WriteFile(path, []byte(config), 0o600)
}

func (a *Agent) commandFor(configPath string) []string {
	return append(append([]string(nil), a.Command...), configPath)
}

// login avoids TLS, or a certificate that had expired could not be replaced.
func (a *Agent) login() wire.Login {
	if a.secure {
		return wire.Login{Network: "unix", Address: filepath.Join(a.RunDir, socketFile), User: wire.ControlUser, Password: a.ControlPassword}
	}
	address := net.JoinHostPort(cmp.Or(a.Bind, "127.0.0.1"), a.serverPort())
	return wire.Login{Address: address, User: wire.ControlUser, Password: a.ControlPassword}
}

func (a *Agent) serverPort() string { return strconv.Itoa(cmp.Or(a.AnnouncedPort, a.Port)) }
