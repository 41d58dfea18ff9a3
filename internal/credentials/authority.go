package credentials

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"net"
	"time"
)

const (
	authorityLife   = 10 * certificateLife
	certificateLife = 365 * 24 * time.Hour
	// backdating allows for a node whose clock is behind.
	backdating = time.Hour
)

// Authority is a CA that Theseus keeps for one cluster, in PEM. The zero value is due for renewal.
type Authority struct{ Certificate, Key string }

// Renewed returns the authority itself while it is fresh, and otherwise a new one.
func (a Authority) Renewed(now time.Time) (Authority, error) {
	if pair, err := a.pair(); err == nil && isFresh(pair.Leaf, now) {
		return a, nil
	}
	// OpenSSL looks an issuer up by name, and two CAs are trusted side by side for a while.
	certificate, key, err := sign(&x509.Certificate{
		Subject:   pkix.Name{CommonName: "Theseus CA " + rand.Text()},
		NotBefore: now.Add(-backdating), NotAfter: now.Add(authorityLife),
		KeyUsage: x509.KeyUsageCertSign, IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true,
	}, nil)
	return Authority{certificate, key}, err
}

// Issue returns the current certificate while it is fresh, from this authority and covers the
// names, and otherwise a new one.
func (a Authority) Issue(current *TLS, names []string, now time.Time) (Certificate, error) {
	return a.issue(pkix.Name{CommonName: "Theseus member"}, certificateLife, current, names, now)
}

// IssueForClient is Issue for applications.
func (a Authority) IssueForClient(current Certificate, now time.Time) (Certificate, error) {
	return a.IssueAs(pkix.Name{CommonName: "Theseus client"}, certificateLife, current, now)
}

// IssueAs is IssueForClient for a server that goes by the subject.
func (a Authority) IssueAs(subject pkix.Name, life time.Duration, current Certificate, now time.Time) (Certificate, error) {
	return a.issue(subject, life, &TLS{Certificate: current}, nil, now)
}

func (a Authority) issue(subject pkix.Name, life time.Duration, current *TLS, names []string, now time.Time) (Certificate, error) {
	if current != nil {
		kept := Certificate{Chain: current.Chain, Key: current.Key, CA: a.Certificate}
		if path, err := kept.verify(now); err == nil && isFresh(path.leaf, now) && kept.Check(names, now) == nil {
			return kept, nil
		}
	}
	issuer, err := a.pair()
	if err != nil {
		return Certificate{}, err
	}
	dnsNames, addresses := splitNames(names)
	chain, key, err := sign(&x509.Certificate{
		Subject: subject, DNSNames: dnsNames, IPAddresses: addresses,
		NotBefore: now.Add(-backdating), NotAfter: now.Add(life),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}, &issuer)
	return Certificate{Chain: chain, Key: key, CA: a.Certificate}, err
}

func splitNames(names []string) (dnsNames []string, addresses []net.IP) {
	for _, name := range names {
		if ip := net.ParseIP(name); ip != nil {
			addresses = append(addresses, ip)
		} else {
			dnsNames = append(dnsNames, name)
		}
	}
	return dnsNames, addresses
}

func (a Authority) pair() (tls.Certificate, error) {
	return tls.X509KeyPair([]byte(a.Certificate), []byte(a.Key))
}

// isFresh holds for the first two thirds of a certificate's life.
func isFresh(c *x509.Certificate, now time.Time) bool {
	return c.NotAfter.Sub(now) > c.NotAfter.Sub(c.NotBefore)/3
}

// sign makes a key and its certificate. With no issuer, that is self-signed.
func sign(template *x509.Certificate, issuer *tls.Certificate) (certificate, key string, err error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return "", "", err
	}
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: private}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, private.Public(), issuer.PrivateKey)
	if err != nil {
		return "", "", err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(private)
	return encode(certificateBlock, der), encode("PRIVATE KEY", keyDER), err
}
