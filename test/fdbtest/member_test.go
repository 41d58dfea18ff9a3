//go:build e2e

package fdbtest

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/test/agenttest"
)

var must = agenttest.Must

func TestFoundationDBMember(t *testing.T) {
	m := NewCluster(t).NewMember("db-0", wire.Storage, "a")
	first, client := issue(t, credentials.Certificate{})
	m.Settings["no_such_knob"], m.Settings["max_trace_lines"] = "1", "many"
	m.Give("first", &credentials.TLS{Certificate: first})
	m.Start()
	create(t, m)
	write := func(t *testing.T, as credentials.Certificate) {
		t.Helper()
		agenttest.Eventually(t, func() error {
			_, err := m.CLI("writemode on; set key value", flags(t, as)...)
			return err
		})
	}
	write(t, client)
	before := m.Await(func(s wire.State) bool { return s.Used })

	t.Run("knobs that it ignores are reported", func(t *testing.T) {
		if refused := slices.Sorted(slices.Values(before.RefusedKnobs)); !slices.Equal(refused, []string{"max_trace_lines", "no_such_knob"}) {
			t.Fatalf("the refused knobs are %v:\n%s", refused, m.Output())
		}
	})
	t.Run("a client with no certificate is refused", func(t *testing.T) {
		if printed, err := m.CLI("get key", flags(t, credentials.Certificate{CA: client.CA})...); err == nil || strings.Contains(printed, "`value'") {
			t.Fatalf("it was let in: %s", printed)
		}
		// fdbcli might have given up by itself.
		conn, err := dial(m, credentials.Certificate{CA: client.CA})
		if err == nil {
			defer conn.Close()
			_, err = conn.Read(make([]byte, 1))
		}
		if err == nil || os.IsTimeout(err) {
			t.Fatalf("the server did not hang up: %v", err)
		}
	})
	t.Run("a certificate from a new CA needs no restart", func(t *testing.T) {
		var second credentials.Certificate
		second, client = issue(t, first)
		m.Give("second", &credentials.TLS{Certificate: second})
		agenttest.Eventually(t, func() error {
			receipt, err := Agents.Receipt(t.Context(), m.IP)
			if err == nil && receipt != (credentials.Receipt{Edition: "second"}) {
				err = fmt.Errorf("the receipt is %+v", receipt)
			}
			return err
		})
		conn, err := dial(m, client)
		must(t, err)
		defer conn.Close()
		if leaf, _ := pem.Decode([]byte(second.Chain)); !slices.Equal(conn.ConnectionState().PeerCertificates[0].Raw, leaf.Bytes) {
			t.Fatal("it presents another certificate than the receipt says")
		}
		write(t, client)
		if after := m.Await(func(wire.State) bool { return true }); after.Run != before.Run {
			t.Fatal("the server has restarted")
		}
	})
	t.Run("a kill from fdbcli is followed by a start at once", func(t *testing.T) {
		// A bare kill learns the addresses, and the sleep lets the request leave.
		_, err := m.CLI("kill; kill all; sleep 2", flags(t, client)...)
		must(t, err)
		killed := time.Now()
		m.Await(func(s wire.State) bool { return s.Run != "" && s.Run != before.Run })
		if took := time.Since(killed); took > 5*time.Second {
			t.Fatalf("it took %s", took)
		}
		write(t, client)
	})
}

func create(t *testing.T, m *Member) {
	t.Helper()
	connection := wire.Connection{Description: "test", ID: "first", Coordinators: []string{wire.Address(m.Hostname, true)}}
	must(t, Agents.Join(t.Context(), m.IP, wire.Join{For: m.Hostname, Connection: connection}))
	configuration := wire.Configuration{Redundancy: "single", Engine: "ssd-2", Logs: 1, CommitProxies: 1, GRVProxies: 1, Resolvers: 1}
	must(t, Agents.Order(t.Context(), m.IP, wire.Order{For: m.Hostname, Kind: wire.Create, Configuration: configuration}))
	m.Eventually(func() error {
		db, err := Agents.Database(t.Context(), m.IP)
		if err == nil && !db.Available {
			err = fmt.Errorf("the database is %+v", db)
		}
		return err
	})
}

const serverName = "member.test"

// issue makes a CA, and a certificate for the member and for a client. Both still trust the earlier CA.
func issue(t *testing.T, earlier credentials.Certificate) (member, client credentials.Certificate) {
	t.Helper()
	authority, err := credentials.Authority{}.Renewed(time.Now())
	must(t, err)
	member, err = authority.Issue(nil, []string{serverName}, time.Now())
	must(t, err)
	client, err = authority.Issue(nil, []string{"client.test"}, time.Now())
	must(t, err)
	member.CA, client.CA = earlier.CA+member.CA, earlier.CA+client.CA
	return member, client
}

// flags give fdbcli as much of a certificate as there is.
func flags(t *testing.T, c credentials.Certificate) (arguments []string) {
	t.Helper()
	for flag, content := range map[string]string{"--tls-ca-file": c.CA, "--tls-certificate-file": c.Chain, "--tls-key-file": c.Key} {
		if path := filepath.Join(t.TempDir(), "pem"); content != "" {
			must(t, os.WriteFile(path, []byte(content), 0o600))
			arguments = append(arguments, flag, path)
		}
	}
	return arguments
}

func dial(m *Member, as credentials.Certificate) (*tls.Conn, error) {
	config := credentials.ClientConfig(as.CA, serverName)
	if pair, err := tls.X509KeyPair([]byte(as.Chain), []byte(as.Key)); err == nil {
		config.Certificates = []tls.Certificate{pair}
	}
	const limit = 20 * time.Second
	conn, err := tls.DialWithDialer(&net.Dialer{Timeout: limit}, "tcp", net.JoinHostPort(m.IP, strconv.Itoa(wire.Port)), config)
	if err != nil {
		return nil, err
	}
	return conn, conn.SetDeadline(time.Now().Add(limit))
}
