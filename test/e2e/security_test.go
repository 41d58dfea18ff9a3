//go:build e2e

package e2e

import (
	"crypto/tls"
	"net"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/test/writes"
)

func (c *cluster) putSecret(name string, values map[string]string) {
	c.t.Helper()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: c.Namespace}, StringData: values}
	if c.Client.Create(c.ctx(), secret.DeepCopy()) != nil {
		c.must(c.Client.Update(c.ctx(), secret))
	}
}

// admitting counts the members that let a new connection in.
func (c *cluster) admitting(user string, login writes.Login) (count int) {
	c.t.Helper()
	for member := range c.pods() {
		if server, err := c.connect(member, user, login); err == nil {
			server.Close()
			count++
		}
	}
	return count
}

// rotate plays an application that takes up its Secret at once. Until done, every new
// connection must be let in, and no request may fail.
func (c *cluster) rotate(what string, change func(), done func(writes.Login) bool) {
	c.t.Helper()
	members := len(c.pods())
	report := c.load.during(func() {
		change()
		c.await(what, func() bool {
			login := c.Login(c.secret(base))
			c.load.redis.Reconnect(login)
			c.wantEqual("members that admit a client with the Secret", c.admitting("", login), members)
			return done(login)
		})
	})
	if c.t.Log(what+":", report); report.Failed > 0 {
		c.t.Errorf("%s: requests failed", what)
	}
}

func (c *cluster) restarts() (count int32) {
	c.t.Helper()
	for _, pod := range c.pods() {
		count += pod.Status.ContainerStatuses[0].RestartCount
	}
	return count
}

func TestFaultPasswordRotation(t *testing.T) {
	t.Parallel()
	spec := onVolumes(valkey91, 2, 1)
	spec.Auth.OverlapSeconds = 90
	c := create(t, spec)
	pods, generated := c.podUIDs(), c.Login(c.secret(base))

	c.rotate("a generated password's successor", func() {
		c.kubectl("patch", "secret", base, "-p", `{"stringData": {"next-password": "the-successor"}}`)
	}, func(login writes.Login) bool { return login.Password == "the-successor" })

	c.spec.Auth.PasswordSecret = &v1alpha1.SecretKey{Name: "mine"}
	c.spec.Auth.Users = []v1alpha1.User{{Name: "shop", PasswordSecret: v1alpha1.SecretKey{Name: "mine", Key: "shop"}, Rules: "~shop:* +@all"}}
	c.submit()
	c.awaitCondition(v1alpha1.ConditionStalled, "SecretMissing", "no Secret mine")
	c.wantEqual("members that still admit clients", c.admitting("", c.Login(c.secret(base))), 4)

	const first, second = "the-first \"secret\"", "the-second-secret"
	shop := writes.Login{Password: "the-shops-secret"}
	for _, password := range []string{first, second} {
		c.rotate("a new password",
			func() { c.putSecret("mine", map[string]string{"password": password, "shop": shop.Password}) },
			func(login writes.Login) bool { return login.Password == password })
	}
	c.wait()
	c.wantEqual("pods left alone", kept(pods, c.podUIDs()), 4)
	c.wantEqual("restarts", c.restarts(), int32(0))

	old, replica := writes.Login{Password: first}, c.withRole("replica")[0].Name
	c.killLeader()
	c.signaller(replica)("KILL")
	c.await("the server to be back", func() bool { return c.restarts() == 1 && c.admitting("shop", shop) == 4 })
	c.wantEqual("members that admit the old password", c.admitting("", old), 4)

	c.spec.Auth.Users = nil
	c.rotate("the old passwords and the user to go", c.submit, func(writes.Login) bool {
		return c.admitting("", old)+c.admitting("", generated)+c.admitting("shop", shop) == 0
	})
	c.wait()
	c.wantEqual("the shell", c.theseus("shell", name, "--", "ping"), "PONG")
}

const secureApplication = `cd /secret
for key in a b c; do valkey-cli --no-auth-warning -c --cacert ca.crt -u "$(cat uri)" set $key "is-$key"; done`

func TestFaultCertificateRotation(t *testing.T) {
	t.Parallel()
	spec := onVolumes(valkey90, 1, 1)
	spec.TLS, spec.Auth.OverlapSeconds = &v1alpha1.TLS{}, 5
	c := create(t, spec)
	pods, generated := c.podUIDs(), c.Login(c.secret(base))
	c.wantEqual("members that admit a client without TLS", c.admitting("", writes.Login{Password: generated.Password}), 0)

	authority := c.newAuthority()
	c.spec.TLS.SecretName = "mine"
	c.rotate("another CA", func() { c.renew(authority, "first.test"); c.submit() }, func(login writes.Login) bool { return login.TrustedCAs == authority.Certificate })
	c.wantEqual("members that a client of the old CA trusts", c.admitting("", generated), 0)
	c.rotate("a renewal", func() { c.renew(authority, "second.test") }, func(login writes.Login) bool { return c.allPresent("6379", "second.test", login.TrustedCAs) })
	c.wait()
	c.wantEqual("pods left alone", kept(pods, c.podUIDs()), 2)
	c.wantEqual("restarts", c.restarts(), int32(0))

	c.spec.Shards, c.spec.Image = 2, valkey91
	c.apply("grow, and try a new image")
	c.wantAsSpecified()
	c.wantText("a client in a pod", c.runApplication(secureApplication), "OK\nOK\nOK")
	for _, key := range []string{"a", "b", "c"} {
		c.wantEqual("a shell that follows redirections", c.theseus("shell", name, "--", "get", key), "is-"+key)
	}
}

func (c *cluster) newAuthority() credentials.Authority {
	c.t.Helper()
	authority, err := credentials.Authority{}.Renewed(time.Now())
	c.must(err)
	return authority
}

// renew does to the Secret "mine" what cert-manager would, and adds a name to know the certificate by.
func (c *cluster) renew(authority credentials.Authority, mark string) {
	c.t.Helper()
	service := name + "-" + c.engine.Name()
	names := []string{service + "." + c.Namespace + ".svc", "*." + service + "-members." + c.Namespace + ".svc", mark}
	certificate, err := authority.Issue(nil, names, time.Now())
	c.must(err)
	c.putSecret("mine", map[string]string{corev1.TLSCertKey: certificate.Chain, corev1.TLSPrivateKeyKey: certificate.Key, kube.CAKey: certificate.CA})
}

// allPresent tells whether every member's certificate has the name.
func (c *cluster) allPresent(port, dnsName, trustedCAs string) bool {
	c.t.Helper()
	return !slices.ContainsFunc(keys(c.pods()), func(member string) bool {
		dialer := tls.Dialer{Config: credentials.ClientConfig(trustedCAs, dnsName)}
		conn, err := dialer.DialContext(c.ctx(), "tcp", net.JoinHostPort(c.pods()[member].Status.PodIP, port))
		return err != nil || conn.Close() != nil
	})
}
