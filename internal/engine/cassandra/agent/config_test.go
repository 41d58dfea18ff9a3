package cassandraagent

import (
	"encoding/json"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/cassandra/agent/jolokia"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

const shipped = `# The image's comment
cluster_name: 'Test Cluster'
num_tokens: 256 # another
allocate_tokens_for_local_replication_factor: 3
key_cache_size:
listen_interface: eth0
storage_compatibility_mode: NONE
concurrent_reads: 32
client_encryption_options: {enabled: false, keystore_password: cassandra}
`

func hostile() []string {
	return []string{"", "no", "1e3", "~", "a\nauthenticator: AllowAllAuthenticator", `"'\`, "!!javax.script.ScriptEngineManager []", "*a", "<<", " é\u2028\x00😀 # x", "--- "}
}

func testAgent(t testing.TB) *Agent {
	t.Helper()
	a := New(
		agent.Pod{IP: "10.0.0.1", Settings: map[string]string{wire.SettingHeap: "1000"}, ControlPassword: "it's secret", RunDir: t.TempDir(), DataDir: t.TempDir()},
		Identity{Hostname: "self", Cluster: "shop", Datacenter: "east", Rack: "a"},
		Image{Conf: t.TempDir(), Release: "5.0.9"})
	a.Log = t.Output()
	put(t, filepath.Join(a.Image.Conf, configFile), shipped)
	return a
}

func put(t testing.TB, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t testing.TB, err error, reason string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), reason) {
		t.Errorf("got %v, want a failure with %q", err, reason)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func render(t testing.TB, c config) (keys map[string]any) {
	t.Helper()
	rendered, err := c.yaml([]byte(shipped))
	must(t, err)
	must(t, yaml.Unmarshal(rendered, &keys))
	return keys
}

func TestSettingsLieBetweenTheImageAndOurOwnKeys(t *testing.T) {
	c := config{Agent: testAgent(t), allocateFor: 2, tls: true, seeds: []netip.Addr{netip.MustParseAddr("10.0.0.2"), netip.MustParseAddr("fd00::1")}}
	c.Settings["concurrent_reads"] = "9007199254740993"
	c.Settings["authenticator"] = `"AllowAllAuthenticator"`
	c.Settings[keyClientTLS] = `{"optional": true, "accepted_protocols": ["TLSv1.3"]}`
	keys := render(t, c)
	for key, want := range map[string]any{
		"concurrent_reads": 9007199254740993, "authenticator": "PasswordAuthenticator", "num_tokens": 16, keyAllocateFor: 2, "cluster_name": "shop",
	} {
		equal(t, keys[key], want)
	}
	for key, want := range map[string]bool{"key_cache_size": true, "listen_interface": false, "storage_compatibility_mode": false, wire.SettingHeap: false} {
		if _, has := keys[key]; has != want {
			t.Errorf("having %s is %v", key, has)
		}
	}
	clients := keys[keyClientTLS].(map[string]any)
	equal(t, []any{clients["optional"], clients["accepted_protocols"], clients["keystore_password"]}, []any{false, []any{"TLSv1.3"}, nil})
	equal[any](t, keys["seed_provider"].([]any)[0].(map[string]any)["parameters"], []any{map[string]any{"seeds": "10.0.0.2:7000,[fd00::1]:7000"}})

	c.Settings[keyAllocateFor] = "5"
	equal(t, render(t, c)[keyAllocateFor], 5)
	c.Settings["broken"] = "1 2"
	_, err := c.yaml([]byte(shipped))
	fails(t, err, "not JSON")
}

func FuzzTextStaysData(f *testing.F) {
	for _, s := range hostile() {
		f.Add(s)
	}
	a := testAgent(f)
	plain := len(render(f, config{Agent: a}))
	f.Fuzz(func(t *testing.T, s string) {
		if !utf8.ValidString(s) {
			return
		}
		want := map[string]any{s: []any{s}}
		value, _ := json.Marshal(want)
		a.Cluster, a.Settings = s, map[string]string{"x" + s: string(value)}
		keys := render(t, config{Agent: a})
		equal(t, []any{keys["cluster_name"], keys["x"+s], len(keys)}, []any{s, want, plain + 1})
		equal(t, strings.Count(argumentFile([]string{s}), "\n"), 1)
		equal(t, len(strings.Fields(properties("rack", s))), 1)
	})
}

func TestJavaFilesEscape(t *testing.T) {
	equal(t, argumentFile([]string{"-Da=b c", "-D\"\\\n#"}), `"-Da=b c"`+"\n"+`"-D\"\\\n#"`+"\n")
	equal(t, properties("dc", " a\\\n😀"), `dc=\u0020a\u005c\u000a\ud83d\ude00`+"\n")
}

func TestPrepare(t *testing.T) {
	c := config{Agent: testAgent(t)}
	c.Settings[wire.SettingJVMOptions] = `["-Xss1m"]`
	put(t, filepath.Join(c.Image.Conf, "triggers/README"), "kept")
	put(t, filepath.Join(c.Image.Conf, "cassandra-topology.properties"), "default=DC1:r1")
	server, err := c.prepare(jolokia.Client{User: "u", Password: "JMXSECRET"})
	must(t, err)
	arguments, err := os.ReadFile(c.confPath(argumentsFile))
	must(t, err)
	if !strings.HasSuffix(string(arguments), "\"-Xss1m\"\n") || !strings.Contains(string(arguments), "MaxDirectMemorySize=500M") {
		t.Errorf("the arguments are %s", arguments)
	}
	if visible := strings.Join(slices.Concat(server.Command, server.Env), " ") + string(arguments); strings.Contains(visible, "JMXSECRET") {
		t.Errorf("the password shows in %s", visible)
	}
	_, err = os.Stat(c.confPath("triggers/README"))
	must(t, err)
	_, err = os.Stat(c.confPath("cassandra-topology.properties"))
	fails(t, err, "no such file")

	for setting, reason := range map[string]string{`["Main"]`: "not an option", `["@file"]`: "not an option", `"-Xss1m"`: "not a list"} {
		c.Settings[wire.SettingJVMOptions] = setting
		_, err = c.prepare(jolokia.Client{})
		fails(t, err, reason)
	}
}

func TestFindImage(t *testing.T) {
	home := t.TempDir()
	env := map[string]string{"CASSANDRA_HOME": home, "CASSANDRA_CONF": home, "PATH": home}
	find := func() (Image, error) { return FindImage(func(name string) string { return env[name] }) }
	for _, step := range []struct{ lacks, file string }{
		{"no configuration", configFile},
		{"no Cassandra", "lib/cassandra-driver-core-3.11.5-shaded.jar"},
		{"no apache-cassandra jar", "lib/apache-cassandra-5.0.9.jar"},
		{"on its PATH", "cassandra"},
	} {
		_, err := find()
		fails(t, err, step.lacks)
		put(t, filepath.Join(home, step.file), "")
	}
	must(t, os.Chmod(filepath.Join(home, "cassandra"), 0o700))
	image, err := find()
	must(t, err)
	equal(t, image.Release, "5.0.9")
}

func TestShellKeepsThePasswordInAFile(t *testing.T) {
	pod := agent.Pod{RunDir: t.TempDir(), SecretDir: t.TempDir()}
	put(t, filepath.Join(pod.SecretDir, agent.CredentialsFile), `{"client": [{}], "tls": {}}`)
	put(t, filepath.Join(pod.SecretDir, agent.ClientPasswordFile), "50% 'off'")
	options, _, err := prepareShell(pod)
	must(t, err)
	file := filepath.Join(pod.RunDir, "shell/credentials")
	equal(t, options, []string{"--credentials=" + file, "--ssl"})
	content, err := os.ReadFile(file)
	must(t, err)
	equal(t, string(content), "[PlainTextAuthProvider]\nusername = admin\npassword = 50% 'off'\n")
	info, err := os.Stat(file)
	must(t, err)
	equal(t, info.Mode(), 0o600)

	put(t, filepath.Join(pod.SecretDir, agent.ClientPasswordFile), "a\n[auth_provider]")
	_, _, err = prepareShell(pod)
	fails(t, err, "line break")
}
