//go:build e2e

package e2e

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/fdb"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/test/scene"
	"theseus.dev/theseus/test/tools"
	"theseus.dev/theseus/test/writes"
)

const databaseSecret = name + "-foundationdb"

// database is a FoundationDBCluster. Its servers want both cores, so no test of one runs beside another.
type database struct {
	*cluster
	spec  v1alpha1.FoundationDBClusterSpec
	store writes.FoundationDB
	// client is the pod in which the store's processes run.
	client *corev1.Pod
	// clientNode is where that runs, if not on the lab's control plane.
	clientNode string
}

type change = trialOf[*database]

// knobs have a database notice failures sooner, and spread a test's few keys over all its storage.
func knobs() v1alpha1.Config {
	return config(map[string]any{
		"initial_failure_reaction_delay": 1, "data_distribution_failure_reaction_time": 5,
		"min_shard_bytes": 20_000, "shard_bytes_per_sqrt_bytes": 0,
	})
}

// prepareDatabase has a log and a storage member in each zone.
func prepareDatabase(t *testing.T) *database {
	t.Helper()
	install := tools.FoundationDB(t)
	return databaseOf(prepare(t, v1alpha1.RedisClusterSpec{}), install)
}

func databaseOf(c *cluster, install tools.FoundationDBInstall) *database {
	c.t.Helper()
	d := &database{cluster: c}
	d.engine, d.slowness = fdb.Engine{}, 3
	d.wanted = func() v1alpha1.Cluster { return &v1alpha1.FoundationDBCluster{Spec: d.spec} }
	d.useRelease(install)
	d.spec.Resources.Limits = memory("1Gi")
	d.spec.Storage = &v1alpha1.Storage{Size: resource.MustParse("1Gi")}
	d.spec.Redundancy, d.spec.Config, d.spec.SecondsBetweenRecoveries = "double", knobs(), 3
	d.count(3, 3)
	return d
}

func (d *database) useRelease(install tools.FoundationDBInstall) {
	d.t.Helper()
	if d.Guest != nil {
		d.must(d.Lab.PublishFoundationDB(d.ctx(), install))
	} else {
		d.must(d.Lab.LoadFoundationDB(d.ctx(), install))
	}
	d.spec.Image = install.Image()
}

func (d *database) count(storage, log int32) {
	classes := &d.spec.Processes
	classes.Storage.Count, classes.Log.Count, classes.Stateless.Count = &storage, &log, new(int32(1))
}

// start creates the database, and puts a load on it.
func (d *database) start() *database {
	d.t.Helper()
	d.apply("create")
	d.connect()
	// After five seconds fdbcli would ask for the status, which is costly.
	d.load = loadOn(d.cluster, d.store, writes.Load{Writers: 2, Rate: 10, Timeout: 4 * time.Second})
	return d
}

func (d *database) connect() {
	d.t.Helper()
	d.client = d.startClient()
	d.store = writes.NewFoundationDB(d.FoundationDBTerminal(d.client.Name))
	d.t.Cleanup(func() {
		defer d.store.Close()
		d.finish() // which reads from it
	})
}

func (d *database) startClient() *corev1.Pod {
	d.t.Helper()
	pod := d.FoundationDBClient(name, d.spec.Image)
	pod.Spec.NodeName = cmp.Or(d.clientNode, pod.Spec.NodeName)
	pod.Spec.Containers[0].Env = slices.DeleteFunc(pod.Spec.Containers[0].Env, func(v corev1.EnvVar) bool {
		return d.spec.TLS.Disabled && strings.HasPrefix(v.Name, "FDB_TLS_")
	})
	d.must(d.Client.Create(d.ctx(), pod))
	d.await("the client's pod to run", func() bool {
		d.must(d.Client.Get(d.ctx(), d.Key(pod.Name), pod))
		return isReady(*pod)
	})
	return pod
}

// renewClient goes on from a new pod, which knows only what the Secret says now.
func (d *database) renewClient() {
	d.t.Helper()
	old := d.client
	d.client = d.startClient()
	d.store.Reconnect(d.FoundationDBTerminal(d.client.Name))
	d.must(d.Client.Delete(d.ctx(), old))
}

// tryAs runs one command in a new fdbcli, after a script that may change its credentials.
func (d *database) tryAs(script, command string) result {
	d.t.Helper()
	return d.run("", "kubectl", "exec", d.client.Name, "--", "sh", "-c", script+"\n"+scene.FDBCLI, "fdbcli", "--timeout", "15", "--exec", command)
}

// cli gives the database's own word, which owes nothing to the agents. It is empty if none comes.
func (d *database) cli(ctx context.Context, line string) string {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	out, _ := d.store.Run(ctx, line)
	return out
}

// ofClass lists the members of a class that have a pod.
func (d *database) ofClass(class string) []string {
	d.t.Helper()
	pods := d.pods()
	return slices.DeleteFunc(keys(pods), func(member string) bool { return pods[member].Labels[kube.LabelGroup] != class })
}

// wantAsSpecified checks what Kubernetes has against the database. It also renews the client, so
// that the writes are read back by the cluster file that is published.
func (d *database) wantAsSpecified() {
	d.t.Helper()
	status := d.status()
	stateful := slices.Sorted(slices.Values(slices.Concat(d.ofClass("storage"), d.ofClass("log"))))
	d.await("the claims of other members to go", func() bool { return slices.Equal(keys(d.claims()), stateful) })
	d.wantEqual("the published cluster file", strings.TrimSpace(string(d.secret(databaseSecret).Data[fdb.ClusterFileKey])), status.Cluster.ConnectionString)
	d.wantEqual("members with the image", d.running(d.spec.Image), keys(d.pods()))
	d.wantEqual("restarts of containers", d.restarts(), int32(0))
	d.renewClient()
}
