package cassandraagent

import (
	"context"
	"crypto/tls"
	"errors"
	"strings"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

const (
	cqlTimeout = 15 * time.Second
	// agreementWait is short because the driver also waits for nodes that are down.
	agreementWait = 5 * time.Second
)

type login struct{ user, password string }

func (m *member) control() login { return login{wire.ControlUser, m.ControlPassword} }

// session is a connection to this member's server, and to no other.
type session struct{ *gocql.Session }

func (m *member) withSession(as login, use func(session) error) error {
	c := gocql.NewCluster(m.loopback())
	c.Port, c.ProtoVersion, c.NumConns = wire.Port, 4, 1
	c.Timeout, c.ConnectTimeout, c.MaxWaitSchemaAgreement = cqlTimeout, cqlTimeout, agreementWait
	c.Consistency = gocql.LocalOne
	c.DisableInitialHostLookup, c.HostFilter = true, gocql.WhiteListHostFilter(m.loopback(), m.IP)
	c.Events.DisableNodeStatusEvents, c.Events.DisableTopologyEvents, c.Events.DisableSchemaEvents = true, true, true
	c.Metadata.CacheMode = gocql.Disabled
	c.Logger = gocql.NewLogger(gocql.LogLevelNone)
	c.Authenticator = gocql.PasswordAuthenticator{Username: as.user, Password: as.password}
	if m.server.Load().tls {
		c.SslOpts = &gocql.SslOptions{Config: localTLS()}
	}
	s, err := c.CreateSession()
	if err != nil {
		return err
	}
	defer s.Close()
	return use(session{s})
}

// localTLS checks nothing, or a certificate that had expired would lock the agent out.
func localTLS() *tls.Config {
	return &tls.Config{InsecureSkipVerify: true} //nolint:gosec // the connection does not leave the pod
}

func (s session) run(ctx context.Context, statement string) error {
	return s.Query(statement).ExecContext(ctx)
}

type role struct{ exists, canLogin, superuser bool }

func (s session) role(ctx context.Context, name string) (role, error) {
	r := role{exists: true}
	err := s.Query("SELECT can_login, is_superuser FROM system_auth.roles WHERE role = ?", name).ScanContext(ctx, &r.canLogin, &r.superuser)
	if errors.Is(err, gocql.ErrNotFound) {
		return role{}, nil
	}
	return r, err
}

// rejected tells a wrong login from one that could not be checked. The driver keeps only the text.
func rejected(err error) bool {
	return err != nil && (strings.Contains(err.Error(), "password are incorrect") || strings.Contains(err.Error(), "is not permitted to log in"))
}

// literal is for statements that take no bound values, as those on roles and keyspaces do not.
func literal(s string) string { return "'" + escape(s) + "'" }

func escape(s string) string { return strings.ReplaceAll(s, "'", "''") }
