package controller_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/metrics"
)

const clientsSecret, controlSecret = "db-foundationdb", "db-foundationdb-control"

var passwordlessStories = map[string]func(*tenant){
	"certificate":  clientsGetACertificateThatLasts,
	"theirs":       aUsersCAIssuesItsOwn,
	"rotation":     clientsAreTrustedThroughAChangeOfCA,
	"lost":         aLostSecretIsMadeAgain,
	"coordinators": theClusterFileFollowsTheDatabase,
	"plain":        withoutTLSThereIsOnlyTheClusterFile,
	"figures":      theDatabasesFiguresAreServed,
}

// serve has the agents tell of a database whose connection string has this ID.
func (n *tenant) serve(id string) {
	n.servers = fmt.Appendf(nil, `{"database": {"available": true, "answered": true, "configuration": {"redundancy": "single"},
		"connection": {"description": "db", "id": %q, "coordinators": ["host:4500"]}, "figures": {"generation": 2}}}`, id)
}

func (n *tenant) create(spec string) {
	n.t.Helper()
	n.must(n.apply(spec))
	n.operate(time.Minute)
	n.want("three pods", len(n.pods()) == 3)
	n.serve("first")
	n.operate(time.Minute)
}

func (n *tenant) wantKeys(want string) {
	n.t.Helper()
	got := strings.Join(slices.Sorted(maps.Keys(n.secret(clientsSecret).Data)), " ")
	n.want("the keys "+want+", got "+got, got == want)
}

func (n *tenant) clientCertificate() credentials.Certificate {
	n.t.Helper()
	data := n.secret(clientsSecret).Data
	return credentials.Certificate{Chain: string(data["tls.crt"]), Key: string(data["tls.key"]), CA: string(data["ca.crt"])}
}

func (n *tenant) wantMutualTrust(clients, servers credentials.Certificate) {
	n.t.Helper()
	clients.CA, servers.CA = servers.CA, clients.CA
	n.must(clients.Check(nil, n.clock.Now()))
	n.must(servers.Check(nil, n.clock.Now()))
}

func (n *tenant) dropCAKey() {
	n.t.Helper()
	control := n.secret(controlSecret)
	delete(control.Data, "ca.key")
	n.must(n.Update(n.t.Context(), control))
}

func clientsGetACertificateThatLasts(n *tenant) {
	n.create("")
	n.wantKeys("ca.crt fdb.cluster tls.crt tls.key")
	first, set := n.clientCertificate(), n.credentials()
	n.wantMutualTrust(first, set.TLS.Certificate)
	n.want("a key of their own, and no password", first.Key != set.TLS.Key && len(set.Client) == 0)

	versions := func() string {
		return n.secret(clientsSecret).ResourceVersion + " " + n.secret(controlSecret).ResourceVersion
	}
	before := versions()
	n.operate(time.Minute)
	n.operate(200 * 24 * time.Hour)
	n.want("no write while it is fresh", versions() == before)

	n.operate(50 * 24 * time.Hour)
	n.want("a new one, while the old still works", n.clientCertificate().Chain != first.Chain)
	n.wantMutualTrust(first, n.credentials().TLS.Certificate)
	n.wantMutualTrust(n.clientCertificate(), n.credentials().TLS.Certificate)
}

func aUsersCAIssuesItsOwn(n *tenant) {
	authority, err := credentials.Authority{}.Renewed(time.Now())
	n.must(err)
	certificate, err := authority.Issue(nil, []string{"db-foundationdb.theirs.svc", "*.db-foundationdb-members.theirs.svc"}, time.Now())
	n.must(err)
	n.put("mine", map[string]string{"tls.crt": certificate.Chain, "tls.key": certificate.Key, "ca.crt": certificate.CA})
	n.create("tls: {secretName: mine}")
	n.wantKeys("ca.crt fdb.cluster")
	n.want("the user's CA", n.clientCertificate().CA == certificate.CA)
}

func clientsAreTrustedThroughAChangeOfCA(n *tenant) {
	n.create("")
	first, servers := n.clientCertificate(), n.credentials().TLS.Certificate
	// A client reads its files every 12 hours.
	loaded := first
	n.dropCAKey()
	for range 7 {
		// Some servers have the last set that was delivered, and some the next.
		n.operate(12 * time.Hour)
		next := n.credentials()
		for _, held := range []credentials.Certificate{loaded, n.clientCertificate()} {
			n.wantMutualTrust(held, servers)
			n.wantMutualTrust(held, next.TLS.Certificate)
		}
		loaded, servers, n.receipt.Edition = n.clientCertificate(), next.TLS.Certificate, next.Edition
	}
	n.want("the old CA to be gone", !strings.Contains(servers.CA, first.CA) && loaded.CA == servers.CA)
}

func aLostSecretIsMadeAgain(n *tenant) {
	n.create("")
	operator := n.operator()
	loseIt := func() {
		n.t.Helper()
		n.operateWith(operator, time.Minute)
		n.must(n.Delete(n.t.Context(), n.secret(clientsSecret)))
		n.operateWith(operator, time.Minute)
		n.wantKeys("ca.crt fdb.cluster tls.crt tls.key")
		n.wantMutualTrust(n.clientCertificate(), n.credentials().TLS.Certificate)
	}
	loseIt()
	n.must(n.apply("paused: true"))
	loseIt()
	n.must(n.apply("paused: false"))
	n.dropCAKey()
	loseIt()
	n.want("that to be while a member holds up a change of CA", !n.credentials().Delivered)
}

func theClusterFileFollowsTheDatabase(n *tenant) {
	n.create("")
	operator := n.operator()
	wantFile := func(want string) {
		n.t.Helper()
		n.operateWith(operator, time.Second)
		c := &v1alpha1.FoundationDBCluster{}
		n.must(n.get("db", c))
		n.want(want, string(n.secret(clientsSecret).Data["fdb.cluster"]) == want+"\n" && c.Status.ConnectionString == want)
	}
	wantFile("db:first@host:4500")
	n.serve("second")
	wantFile("db:second@host:4500")
	n.servers = nil
	wantFile("db:second@host:4500")
}

func withoutTLSThereIsOnlyTheClusterFile(n *tenant) {
	n.create("")
	// No garbage collector runs here. The Secrets are kept.
	for _, kind := range []client.Object{&v1alpha1.FoundationDBCluster{}, &corev1.Pod{}, &corev1.Service{}, &policyv1.PodDisruptionBudget{}} {
		n.must(n.DeleteAllOf(n.t.Context(), kind, client.InNamespace(n.namespace)))
	}
	n.create("tls: {disabled: true}")
	n.wantKeys("fdb.cluster")
	set := n.credentials()
	n.want("a set with which servers start", set.TLS == nil && set.IsWhole())
}

func theDatabasesFiguresAreServed(n *tenant) {
	n.create("")
	operator, registry := n.operator(), prometheus.NewPedanticRegistry()
	operator.Metrics = &metrics.Clusters{}
	registry.MustRegister(operator.Metrics)
	served := func() bool {
		n.operateWith(operator, time.Second)
		families, err := registry.Gather()
		n.must(err)
		for _, family := range families {
			if family.GetName() == "foundationdb_generation" {
				return true
			}
		}
		return false
	}
	n.want("the generation", served())
	n.servers = nil
	n.want("none from a database that does not answer", !served())
}
