package writes

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"time"

	"theseus.dev/theseus/internal/credentials"
)

// Login is what an application is given to connect with.
type Login struct {
	Password string
	// TrustedCAs is in PEM. With it the store uses TLS, and verifies each server by the name that
	// it was sent to. Resolve then stands in for the cluster's DNS.
	TrustedCAs string
	Resolve    func(ctx context.Context, host string) (ip string, err error)
	// Route, if given, makes the connections.
	Route Route
}

// Route is a way to connect.
type Route func(ctx context.Context, network, address string) (net.Conn, error)

// DialContext implements gocql.Dialer.
func (r Route) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	return r(ctx, network, address)
}

// Dial connects to host:port.
func (l Login) Dial(ctx context.Context, address string, dialer *net.Dialer, _ *tls.Config) (net.Conn, error) {
	route := l.Route
	if route == nil {
		route = dialer.DialContext
	}
	if l.TrustedCAs == "" {
		return route(ctx, "tcp", address)
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	ip, err := l.Resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(dialer.Timeout, attemptTimeout))
	defer cancel()
	plain, err := route(ctx, "tcp", net.JoinHostPort(ip, port))
	if err != nil {
		return nil, err
	}
	secure := tls.Client(plain, credentials.ClientConfig(l.TrustedCAs, host))
	if err := secure.HandshakeContext(ctx); err != nil {
		return nil, errors.Join(err, plain.Close())
	}
	return secure, nil
}

// Reconnect has later requests go over new connections, which log in so. Those in flight are left to end.
func (r *Redis) Reconnect(login Login) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if old := r.client; old != nil {
		time.AfterFunc(attemptTimeout, old.Close)
	}
	r.login, r.client = login, nil
}
