package fields

import (
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/test/scenario"
	"theseus.dev/theseus/test/sim"
	"theseus.dev/theseus/test/sim/cassandramodel"
	"theseus.dev/theseus/test/sim/fdbmodel"
	"theseus.dev/theseus/test/sim/machines"
	"theseus.dev/theseus/test/sim/redismodel"
)

// trial is what sim.Trial and machines.Trial share.
type trial interface {
	Add(client.Object)
	Remove(client.Object)
	Apply(v1alpha1.Cluster)
	Run(time.Duration)
	Skip(time.Duration)
	Settle()
	Outage(time.Duration)

	Elapsed() time.Duration
	Objects() []client.Object
	Workers(since time.Duration) []client.Object
	Servers() []string
	Trace() []string
	Failure() string
}

var subjects = map[string]sim.Subject{
	"RedisCluster": redismodel.Subject, "CassandraCluster": cassandramodel.Subject, "FoundationDBCluster": fdbmodel.Subject,
}

// world is one simulated cluster of a row.
type world struct {
	trial
	t   *testing.T
	row row
}

func (r row) cluster(t *testing.T, spec tree) v1alpha1.Cluster {
	resource, err := read(r.kind, spec)
	scenario.Check(t, err)
	stored, err := resource.Admitted(nil)
	scenario.Check(t, err)
	c, err := resource.Typed(stored)
	scenario.Check(t, err)
	return c
}

func (r row) create(t *testing.T, spec tree) world {
	w := world{t: t, row: r}
	if subject := subjects[r.kind]; subject != nil {
		w.trial = sim.NewTrial(subject, r.cluster(t, spec))
	} else {
		w.trial = machines.NewTrial(r.cluster(t, spec))
	}
	objects, err := given()
	scenario.Check(t, err)
	for _, object := range objects {
		w.Add(object)
	}
	return w
}

// given is what a spec may name: Secrets and finished Backups, each called a and b.
var given = sync.OnceValues(func() (objects []client.Object, err error) {
	now := sim.NewEnv(0).Now()
	authority, err := credentials.Authority{}.Renewed(now)
	var hosts []string
	for _, e := range engines {
		hosts = append(hosts, "db-"+e.Name()+".sim.svc", "*.db-"+e.Name()+"-members.sim.svc")
	}
	for _, name := range []string{"a", "b"} {
		if err != nil {
			return nil, err
		}
		var issued credentials.Certificate
		issued, err = authority.Issue(nil, hosts, now)
		meta := metav1.ObjectMeta{Name: name}
		objects = append(objects, &corev1.Secret{ObjectMeta: meta, Data: map[string][]byte{
			"password": []byte("password-" + name), "second": []byte("second-" + name), "third": []byte("third-" + name),
			"tls.crt": []byte(issued.Chain), "tls.key": []byte(issued.Key), "ca.crt": []byte(issued.CA),
		}}, &v1alpha1.Backup{ObjectMeta: meta, Status: v1alpha1.BackupStatus{Phase: v1alpha1.PhaseSucceeded, URL: "s3://bucket/" + name}})
	}
	return objects, err
})

func (w world) apply(spec tree) world {
	w.Apply(w.row.cluster(w.t, spec))
	return w
}

func (w world) check() {
	if trace := w.Trace(); w.Failure() != "" {
		w.t.Fatalf("%s\n%s", w.Failure(), strings.Join(trace[max(0, len(trace)-20):], "\n"))
	}
}

func (w world) settle() world {
	if w.Settle(); w.row.Wait.Duration > 0 {
		w.Run(time.Minute)
		w.Skip(w.row.Wait.Duration)
		w.Run(2 * time.Minute)
		w.Settle()
	}
	w.check()
	return w
}

// end is the picture of the settled world. Where the row asks for a backup, that shows how one is taken.
func (w world) end() picture {
	if w.settle(); w.row.Event != "backup" {
		return w.picture(nil)
	}
	b, from := &v1alpha1.Backup{ObjectMeta: metav1.ObjectMeta{Name: "now"}}, w.Elapsed()
	for _, object := range w.Objects() {
		if _, is := object.(v1alpha1.Cluster); is {
			b.Spec.Cluster = v1alpha1.ClusterReference{Kind: w.row.kind, Name: object.GetName()}
		}
	}
	w.Add(b)
	defer w.Remove(b)
	w.Run(70 * time.Second)
	w.check()
	return w.picture(w.Workers(from))
}

// course makes an edit amid the row's event, and lists what the operator does about both, and when.
func (w world) course(spec tree) (commands picture) {
	from := len(w.Trace())
	if w.row.Event == "outage" {
		w.Outage(150 * time.Second)
		w.Run(time.Minute)
	}
	if w.apply(spec); w.row.Event == "eviction" {
		w.trial.(sim.Trial).Evict()
	}
	w.Run(2 * time.Minute)
	w.check()
	for _, line := range w.Trace()[from:] {
		// A status that only speaks of the field is no effect.
		if words := strings.Fields(line); strings.HasPrefix(words[1], "op") && words[2] != "status" {
			commands = append(commands, line)
		}
	}
	return commands
}
