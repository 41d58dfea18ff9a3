package redisagent_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/engine/redis/wire"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/redistest"
	"theseus.dev/theseus/test/tools"
)

var products = []string{"redis-7.2", "valkey-9.1"}

func newNode(t *testing.T, release tools.RedisServer) *redistest.Node {
	t.Helper()
	return redistest.NewNode(t, release, "lone", redistest.NewNetwork(t).NextIP())
}

func TestTryReportsEachRelease(t *testing.T) {
	t.Parallel()
	for _, want := range []planner.Software{
		{Product: planner.Redis, Version: "7.2.11", Format: 11},
		{Product: planner.Redis, Version: "7.4.7", Format: 12},
		{Product: planner.Redis, Version: "8.8.0", Format: 14, Migration: planner.AtomicImport},
		{Product: planner.Valkey, Version: "9.0.3", Format: 80, Migration: planner.AtomicExport},
		{Product: planner.Valkey, Version: "9.1.0", Format: 80, Migration: planner.AtomicExport},
	} {
		n := newNode(t, redistest.Release(t, strings.ToLower(string(want.Product))+"-"+want.Version))
		n.Hostname = ""
		software, err := n.Try(t.Context())
		report, _ := json.Marshal(software)
		var got planner.Software
		if err := errors.Join(err, json.Unmarshal(report, &got)); err != nil || got != want {
			t.Errorf("got %#v, %v; want %#v", got, err, want)
		}
	}
}

func TestTryNamesABadSettingAndNoPassword(t *testing.T) {
	redistest.OnEach(t, products, func(t *testing.T, release tools.RedisServer) {
		for key, value := range map[string]string{
			"maxmemory-policy": redistest.ControlPassword,
			"no-such-key":      redistest.ClientPassword,
			"port":             "1",
			"include":          "other.conf",
			"two words":        "yes",
		} {
			n := newNode(t, release)
			n.Settings = map[string]string{key: value}
			_, err := n.Try(t.Context())
			if err == nil || !strings.Contains(err.Error(), key) {
				t.Errorf("setting %s gave %v", key, err)
			}
			if said := fmt.Sprint(err) + n.Output(); strings.Contains(said, "pass") {
				t.Errorf("a password shows in %s", said)
			}
		}
	})
}

func TestStartsThroughTheEntryPoint(t *testing.T) {
	t.Parallel()
	n := newNode(t, redistest.Release(t, "redis-7.4"))
	entry := filepath.Join(t.TempDir(), "entry.sh")
	if err := os.WriteFile(entry, []byte(`exec "$@" --hz 17`), 0o600); err != nil {
		t.Fatal(err)
	}
	n.Command = append([]string{"sh", entry}, n.Command...)
	if _, err := n.Try(t.Context()); err != nil {
		t.Error(err)
	}
	if hz := n.Start().Setting("hz"); hz != "17" {
		t.Errorf("hz is %s", hz)
	}
}

func TestEverythingButReadinessNeedsCredentials(t *testing.T) {
	redistest.OnEach(t, products, func(t *testing.T, release tools.RedisServer) {
		n := newNode(t, release).Start()
		for _, password := range []string{"", redistest.ClientPassword} {
			if _, err := agent.Get[wire.Catalog](t.Context(), n.AgentAddress(), wire.CatalogPath, password); !strings.Contains(fmt.Sprint(err), "401") {
				t.Errorf("the password %q gave %v", password, err)
			}
		}
		info, err := agent.Get[agent.Info](t.Context(), n.AgentAddress(), agent.InfoPath, redistest.ControlPassword)
		if err != nil || info.Protocol != agent.Protocol || !slices.Contains(info.Capabilities, wire.CatalogPath) {
			t.Errorf("got %+v, %v", info, err)
		}
		for _, login := range []wire.Login{{}, {User: wire.ControlUser, Password: redistest.ClientPassword}} {
			login.Address = n.Address()
			if conn, err := wire.Dial(t.Context(), login); err == nil {
				conn.Close()
				t.Errorf("%+v was let in", login)
			}
		}
	})
}

func TestCatalogHasDefaultsAndNotThePodsSettings(t *testing.T) {
	redistest.OnEach(t, products, func(t *testing.T, release tools.RedisServer) {
		n := newNode(t, release)
		n.Settings = map[string]string{"maxmemory": "50mb", "cluster-node-timeout": "9000"}
		got, err := agent.Get[wire.Catalog](t.Context(), n.Start().AgentAddress(), wire.CatalogPath, redistest.ControlPassword)
		if err != nil || got.Defaults["maxmemory"] != "0" || got.Defaults["cluster-node-timeout"] != "5000" || got.Defaults["masterauth"] != "" {
			t.Errorf("got %v, %v", got.Defaults, err)
		}
		if !slices.Contains(got.Fixed, "databases") || !slices.Contains(got.Fixed, "dir") || slices.Contains(got.Fixed, "save") {
			t.Errorf("the fixed settings are %v", got.Fixed)
		}
	})
}

func awaitReadiness(t *testing.T, n *redistest.Node, want int) {
	t.Helper()
	redistest.Eventually(t, func() error {
		response, err := (&http.Client{Transport: &http.Transport{}}).Get("http://" + n.AgentAddress() + agent.ReadyPath)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != want {
			return fmt.Errorf("%s answers %s", n.Member, response.Status)
		}
		return nil
	})
}

func TestReadyOnceJoinedAndSynced(t *testing.T) {
	redistest.OnEach(t, products, func(t *testing.T, release tools.RedisServer) {
		awaitReadiness(t, newNode(t, release).Start(), http.StatusServiceUnavailable)

		c := redistest.NewCluster(t, release, 1, 1)
		c.Spec.Target.Settings = plan.Settings{"repl-diskless-sync-delay": "3600"}
		c.Until(func(plan.Verdict) bool { return slices.ContainsFunc(c.Taken, isReplicate) })
		member, replicas := c.Shard(0)
		primary, replica := c.Nodes[member.Name], c.Nodes[replicas[0].Name]
		awaitReadiness(t, primary, http.StatusOK)
		awaitReadiness(t, replica, http.StatusServiceUnavailable)
		primary.Must("CONFIG", "SET", "repl-diskless-sync-delay", "0")
		awaitReadiness(t, replica, http.StatusOK)
		primary.Kill()
		awaitReadiness(t, replica, http.StatusOK)
	})
}

func isReplicate(step plan.Step) bool {
	_, ok := step.(planner.Replicate)
	return ok
}

func TestAPrimaryThatLostItsDataDoesNotStartAgain(t *testing.T) {
	redistest.OnEach(t, products, func(t *testing.T, release tools.RedisServer) {
		n := newNode(t, release)
		n.Ephemeral = true
		if err := n.Start().Stop(); err != nil {
			t.Errorf("stopping gave %v", err)
		}
		n.Start().Must("CLUSTER", "ADDSLOTS", "1") // Without slots it had nothing to lose.
		n.Must("CLUSTER", "SAVECONFIG")
		n.Kill()
		if status := agent.ExitStatus(n.Stop()); status != 137 {
			t.Errorf("a killed server gave the status %d", status)
		}
		if status := agent.ExitStatus(n.Start().Stop()); status != agent.ExitNeedsNewPod {
			t.Errorf("starting again gave the status %d", status)
		}
		if n.Ephemeral = false; !n.Start().Running() {
			t.Errorf("with a volume it gave %v", n.Stop())
		}
	})
}
