package credentials

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const certificateBlock = "CERTIFICATE"

// Certificate is a chain with its key, and the CAs to trust, each in PEM.
type Certificate struct {
	Chain string `json:"chain"`
	Key   string `json:"key"`
	CA    string `json:"ca"`
}

// Check finds why members could not use the certificate under these DNS names.
func (c Certificate) Check(names []string, now time.Time) error {
	path, err := c.verify(now)
	if err != nil {
		return err
	}
	for _, name := range names {
		// A wildcard is no host name, so only the same wildcard matches it.
		if path.leaf.VerifyHostname(name) != nil {
			return fmt.Errorf("the certificate does not cover %s: add that DNS name", name)
		}
	}
	return nil
}

// trustPath is the two ends of a verified chain.
type trustPath struct{ leaf, root *x509.Certificate }

func (c Certificate) verify(now time.Time) (trustPath, error) {
	pair, err := tls.X509KeyPair([]byte(c.Chain), []byte(c.Key))
	if err != nil {
		// The library's error may quote the input.
		return trustPath{}, errors.New("the certificate and the key are not a matching pair in PEM")
	}
	options := x509.VerifyOptions{Roots: pool(c.CA), Intermediates: pool(c.Chain), CurrentTime: now}
	chains, err := pair.Leaf.Verify(options)
	if err != nil {
		return trustPath{}, fmt.Errorf("the certificate is not valid under its CA: %w", timeless(err))
	}
	options.KeyUsages = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}
	if _, err := pair.Leaf.Verify(options); err != nil {
		return trustPath{}, errors.New("members are also each other's clients: add the usage client auth to the certificate")
	}
	return rooted(chains)
}

// rooted asks for a chain that ends in a root, as OpenSSL does and Go does not.
func rooted(chains [][]*x509.Certificate) (trustPath, error) {
	for _, chain := range chains {
		if last := chain[len(chain)-1]; slices.Equal(last.RawIssuer, last.RawSubject) {
			return trustPath{chain[0], last}, nil
		}
	}
	return trustPath{}, errors.New("the CA is an intermediate: add its root")
}

// timeless keeps the present time out of a message, which would change status at every look.
func timeless(err error) error {
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return fmt.Errorf("%q is valid only from %s to %s", invalid.Cert.Subject,
			invalid.Cert.NotBefore.Format(time.RFC3339), invalid.Cert.NotAfter.Format(time.RFC3339))
	}
	return err
}

func (c Certificate) comesFrom(root *x509.Certificate, now time.Time) bool {
	c.CA = encode(certificateBlock, root.Raw)
	_, err := c.verify(now)
	return err == nil
}

// ClientConfig verifies a server under the CAs, by its DNS name. With no CA, it is nil.
func ClientConfig(trusted, serverName string) *tls.Config {
	if trusted == "" {
		return nil
	}
	return &tls.Config{RootCAs: pool(trusted), ServerName: serverName, MinVersion: tls.VersionTLS12}
}

// PeerConfig verifies a server under the CAs alone, as servers that know each other by address do. With no CA, it is nil.
func PeerConfig(own *TLS) *tls.Config {
	if own == nil {
		return nil
	}
	return &tls.Config{
		InsecureSkipVerify: true, //nolint:gosec // VerifyConnection checks all but the name
		VerifyConnection: func(state tls.ConnectionState) error {
			options := x509.VerifyOptions{Roots: pool(own.CA), Intermediates: x509.NewCertPool()}
			for _, certificate := range state.PeerCertificates[1:] {
				options.Intermediates.AddCert(certificate)
			}
			_, err := state.PeerCertificates[0].Verify(options)
			return timeless(err)
		},
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			pair, err := tls.X509KeyPair([]byte(own.Chain), []byte(own.Key))
			return &pair, err
		},
	}
}

func pool(bundle string) *x509.CertPool {
	certificates := x509.NewCertPool()
	certificates.AppendCertsFromPEM([]byte(bundle))
	return certificates
}

// mergeCAs adds to a bundle the certificates that it lacks.
func mergeCAs(bundle, more string) string {
	have := split(bundle)
	for _, certificate := range split(more) {
		if !slices.Contains(have, certificate) {
			bundle = strings.TrimSuffix(bundle, "\n") + "\n" + certificate
		}
	}
	return bundle
}

// OnlyCertificates drops all else from PEM, such as a key that clients are not to be given.
func OnlyCertificates(bundle string) string { return strings.Join(split(bundle), "") }

func split(bundle string) []string {
	var certificates []string
	for block, rest := pem.Decode([]byte(bundle)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == certificateBlock {
			certificates = append(certificates, encode(block.Type, block.Bytes))
		}
	}
	return certificates
}

func encode(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}
