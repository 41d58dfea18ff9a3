//go:build e2e

package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/internal/kube"
)

const noCertificate = "unset FDB_TLS_CERTIFICATE_FILE FDB_TLS_KEY_FILE"

func (d *database) admitClients() {
	d.wantText("a client with the Secret", d.tryAs("", "writemode on; set greeting hello").stdout, "Committed")
	for what, script := range map[string]string{
		"no certificate":           noCertificate,
		"another CA's certificate": d.showing(d.newAuthority()),
		"no TLS":                   `sed 's/:tls//g' /secret/fdb.cluster >/tmp/plain.cluster; set -- -C /tmp/plain.cluster "$@"`,
	} {
		if r := d.tryAs(script, "get greeting"); r.status == 0 || strings.Contains(r.stdout, "hello") {
			d.t.Errorf("a client got in with %s: %s", what, r.stdout)
		}
	}
	// The server completes the handshake with such a client, and turns down each request.
	for _, command := range []string{"writemode on; set greeting goodbye", "maintenance on a 10"} {
		r := d.tryAs(noCertificate, command)
		d.wantText(command+", with no certificate,", r.stderr, "unauthorized")
	}
	d.wantText("the value", d.tryAs("", "get greeting").stdout, "hello")
}

// showing returns a script that gives a client a certificate from the authority.
func (d *database) showing(authority credentials.Authority) string {
	d.t.Helper()
	certificate, err := authority.IssueForClient(credentials.Certificate{}, time.Now())
	d.must(err)
	return fmt.Sprintf(`export FDB_TLS_CERTIFICATE_FILE=/tmp/own.crt FDB_TLS_KEY_FILE=/tmp/own.key; echo '%s' >/tmp/own.crt; echo '%s' >/tmp/own.key`,
		certificate.Chain, certificate.Key)
}

// rotateTheCertificate goes from the cluster's own CA to the user's, and then renews.
func (d *database) rotateTheCertificate() {
	pods, authority := d.podUIDs(), d.newAuthority()
	d.spec.TLS.SecretName = "mine"
	for _, mark := range []string{"first.test", "second.test"} {
		d.renew(authority, mark)
		d.submit()
		d.await("every server to present "+mark, func() bool { return d.allPresent(strconv.Itoa(wire.Port), mark, authority.Certificate) })
		d.awaitReady()
		d.wantText("the CAs for clients", string(d.secret(databaseSecret).Data[kube.CAKey]), authority.Certificate)
		d.renewClient()
		d.wantText("a client of the old CA, within the overlap", d.tryAs("", "writemode on; set greeting hello").stdout, "Committed")
		d.wantText("a client of the new CA", d.tryAs(d.showing(authority), "get greeting").stdout, "hello")
	}
	d.wantEqual("pods", d.podUIDs(), pods)
	d.wantStartedOnce()
	// Open connections prove nothing about new ones between members.
	d.deletePod(d.ofClass("log")[0])
}
