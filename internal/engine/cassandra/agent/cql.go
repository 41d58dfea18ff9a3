package cassandraagent

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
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

var defaultLogin = login{wire.DefaultUser, wire.DefaultUser}

func (m *member) control() login { return login{wire.ControlUser + m.roleSuffix, m.ControlPassword} }

func (m *member) client(password string) login {
	return login{wire.ClientUser + m.roleSuffix, password}
}

// session is a connection to one server, and to no other.
type session struct{ *gocql.Session }

func (m *member) withSession(as login, use func(session) error) error {
	var secure *tls.Config
	if m.server.Load().tls {
		secure = localTLS()
	}
	return withSessionAt(hostPort(m.loopback(), m.serverPort()), secure, as, use)
}

func (m *member) tryLogin(as login) error {
	return m.withSession(as, func(session) error { return nil })
}

// oneServer takes the driver to the same address, wherever the server says that it is.
type oneServer string

func (address oneServer) DialContext(ctx context.Context, network, _ string) (net.Conn, error) {
	return (&net.Dialer{Timeout: cqlTimeout}).DialContext(ctx, network, string(address))
}

func withSessionAt(address string, secure *tls.Config, as login, use func(session) error) error {
	c := gocql.NewCluster(address)
	c.Dialer, c.ProtoVersion, c.NumConns = oneServer(address), 4, 1
	c.Timeout, c.ConnectTimeout, c.MaxWaitSchemaAgreement = cqlTimeout, cqlTimeout, agreementWait
	c.Consistency, c.DisableInitialHostLookup = gocql.LocalOne, true
	c.Events.DisableNodeStatusEvents, c.Events.DisableTopologyEvents, c.Events.DisableSchemaEvents = true, true, true
	c.Metadata.CacheMode = gocql.Disabled
	c.Logger = gocql.NewLogger(gocql.LogLevelNone)
	c.Authenticator = gocql.PasswordAuthenticator{Username: as.user, Password: as.password}
	if secure != nil {
		c.SslOpts = &gocql.SslOptions{Config: secure}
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
