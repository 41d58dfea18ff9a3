package cassandratest

import (
	"fmt"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

// Connect logs in through this node alone, and checks its certificate if it has one.
func (n *Node) Connect(user, password string) (*gocql.Session, error) {
	set, err := n.Credentials()
	if err != nil {
		return nil, err
	}
	c := gocql.NewCluster(n.IP)
	c.ProtoVersion, c.NumConns, c.Timeout, c.ConnectTimeout, c.MaxWaitSchemaAgreement = 4, 1, time.Minute, time.Minute, 10*time.Second
	c.HostFilter, c.Logger = gocql.WhiteListHostFilter(n.IP), gocql.NewLogger(gocql.LogLevelNone)
	c.Authenticator = gocql.PasswordAuthenticator{Username: user, Password: password}
	if config := credentials.ClientConfig(set.Trusted(), n.Hostname); config != nil {
		c.SslOpts = &gocql.SslOptions{Config: config, EnableHostVerification: true}
	}
	return c.CreateSession()
}

// Login tells whether the node lets the user in.
func (n *Node) Login(user, password string) error {
	session, err := n.Connect(user, password)
	if err == nil {
		session.Close()
	}
	return err
}

// CQL runs statements as an application, at QUORUM. Each may be run more than once.
func (n *Node) CQL(statements ...string) {
	n.tb.Helper()
	n.asClient(func(session *gocql.Session) error {
		for _, statement := range statements {
			if err := session.Query(statement).Exec(); err != nil {
				return fmt.Errorf("%s: %w", statement, err)
			}
		}
		return nil
	})
}

// Fill makes a keyspace with a table of so many rows.
func (n *Node) Fill(keyspace, replication string, rows int) {
	n.tb.Helper()
	statements := []string{
		"CREATE KEYSPACE IF NOT EXISTS " + keyspace + " WITH replication = " + replication,
		"CREATE TABLE IF NOT EXISTS " + keyspace + ".rows (id int PRIMARY KEY)",
	}
	for id := range rows {
		statements = append(statements, fmt.Sprintf("INSERT INTO %s.rows (id) VALUES (%d)", keyspace, id))
	}
	n.CQL(statements...)
}

// Count counts what Fill wrote, as the nearest replicas have it.
func (n *Node) Count(keyspace string) (rows int) {
	n.tb.Helper()
	n.asClient(func(session *gocql.Session) error {
		return session.Query("SELECT count(*) FROM " + keyspace + ".rows").Consistency(gocql.LocalOne).Scan(&rows)
	})
	return rows
}

func (n *Node) asClient(use func(*gocql.Session) error) {
	n.tb.Helper()
	password, err := n.ClientPassword()
	must(n.tb, err)
	n.Eventually(func() error {
		session, err := n.Connect(wire.ClientUser, password)
		if err != nil {
			return err
		}
		defer session.Close()
		return use(session)
	})
}
