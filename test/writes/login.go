package writes

import (
	"context"
	"crypto/tls"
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
}

// Dial connects to host:port.
func (l Login) Dial(ctx context.Context, address string, dialer *net.Dialer, _ *tls.Config) (net.Conn, error) {
	if l.TrustedCAs == "" {
		return dialer.DialContext(ctx, "tcp", address)
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	ip, err := l.Resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	secure := tls.Dialer{NetDialer: dialer, Config: credentials.ClientConfig(l.TrustedCAs, host)}
	return secure.DialContext(ctx, "tcp", net.JoinHostPort(ip, port))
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
