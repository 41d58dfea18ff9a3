//go:build e2e

package e2e

import (
	"regexp"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/test/cassandratest"
	"theseus.dev/theseus/test/scene"
	"theseus.dev/theseus/test/writes"
)

// startByHand runs a pod that Theseus knows nothing of, and returns its address.
func (c *cluster) startByHand(podName string, server corev1.Container) string {
	c.t.Helper()
	server.Name, server.SecurityContext = "server", scene.Restricted()
	server.SecurityContext.RunAsUser = new(int64(999))
	server.Env = append(server.Env, corev1.EnvVar{Name: "IP", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "status.podIP"}}})
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: podName, Namespace: c.Namespace, Labels: map[string]string{"old": "true"}}, Spec: corev1.PodSpec{
		Containers: []corev1.Container{server}, TerminationGracePeriodSeconds: new(int64(1)),
	}}
	c.must(c.Client.Create(c.ctx(), pod))
	c.await(podName+" to be ready", func() bool {
		c.must(c.Client.Get(c.ctx(), c.Key(podName), pod))
		return isReady(*pod)
	})
	return pod.Status.PodIP
}

func (r *ring) startOldNode(podName, seed string) string {
	r.t.Helper()
	const script = `sed -i -e '/^authenticator:/d; /^authorizer:/d' $CASSANDRA_CONF/cassandra.yaml &&
		printf 'authenticator: PasswordAuthenticator\nauthorizer: CassandraAuthorizer\n' >>$CASSANDRA_CONF/cassandra.yaml && exec docker-entrypoint.sh cassandra -f`
	server := corev1.Container{Image: r.spec.Image, Command: []string{"sh", "-c", script}, ReadinessProbe: &corev1.Probe{
		ProbeHandler: corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(9042)}}, PeriodSeconds: 1,
	}}
	for variable, value := range map[string]string{
		"CASSANDRA_CLUSTER_NAME": "Old Shop", "CASSANDRA_DC": "old", "CASSANDRA_ENDPOINT_SNITCH": "GossipingPropertyFileSnitch", "CASSANDRA_SEEDS": seed,
		"CASSANDRA_NUM_TOKENS": "4", "MAX_HEAP_SIZE": "512M", "HEAP_NEWSIZE": "128M", "JVM_EXTRA_OPTS": strings.Join(cassandratest.FastJVMOptions(), " "),
	} {
		server.Env = append(server.Env, corev1.EnvVar{Name: variable, Value: value})
	}
	return r.startByHand(podName, server)
}

func (r *ring) dialOld(address, datacenter, user, password string) (store *writes.Cassandra) {
	r.t.Helper()
	r.await(user+" to be let in", func() bool {
		var err error
		store, err = writes.DialCassandra(writes.CassandraLogin{Address: address, Datacenter: datacenter, User: user, Password: password})
		return err == nil
	})
	return store
}

func (r *ring) replicationOf(keyspace string) string {
	r.t.Helper()
	text, err := r.store.Text(r.ctx(), "SELECT toJson(replication) FROM system_schema.keyspaces WHERE keyspace_name = '"+keyspace+"'")
	r.must(err)
	return strings.Join(strings.Fields(regexp.MustCompile(`"class": "[^"]*"|[{}",]`).ReplaceAllString(text, "")), " ")
}

func TestAdoptCassandra(t *testing.T) {
	r := prepareRing(t, cassandra50, 1, 1)
	seed := r.startOldNode("old-0", "")
	r.startOldNode("old-1", seed)
	r.store = r.dialOld(seed, "old", "cassandra", "cassandra")
	r.must(r.store.Replicate(r.ctx(), "'old': 2"))
	r.must(r.store.Run(r.ctx(), "CREATE KEYSPACE elsewhere WITH replication = {'class': 'NetworkTopologyStrategy', 'old': 1}"))
	r.must(r.store.Run(r.ctx(), "CREATE ROLE admin WITH LOGIN = true AND SUPERUSER = true AND PASSWORD = '"+oldPassword+"'"))
	r.load = loadOn(r.cluster, r.store, writes.Load{Rate: 20, Timeout: 15 * time.Second})

	r.putSecret("old", map[string]string{"password": oldPassword})
	r.spec.Adopt = &v1alpha1.CassandraAdoption{
		ClusterName: "Old Shop", Seeds: []string{seed}, Keyspaces: []v1alpha1.AdoptedKeyspace{{Name: writes.Keyspace, Replicas: 2}},
		AdoptedLogin: v1alpha1.AdoptedLogin{Username: "admin", PasswordSecret: &v1alpha1.SecretKey{Name: "old"}},
	}
	r.submit()
	r.awaitCondition(v1alpha1.ConditionStalled, "CannotAdopt", "system_auth, system_distributed, system_traces: alter them")
	r.stage("join", func() {
		for keyspace, replicas := range map[string]string{"system_auth": "2", "system_distributed": "2", "system_traces": "1"} {
			r.must(r.store.Run(r.ctx(), "ALTER KEYSPACE "+keyspace+" WITH replication = {'class': 'NetworkTopologyStrategy', 'old': "+replicas+"}"))
		}
		r.kubectl("exec", "old-0", "--", "nodetool", "repair", "--full", "system_auth")
		r.awaitReady()
	})
	for keyspace, wanted := range map[string]string{writes.Keyspace: "dc1: 2 old: 2", "elsewhere": "old: 1", "system_auth": "dc1: 2 old: 2", "system_traces": "dc1: 2 old: 1"} {
		r.wantEqual("the replication of "+keyspace, r.replicationOf(keyspace), wanted)
	}
	for user, password := range map[string]string{"cassandra": "cassandra", "admin": oldPassword} {
		r.dialOld(r.pods()[name+"-0"].Status.PodIP, "dc1", user, password).Close()
	}

	// Only the members are left to read from.
	r.load.stop()
	r.kubectl("delete", "pods", "-l", "old")
	r.awaitCondition(v1alpha1.ConditionReady, "MemberDown", "it is for its owner to mend")
	r.wantEqual("Available", r.condition(v1alpha1.ConditionAvailable).Status, metav1.ConditionTrue)
	r.wantRestored(r.load.checkers, r.dial("dc1", ""))
	r.wantNoMishap()
	r.dropLoad()
}
