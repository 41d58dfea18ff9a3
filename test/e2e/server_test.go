//go:build e2e

package e2e

import (
	"net"
	"regexp"
	"strconv"

	"github.com/valkey-io/valkey-go"
	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/test/writes"
)

// ask sends one command straight to a member's server, which costs far less than a shell.
func (c *cluster) ask(member string, command ...string) *valkey.ValkeyMessage {
	c.t.Helper()
	server, err := c.connect(member, "", c.Login(c.secret(base)))
	c.must(err)
	defer server.Close()
	reply, err := server.Do(c.ctx(), server.B().Arbitrary(command...).Build()).ToMessage()
	c.must(err)
	return &reply
}

func (c *cluster) connect(member, user string, login writes.Login) (valkey.Client, error) {
	c.t.Helper()
	pod := c.pods()[member]
	host := pod.Status.PodIP
	if login.TrustedCAs != "" {
		host = pod.Name + "." + pod.Spec.Subdomain + "." + c.Namespace + ".svc"
	}
	return valkey.NewClient(valkey.ClientOption{
		InitAddress: []string{net.JoinHostPort(host, "6379")}, DialCtxFn: login.Dial,
		Username: user, Password: login.Password, ForceSingleClient: true, DisableCache: true, DisableRetry: true,
	})
}

func (c *cluster) secret(name string) *corev1.Secret {
	c.t.Helper()
	secret := &corev1.Secret{}
	c.must(c.Client.Get(c.ctx(), c.Key(name), secret))
	return secret
}

func (c *cluster) password(secretName string) string {
	c.t.Helper()
	return string(c.secret(secretName).Data["password"])
}

func (c *cluster) text(member string, command ...string) string {
	c.t.Helper()
	text, err := c.ask(member, command...).ToString()
	c.must(err)
	return text
}

// info returns the first number in a field of INFO, or 0 if the field is absent.
func (c *cluster) info(member, field string) int {
	c.t.Helper()
	match := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(field) + `:\D*(\d+)`).FindStringSubmatch(c.text(member, "info", "all"))
	if match == nil {
		return 0
	}
	return c.number(match[1])
}

func (c *cluster) number(text string) int {
	c.t.Helper()
	n, err := strconv.Atoi(text)
	c.must(err)
	return n
}

func (c *cluster) setting(member, key string) string {
	c.t.Helper()
	settings, err := c.ask(member, "config", "get", key).AsStrMap()
	c.must(err)
	return settings[key]
}

func (c *cluster) wantSetting(key, value string) {
	c.t.Helper()
	for member := range c.pods() {
		c.wantEqual(key+" of "+member, c.setting(member, key), value)
	}
}

// signaller returns a way to signal a member's server, which works when that no longer answers.
func (c *cluster) signaller(member string) func(signal string) {
	c.t.Helper()
	pod, pid := c.pods()[member].Name, strconv.Itoa(c.info(member, "process_id"))
	// The command's status is ignored: it may end together with the container.
	return func(signal string) { c.run("", "kubectl", "exec", pod, "--", "sh", "-c", "kill -"+signal+" "+pid) }
}
