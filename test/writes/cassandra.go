package writes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"golang.org/x/sync/errgroup"

	"theseus.dev/theseus/internal/credentials"
)

const (
	// Keyspace is the one that a Cassandra store makes for itself.
	Keyspace = "writes"

	keysPerRead    = 100
	parallelWrites = 8
)

// Cassandra is a Store that writes and reads at LOCAL_QUORUM, as an application would.
type Cassandra struct {
	session *gocql.Session
	// unavailable counts the attempts that a coordinator refused for lack of replicas, also those that a retry made good.
	unavailable atomic.Int64
	// stale counts the writes that were acknowledged, and not there when read straight after.
	stale atomic.Int64
}

// CassandraLogin is what an application is given.
type CassandraLogin struct {
	Address, Datacenter, User, Password string
	// TrustedCAs is in PEM. With it the store uses TLS, and every server must have a certificate for ServerName
	// or, without that, for its own address.
	TrustedCAs, ServerName string
	Route                  Route
}

// DialCassandra logs in, and stays with the login's datacenter.
func DialCassandra(login CassandraLogin) (*Cassandra, error) {
	store, c := &Cassandra{}, gocql.NewCluster(login.Address)
	c.Consistency, c.Timeout, c.ConnectTimeout, c.ProtoVersion, c.NumConns = gocql.LocalQuorum, time.Minute, attemptTimeout, 4, 1
	c.Authenticator = gocql.PasswordAuthenticator{Username: login.User, Password: login.Password}
	c.HostFilter, c.ReconnectInterval = gocql.DataCenterHostFilter(login.Datacenter), time.Second
	c.DefaultIdempotence, c.RetryPolicy, c.QueryObserver = true, &gocql.SimpleRetryPolicy{NumRetries: 2}, store
	c.Logger = gocql.NewLogger(gocql.LogLevelNone)
	if login.TrustedCAs != "" {
		c.SslOpts = &gocql.SslOptions{Config: credentials.ClientConfig(login.TrustedCAs, login.ServerName), EnableHostVerification: true}
	}
	if login.Route != nil {
		c.Dialer = login.Route
	}
	var err error
	store.session, err = c.CreateSession()
	return store, err
}

// Close ends the session.
func (c *Cassandra) Close() { c.session.Close() }

// ObserveQuery implements gocql.QueryObserver.
func (c *Cassandra) ObserveQuery(_ context.Context, q gocql.ObservedQuery) {
	if _, refused := errors.AsType[*gocql.RequestErrUnavailable](q.Err); refused {
		c.unavailable.Add(1)
	}
}

// Mishaps counts the attempts refused for lack of replicas, and the reads that missed the write just before.
func (c *Cassandra) Mishaps() (unavailable, stale int64) { return c.unavailable.Load(), c.stale.Load() }

// Run runs one statement.
func (c *Cassandra) Run(ctx context.Context, statement string) error {
	return c.session.Query(statement).ExecContext(ctx)
}

// Text returns the one value that a query selects.
func (c *Cassandra) Text(ctx context.Context, query string) (text string, err error) {
	err = c.session.Query(query).ScanContext(ctx, &text)
	return text, err
}

// Replicate makes the store's table, or changes its keyspace. The factors are CQL, such as 'dc1': 3.
func (c *Cassandra) Replicate(ctx context.Context, factors string) error {
	with := fmt.Sprintf("%s WITH replication = {'class': 'NetworkTopologyStrategy', %s}", Keyspace, factors)
	return errors.Join(
		c.Run(ctx, "CREATE KEYSPACE IF NOT EXISTS "+with),
		c.Run(ctx, "ALTER KEYSPACE "+with),
		c.Run(ctx, "CREATE TABLE IF NOT EXISTS "+Keyspace+".pairs (key text PRIMARY KEY, value text)"))
}

// Put implements Store. It reads a lone entry back at once.
func (c *Cassandra) Put(ctx context.Context, entries []Entry) error {
	var writing errgroup.Group
	writing.SetLimit(parallelWrites)
	for _, e := range entries {
		writing.Go(func() error {
			return c.session.Query("INSERT INTO "+Keyspace+".pairs (key, value) VALUES (?, ?)", e.Key, e.Value).ExecContext(ctx)
		})
	}
	if err := writing.Wait(); err != nil || len(entries) != 1 {
		return err
	}
	values, err := c.read(ctx, []string{entries[0].Key})
	if err == nil && values[entries[0].Key] != entries[0].Value {
		c.stale.Add(1)
	}
	return err
}

// Get implements Store. Servers that have just started read slowly, so only the driver's time-out for each query applies.
func (c *Cassandra) Get(ctx context.Context, keys []string) (map[string]string, error) {
	return c.read(context.WithoutCancel(ctx), keys)
}

func (c *Cassandra) read(ctx context.Context, keys []string) (map[string]string, error) {
	values := map[string]string{}
	for some := range slices.Chunk(keys, keysPerRead) {
		rows := c.session.Query("SELECT key, value FROM "+Keyspace+".pairs WHERE key IN ?", some).IterContext(ctx)
		for key, value := "", ""; rows.Scan(&key, &value); {
			values[key] = value
		}
		if err := rows.Close(); err != nil {
			return nil, err
		}
	}
	return values, nil
}
