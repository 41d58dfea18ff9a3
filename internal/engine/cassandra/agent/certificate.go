package cassandraagent

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"path/filepath"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine/cassandra/agent/jolokia"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

// These are in RunDir. keyFile also holds the chain.
const (
	keyFile = "key.pem"
	caFile  = "ca.pem"
)

func (a *Agent) writeCertificate(c credentials.Certificate) error {
	keystore, err := keystoreOf(c)
	if err != nil {
		return err
	}
	return cmp.Or(
		agent.WriteFile(filepath.Join(a.RunDir, caFile), []byte(credentials.OnlyCertificates(c.CA))),
		agent.WriteFile(filepath.Join(a.RunDir, keyFile), keystore))
}

// keystoreOf gives the key in PKCS #8, the only form that the server reads.
func keystoreOf(c credentials.Certificate) ([]byte, error) {
	pair, err := tls.X509KeyPair([]byte(c.Chain), []byte(c.Key))
	if err != nil {
		// The library's error may quote the input.
		return nil, errors.New("the certificate and the key are not a matching pair in PEM")
	}
	key, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	return append(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), credentials.OnlyCertificates(c.Chain)...), err
}

// reloadCertificate leaves open connections as they are. Only a restart turns TLS on or off.
func (m *member) reloadCertificate(ctx context.Context, wanted *credentials.TLS) error {
	s := m.server.Load()
	if !s.tls || wanted == nil || s.certificate == wanted.Certificate {
		return nil
	}
	s.certificate = credentials.Certificate{} // After a failure, the server may have either.
	if err := m.writeCertificate(wanted.Certificate); err != nil {
		return err
	}
	if err := m.ask(ctx, jolokia.Run(messaging, "reloadSslCertificates")); err != nil {
		return err
	}
	if err := agent.CheckPresents(ctx, hostPort(m.loopback(), wire.Port), wanted.Chain); err != nil {
		return err
	}
	s.certificate = wanted.Certificate
	return nil
}
