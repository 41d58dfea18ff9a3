package cassandratest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

// AgentAddress is host:port.
func (n *Node) AgentAddress() string { return net.JoinHostPort(n.IP, strconv.Itoa(agent.Port)) }

// State asks the agent.
func (n *Node) State() (wire.State, error) {
	return agent.Get[wire.State](n.tb.Context(), n.AgentAddress(), wire.StatePath, agent.Token(ControlPassword))
}

// Layout asks the agent until it answers.
func (n *Node) Layout() (layout wire.Layout) {
	n.tb.Helper()
	n.Eventually(func() (err error) {
		layout, err = agent.Get[wire.Layout](n.tb.Context(), n.AgentAddress(), wire.LayoutPath, agent.Token(ControlPassword))
		return err
	})
	return layout
}

// Post gives the agent an order as it is.
func Post[T any](n *Node, path string, order T) error {
	return agent.Post(n.tb.Context(), n.AgentAddress(), path, agent.Token(ControlPassword), order)
}

// Join gives the order, addressed to this node.
func (n *Node) Join(join wire.Join) *Node {
	n.tb.Helper()
	join.For = n.Hostname
	must(n.tb, Post(n, wire.JoinPath, join))
	return n
}

// Begin gives a task, addressed to this node, and returns its new ID.
func (n *Node) Begin(task wire.Task) string {
	n.tb.Helper()
	task.For, task.ID = n.Hostname, rand.Text()
	must(n.tb, Post(n, wire.TaskPath, task))
	return task.ID
}

// Try runs a task, and returns its failure.
func (n *Node) Try(task wire.Task) error {
	n.tb.Helper()
	id, begun := n.Begin(task), time.Now()
	ended := func(r wire.Result) bool { return r.ID == id && r.Ended != 0 }
	results := n.Await(func(s wire.State) bool { return slices.ContainsFunc(s.Results, ended) }).Results
	n.tb.Logf("%s took %.0f s", task.Kind, time.Since(begun).Seconds())
	if failure := results[slices.IndexFunc(results, ended)].Error; failure != "" {
		return errors.New(failure)
	}
	return nil
}

// Run runs a task that must succeed.
func (n *Node) Run(task wire.Task) {
	n.tb.Helper()
	if err := n.Try(task); err != nil {
		n.tb.Fatalf("%s on %s: %v", task.Kind, n.Hostname, err)
	}
}

// Await returns the first state that is as wanted.
func (n *Node) Await(wanted func(wire.State) bool) (state wire.State) {
	n.tb.Helper()
	n.Eventually(func() (err error) {
		if state, err = n.State(); err == nil && !wanted(state) {
			err = fmt.Errorf("%s has the state %+v", n.Hostname, state)
		}
		return err
	})
	return state
}

// AwaitMode returns the first state in the mode.
func (n *Node) AwaitMode(mode wire.Mode) wire.State {
	n.tb.Helper()
	return n.Await(func(s wire.State) bool { return s.Mode == mode })
}

// AwaitReady waits as a kubelet would.
func (n *Node) AwaitReady() *Node {
	n.tb.Helper()
	n.Eventually(func() error {
		_, err := n.Fetch(agent.Port, agent.ReadyPath)
		return err
	})
	n.tb.Logf("%s is ready, %.0f s after its start", n.Hostname, time.Since(n.started).Seconds())
	return n
}

// AwaitReceipt waits until the agent has applied the edition.
func (n *Node) AwaitReceipt(edition string) {
	n.tb.Helper()
	n.Eventually(func() error {
		receipt, err := agent.GetReceipt(n.tb.Context(), n.AgentAddress(), agent.Token(ControlPassword))
		if err == nil && receipt.Edition != edition {
			err = fmt.Errorf("%s has the edition %s", n.Hostname, receipt.Edition)
		}
		return err
	})
}

// Fetch reads a page of the agent with no login.
func (n *Node) Fetch(port int, path string) (string, error) {
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Get("http://" + net.JoinHostPort(n.IP, strconv.Itoa(port)) + path)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, body)
	}
	return string(body), err
}
