//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/test/writes"
)

// TestCassandraOneNode is the short one.
func TestCassandraOneNode(t *testing.T) {
	r := prepareRing(t, cassandra50, 1)
	r.spec.TLS = &v1alpha1.TLS{}
	r.start()
	r.wantText("the table", r.theseus("status", name), "100.0%")

	login, err := r.CassandraLogin(r.ctx(), name, "dc1")
	r.must(err)
	plain, stock := login, login
	plain.TrustedCAs, stock.User, stock.Password = "", "cassandra", "cassandra"
	for what, login := range map[string]writes.CassandraLogin{"without TLS": plain, "as the default superuser": stock} {
		if store, err := writes.DialCassandra(login); err == nil {
			store.Close()
			t.Errorf("a client got in %s", what)
		}
	}
	status, _ := r.get("cache-0", agent.Port, wire.StatePath)
	r.wantEqual("the agent's answer to a stranger", status, http.StatusUnauthorized)
	_, metrics := r.get("cache-0", wire.MetricsPort, "/metrics")
	r.wantText("the metrics", metrics, "cassandra_up 1")

	r.operate(v1alpha1.OperationSpec{Action: v1alpha1.ActionFlush}, v1alpha1.PhaseSucceeded, "1 member")
	r.operate(v1alpha1.OperationSpec{Action: v1alpha1.ActionCompact, Keyspaces: []string{"missing"}}, v1alpha1.PhaseFailed, "compact failed on cache-0")
	r.await("the rack to show the failure", func() bool {
		return r.resource().(*v1alpha1.CassandraCluster).Status.Racks[0].State == v1alpha1.ActionFailed
	})
	r.wantText("a restart", r.refused(func() { r.spec.Config = config(map[string]any{"num_tokens": 4, "concurrent_reads": 8}) }),
		"too few of the replicas of keyspace writes in dc1")
	r.wantText("new tokens", r.refused(func() { r.spec.Config = nil }), "config.num_tokens: cache-0 has 4")
	r.wantText("a new name", r.refused(func() { r.racks()[0].Name = "other" }), "a rack cannot be renamed")
}

func (r *ring) get(member string, port int, path string) (status int, body string) {
	r.t.Helper()
	request, err := http.NewRequestWithContext(r.ctx(), http.MethodGet, "http://"+net.JoinHostPort(r.pods()[member].Status.PodIP, strconv.Itoa(port))+path, nil)
	r.must(err)
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
	r.must(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	r.must(err)
	return response.StatusCode, string(text)
}

func TestCassandraLifecycle(t *testing.T) {
	r := prepareRing(t, cassandra50, 1, 1, 1).start()

	r.racks()[0].Nodes = 2
	r.wantEqual("cleanups after growing", r.apply("grow").count("cleanup"), 3)
	r.wantRing("cache-0", "cache-1", "cache-2", "cache-3")

	before := r.podUIDs()
	r.wantText("the dry run", r.theseus("restart", name, "--dry-run"), "Plan: 4 restart, in 3 waves.")
	r.stage("restart by rack", func() { r.theseus("restart", name, "--timeout", r.patience().String()) })
	r.wantEqual("pods kept", kept(before, r.podUIDs()), 0)
	rack := r.resource().(*v1alpha1.CassandraCluster).Status.Racks[0]
	r.wantEqual("the first rack", []any{rack.Healthy, rack.Action, rack.State, rack.FinishedAt != nil}, []any{"2/2", "restart", v1alpha1.ActionDone, true})

	r.racks()[0].Nodes = 1
	r.stage("shrink, with the operator killed during the decommission", func() {
		r.submit()
		r.awaitCondition("Ready", "Progressing", "cache-3 is handing over its data")
		r.killLeader()
		r.wait()
	})
	r.wantRing("cache-0", "cache-1", "cache-2")
	r.wantText("two nodes", r.refused(func() { r.spec.Datacenters[0].Racks = r.racks()[:2] }), "keyspace writes in dc1 has 3 replicas")

	r.stage("drain", func() {
		r.wantText("the drain", r.drain("worker-b"), "CassandraCluster cache is not ready to lose cache-1")
		r.await("a second eviction to be refused for the replicas' sake", func() bool {
			return strings.Contains(fmt.Sprint(r.evict(r.pods()["cache-2"])), "cache-1 cannot be counted on")
		})
		r.kubectl("uncordon", "worker-b")
		r.awaitReady()
	})
}

func TestCassandraDatacenters(t *testing.T) {
	r := prepareRing(t, cassandra50, 1, 1, 1).start()

	r.spec.Datacenters = append(r.spec.Datacenters, datacenter("dc2", 1))
	r.apply("add a datacenter")
	rebuild := v1alpha1.OperationSpec{Action: v1alpha1.ActionRebuild, Datacenter: "dc2", Source: "dc1"}
	r.operate(rebuild, v1alpha1.PhaseFailed, "rebuild failed on cache-3: none of your keyspaces replicates to both")
	r.must(r.store.Replicate(r.ctx(), "'dc1': 3, 'dc2': 1"))
	r.stage("rebuild", func() {
		r.operate(rebuild, v1alpha1.PhaseSucceeded, "1 member")
		r.await("a repair", func() bool {
			return strings.Contains(r.kubectl("events", "--for", "CassandraCluster/"+name), "repair cache-3")
		})
		r.awaitReady()
	})
	far := r.dial("dc2", "cache-3")
	report, err := r.load.checkers[0].VerifyIn(r.ctx(), far)
	far.Close()
	r.must(err)
	r.wantEqual("the first keys, and those missing in the new datacenter", []int{report.Acknowledged, report.Missing}, []int{firstKeys, 0})

	removal := func() { r.spec.Datacenters = r.spec.Datacenters[:1] }
	r.wantText("the removal", r.refused(removal), "datacenter dc2 cannot be removed while keyspace writes replicates to it")
	r.must(r.store.Replicate(r.ctx(), "'dc1': 3, 'dc2': 0"))
	removal()
	r.apply("remove the datacenter")
	r.wantRing("cache-0", "cache-1", "cache-2")

	r.stage("repair, clean up, compact and rewrite a rack", func() {
		for _, action := range []v1alpha1.Action{v1alpha1.ActionRepair, v1alpha1.ActionCleanup, v1alpha1.ActionCompact, v1alpha1.ActionUpgradeSSTables} {
			r.operate(v1alpha1.OperationSpec{Action: action, Datacenter: "dc1", Rack: "r2"}, v1alpha1.PhaseSucceeded, "1 member")
		}
	})
}

func TestCassandraUpgrade(t *testing.T) {
	r := prepareRing(t, cassandra41, 1, 1, 1).start()

	r.useImage(cassandra50)
	pods := r.podUIDs()
	r.submit()
	r.awaitCondition("Stalled", "IrreversibleStep", "spec.updates.acceptIrreversible")
	r.wantEqual("pods without consent", r.podUIDs(), pods)

	r.spec.Updates.AcceptIrreversible = "5.0"
	r.wantEqual("rewrites", r.apply("upgrade").count("upgradesstables"), 3)
	r.wantText("the table", r.theseus("status", name), "5.0.9 NONE")
	files := r.kubectl("exec", r.pods()["cache-0"].Name, "--", "sh", "-c", "find /data -path '*/writes/pairs-*' -name '*-Data.db'")
	r.wantText("the files", files, "/oa-")
	r.wantEqual("whether any is in the old format", strings.Contains(files, "/nb-"), false)

	r.spec.Image = cassandra41
	pods = r.podUIDs()
	r.submit()
	r.awaitCondition("Stalled", "IncompatibleImage", "a downgrade to 4.1.10")
	r.wantEqual("pods after a refused downgrade", r.podUIDs(), pods)
}
