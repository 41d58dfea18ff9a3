//go:build e2e

package e2e

import (
	"net"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/test/lab"
	"theseus.dev/theseus/test/tools"
	"theseus.dev/theseus/test/writes"
)

const oldPassword = "the old password"

// oldRedis is a Redis Cluster outside Kubernetes, made as a person would: with redis-server and redis-cli.
type oldRedis struct {
	c         *cluster
	cli       string
	addresses []string
	servers   []*exec.Cmd
}

func startOldRedis(c *cluster, server string, firstPort int) *oldRedis {
	c.t.Helper()
	old := &oldRedis{c: c, cli: strings.TrimSuffix(server, "server") + "cli"}
	c.t.Cleanup(old.stop)
	c.t.Cleanup(c.finish) // while the servers still run
	for port := firstPort; port < firstPort+6; port++ {
		cmd := exec.Command(server, "--bind", lab.HubIP, "--port", strconv.Itoa(port), "--dir", c.t.TempDir(), "--cluster-enabled", "yes",
			"--cluster-node-timeout", "5000", "--repl-diskless-sync-delay", "0", "--requirepass", oldPassword, "--masterauth", oldPassword)
		cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		c.must(cmd.Start())
		old.servers, old.addresses = append(old.servers, cmd), append(old.addresses, net.JoinHostPort(lab.HubIP, strconv.Itoa(port)))
	}
	old.awaitAll("PONG", "ping")
	old.run(0, slices.Concat([]string{"--cluster", "create"}, old.addresses, []string{"--cluster-replicas", "1", "--cluster-yes"})...)
	old.awaitAll("cluster_state:ok", "cluster", "info")
	for i := range old.addresses {
		c.await("the old servers to agree on their roles", func() bool { return strings.Count(old.run(i, "cluster", "nodes"), "slave") == 3 })
	}
	c.putSecret("old", map[string]string{"password": oldPassword})
	c.spec.Adopt = &v1alpha1.RedisAdoption{Addresses: old.addresses[:2]}
	c.spec.Adopt.PasswordSecret = &v1alpha1.SecretKey{Name: "old"}
	return old
}

func (o *oldRedis) run(server int, args ...string) string {
	host, port, _ := net.SplitHostPort(o.addresses[server])
	cmd := exec.CommandContext(o.c.ctx(), o.cli, append([]string{"-h", host, "-p", port}, args...)...)
	cmd.Env = []string{"REDISCLI_AUTH=" + oldPassword}
	out, _ := cmd.CombinedOutput() // the caller judges by what is printed
	return strings.TrimSpace(string(out))
}

func (o *oldRedis) awaitAll(words string, command ...string) {
	o.c.t.Helper()
	for i, address := range o.addresses {
		o.c.await(address+" to say "+words, func() bool { return strings.Contains(o.run(i, command...), words) })
	}
}

func (o *oldRedis) stop() {
	for _, server := range o.servers {
		_, _ = server.Process.Kill(), server.Wait()
	}
}

// traces has, for each server, all that an adoption could have changed: whom it knows, its users and its settings.
func (o *oldRedis) traces() (traces []string) {
	for i := range o.addresses {
		var nodes []string
		for line := range strings.Lines(o.run(i, "cluster", "nodes")) {
			if fields := strings.Fields(strings.Replace(line, "myself,", "", 1)); len(fields) >= 8 {
				nodes = append(nodes, strings.Join(slices.Concat(fields[:4], fields[8:]), " "))
			}
		}
		slices.Sort(nodes)
		traces = append(traces, strings.Join(append(nodes, o.run(i, "acl", "list"), o.run(i, "config", "get", "*")), "\n"))
	}
	return traces
}

// putLoad has a client that knows only the old servers and their password.
func (o *oldRedis) putLoad() {
	o.c.t.Helper()
	store := writes.NewRedis(writes.At(o.addresses...), oldPassword)
	o.c.load = loadOn(o.c, store, writes.Load{Rate: 50})
}

func (c *cluster) intend(intent v1alpha1.Intent) preview {
	c.t.Helper()
	c.spec.Adopt.Intent = intent
	return c.apply(string(intent))
}

func TestAdoptRedis(t *testing.T) {
	c := prepare(t, onVolumes(redis88, 2, 1))
	old := startOldRedis(c, tools.Path(t, "redis-server"), 7100)
	old.putLoad()
	c.stage("follow", c.follow)
	c.awaitCondition(v1alpha1.ConditionReady, "Following", "")
	c.wantEqual("members, two for each old shard", len(c.pods()), 6)

	c.spec.Adopt.Intent = v1alpha1.IntentTakeOver
	c.submit()
	c.awaitCondition(v1alpha1.ConditionStalled, "CannotAdopt", "spec.auth.passwordSecret")
	c.spec.Adopt.Intent, c.spec.Auth.PasswordSecret = v1alpha1.IntentFollow, c.spec.Adopt.PasswordSecret
	c.submit()
	c.await("the members to take the old password", func() bool { return c.password(base) == oldPassword })

	adopt := c.spec.Adopt
	c.spec.Adopt = nil
	c.wantText("removing spec.adopt", c.run(c.manifest(), "kubectl", "apply", "-f", "-").stderr, "cannot be removed until")
	c.spec.Adopt = adopt

	p := c.intend(v1alpha1.IntentTakeOver)
	c.wantEqual("servers released", p.count("release"), 6)
	c.wantAsSpecified()
	for i, address := range old.addresses {
		// A reset would have made it a primary.
		if info := old.run(i, "info", "all"); !strings.Contains(info, "role:slave") || strings.Contains(info, "cmdstat_flush") {
			t.Errorf("%s has been reset or flushed:\n%s", address, info)
		}
	}
	c.stage("stop the old servers", func() {
		old.stop()
		c.awaitWhole()
	})
	c.spec.Adopt = nil
	c.wantEqual("waves after removing spec.adopt", len(c.apply("remove spec.adopt").Waves), 0)
}

func TestAdoptAbandoned(t *testing.T) {
	c := prepare(t, onVolumes(valkey91, 3, 1))
	old := startOldRedis(c, serverOf(t, redis74), 7200)
	old.putLoad()
	before := old.traces()

	c.submit()
	c.awaitCondition(v1alpha1.ConditionStalled, "IncompatibleImage", "Valkey 9.1.0 cannot replicate from Redis 7.4.7")
	c.wantText("the plan", c.run(c.manifest(), "theseus", "plan", "-f", "-").stdout, "cannot replicate")
	c.wantEqual("members", len(c.pods()), 0)

	c.spec.Image = redis74
	c.intend(v1alpha1.IntentFollow)
	c.wantSetting("cluster-replica-no-failover", "yes")
	c.stage("lose a pod", func() {
		member, uids := keys(c.pods())[0], c.podUIDs()
		c.deletePod(member)
		c.awaitNewPod(member, uids[member])
		c.awaitCondition(v1alpha1.ConditionReady, "Following", "")
	})

	c.stage("make the resource again without spec.adopt", func() {
		adopt := c.spec.Adopt
		c.kubectl("delete", "rediscluster", name, "--cascade=orphan")
		c.spec.Adopt = nil
		c.submit()
		c.awaitCondition(v1alpha1.ConditionStalled, "InvalidSpec", "spec.adopt: is missing")
		c.spec.Adopt = adopt
	})

	c.submit()
	c.intend(v1alpha1.IntentAbandon)
	c.awaitCondition(v1alpha1.ConditionReady, "Abandoned", "")
	c.wantEqual("pods and claims", len(c.pods())+len(c.claims()), 0)
	c.wantEqual("the old servers", old.traces(), before)
}

func serverOf(t *testing.T, image string) string {
	servers := tools.RedisServers(t)
	return servers[slices.IndexFunc(servers, func(s tools.RedisServer) bool { return s.Image == image })].Server
}

// The tool that takes over is a second Theseus, which is given only an address, a password and the CA.
func TestAdoptReleased(t *testing.T) {
	c := prepare(t, onVolumes(valkey90, 2, 1))
	authority := c.newAuthority()
	names := []string{"*." + c.Namespace + ".svc", "*." + base + "-members." + c.Namespace + ".svc", "*.heir-redis-members." + c.Namespace + ".svc"}
	certificate, err := authority.Issue(nil, names, time.Now())
	c.must(err)
	c.putSecret("tls", map[string]string{"tls.crt": certificate.Chain, "tls.key": certificate.Key, "ca.crt": certificate.CA})
	c.spec.TLS, c.spec.WhenDeleted = &v1alpha1.TLS{SecretName: "tls"}, v1alpha1.Delete
	c.apply("create")
	c.load = startLoad(c)
	pods := c.podUIDs()

	c.stage("release", func() { c.theseus("release", name, "--yes") })
	c.wantEqual("resources and budgets", c.kubectl("get", "redisclusters,pdb", "-o", "name"), "")
	c.wantEqual("owners", c.kubectl("get", "pods,pvc,services,secrets", "-o", "jsonpath={..ownerReferences}"), "")
	c.wantEqual("waves to take it back", len(c.apply("take it back").Waves), 0)
	c.wantEqual("pods", c.podUIDs(), pods)

	replica := c.pods()[c.withRole("replica")[0].Name]
	c.theseus("release", name, "--yes")
	c.must(c.evict(replica))

	password := &v1alpha1.SecretKey{Name: base}
	c.spec.Image, c.spec.Auth.PasswordSecret = valkey91, password
	c.spec.Adopt = &v1alpha1.RedisAdoption{Addresses: []string{base + "." + c.Namespace + ".svc:6379"}, Intent: v1alpha1.IntentTakeOver}
	c.spec.Adopt.PasswordSecret = password
	c.stage("take over", func() {
		c.output(strings.Replace(c.manifest(), `"name":"`+name+`"`, `"name":"heir"`, 1), "theseus", "apply", "-f", "-", "--yes", "--timeout", patience.String())
	})
	c.stage("delete the old pods", func() { c.kubectl("delete", "pods", "-l", kube.LabelCluster+"="+name) })
	c.await("the old servers to be forgotten", func() bool { return strings.Count(c.theseus("shell", "heir", "--", "cluster", "nodes"), "@") == 4 })
	c.load.wantNothingMissing()
	c.dropLoad()
}

func TestAdoptReleasedWhileStopped(t *testing.T) {
	spec := onVolumes(valkey91, 1, 0)
	spec.WhenDeleted = v1alpha1.Delete
	c := create(t, spec)
	c.load.stop()
	c.spec.Shards = 0
	c.follow()
	c.theseus("release", name, "--yes")
	c.spec.Shards = 1
	c.follow()
	c.load.wantNothingMissing()
}
