package redistest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/test/writes"
)

// Plain is the credentials of a cluster that asks for nothing.
func Plain() credentials.Set {
	return credentials.Set{Edition: "plain", Delivered: true, Client: credentials.Passwords{credentials.NewPassword(ClientPassword)}}
}

// NewCertificate returns one for all nodes, valid at that time, from a CA of its own.
func NewCertificate(tb testing.TB, at time.Time) *credentials.Certificate {
	tb.Helper()
	authority, err := credentials.Authority{}.Renewed(at)
	must(tb, err)
	certificate, err := authority.Issue(nil, []string{"*" + domain}, at)
	must(tb, err)
	return &certificate
}

// Give does what a kubelet does when the Secret has changed.
func (n *Node) Give(set credentials.Set) *Node {
	n.tb.Helper()
	n.mount(agent.CredentialsFile, set.JSON())
	n.trusted = set.Trusted()
	return n
}

func (n *Node) mount(file string, content []byte) {
	n.tb.Helper()
	path := filepath.Join(n.SecretDir, file)
	must(n.tb, os.WriteFile(path+".new", content, 0o600))
	must(n.tb, os.Rename(path+".new", path))
}

// Receipt waits until the agent has applied the edition.
func (n *Node) Receipt(edition string) (receipt credentials.Receipt) {
	n.tb.Helper()
	Eventually(n.tb, func() (err error) {
		receipt, err = agent.GetReceipt(n.tb.Context(), n.AgentAddress(), agent.Token(n.ControlPassword))
		if err == nil && receipt.Edition != edition {
			err = fmt.Errorf("%s has the edition %s", n.Member, receipt.Edition)
		}
		return err
	})
	return receipt
}

// Rotate takes one step towards the wanted credentials, and waits until every server has taken it.
func (c *Cluster) Rotate(wanted credentials.Wanted, now time.Time) {
	c.tb.Helper()
	c.Credentials = c.Credentials.Next(wanted, now, rand.Text())
	for _, n := range c.Nodes {
		n.Give(c.Credentials)
	}
	for _, n := range c.Nodes {
		if refused := n.Receipt(c.Credentials.Edition).Refused; refused != "" {
			c.tb.Fatalf("%s refused %s", n.Member, refused)
		}
	}
	c.Credentials.Delivered, c.Driver = true, newDriver(c.tb, c.Credentials.Trusted())
}

// Login is what an application would be given now.
func (c *Cluster) Login(password string) writes.Login {
	return writes.Login{Password: password, TrustedCAs: c.Credentials.Trusted(), Resolve: func(_ context.Context, host string) (string, error) {
		if ip, ok := c.names.Load(host); ok {
			return fmt.Sprint(ip), nil
		}
		return "", fmt.Errorf("no node is named %s", host)
	}}
}

// seed is the address from which a client starts.
func (n *Node) seed() string {
	if n.trusted == "" {
		return n.Address()
	}
	return net.JoinHostPort(n.Hostname, strconv.Itoa(n.Port))
}
