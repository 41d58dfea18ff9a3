// Package cassandraworker backs up and restores a Cassandra cluster, from a pod of its own.
package cassandraworker

import (
	"fmt"
	"slices"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"theseus.dev/theseus/internal/backup"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

// Each part has these beside its SSTables, which are named keyspace/table/file.
const (
	rolesFile = "roles.cql"
	// schemaSuffix follows a keyspace's name.
	schemaSuffix = ".schema.cql"
)

const cqlTimeout = time.Minute

// server goes before the release in a part's Server.
const server = "Cassandra "

// Engine returns Cassandra's share of the tasks.
func Engine() backup.Engine {
	return backup.Engine{Name: "cassandra", Copy: copyNode, Fit: shareOneSchema, Check: check, Prepare: createSchema, Load: load, Finish: restoreRoles}
}

// node is what the manifest says of one. Its JSON is a stored format.
type node struct {
	wire.Snapshot
	// Replication is that of each keyspace.
	Replication map[string]replication `json:"replication"`
}

// connect reaches only the job's host if alone is true.
func connect(job *backup.Job, alone bool) (*gocql.Session, error) {
	set, err := job.Pod.Credentials()
	if err != nil {
		return nil, err
	}
	c := gocql.NewCluster(job.Host)
	c.Port, c.ProtoVersion, c.NumConns = wire.Port, 4, 1
	c.Timeout, c.ConnectTimeout, c.Consistency = cqlTimeout, cqlTimeout, gocql.Quorum
	c.Metadata.CacheMode, c.Logger = gocql.Disabled, gocql.NewLogger(gocql.LogLevelNone)
	c.Authenticator = gocql.PasswordAuthenticator{Username: wire.ControlUser + set.RoleSuffix, Password: job.Pod.ControlPassword}
	if alone {
		c.HostFilter = gocql.WhiteListHostFilter(job.Host)
	}
	if set.TLS != nil {
		c.SslOpts = &gocql.SslOptions{Config: credentials.ClientConfig(set.Trusted(), job.ServerName), EnableHostVerification: true}
	}
	session, err := c.CreateSession()
	if err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", job.Host, err)
	}
	return session, nil
}

// shareOneSchema makes sure that the first part's schema can read the SSTables of all.
func shareOneSchema(m backup.Manifest) error {
	var first node
	for i, part := range m.Parts {
		n, err := backup.DetailsOf[node](part)
		if err != nil {
			return err
		}
		if i == 0 {
			first = n
		}
		// Two releases work the version of one schema out differently.
		if !slices.Equal(n.Keyspaces, first.Keyspaces) || (n.Release == first.Release && n.Schema != first.Schema) {
			return fmt.Errorf("the schema changed between the snapshots of %s and %s", m.Parts[0].Member, part.Member)
		}
	}
	return nil
}
