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

// rotateTheCertificate renews it, and then brings a new CA. Servers would present that one's only
// after the clients' overlap of a day.
func (d *database) rotateTheCertificate() {
	const mark = "renewed.test"
	pods, control := d.podUIDs(), d.secret(databaseSecret+"-control").Data
	first, second := credentials.Authority{Certificate: string(control[kube.CAKey]), Key: string(control[kube.CAPrivateKey])}, d.newAuthority()
	isRenewed := func() bool { return d.allPresent(strconv.Itoa(wire.Port), mark, first.Certificate) }
	d.renew(first, mark)
	d.spec.TLS.SecretName = "mine"
	d.submit()
	d.await("every server to present the renewed certificate", isRenewed)

	d.renew(second, "later.test")
	d.await("clients to be given the new CA", func() bool {
		return strings.Contains(string(d.secret(databaseSecret).Data[kube.CAKey]), second.Certificate)
	})
	d.wantEqual("whether the servers keep their certificate during the overlap", isRenewed(), true)
	d.renewClient()
	d.wantText("a client of the old CA", d.tryAs("", "writemode on; set greeting hello").stdout, "Committed")
	d.wantText("a client of the new CA", d.tryAs(d.showing(second), "get greeting").stdout, "hello")
	d.wantEqual("pods", d.podUIDs(), pods)
	d.wantStartedOnce()
	// Open connections prove nothing about new ones between members.
	d.deletePod(d.ofClass("storage")[0])
}
