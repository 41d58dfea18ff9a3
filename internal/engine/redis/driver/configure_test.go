package driver_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"theseus.dev/theseus/internal/engine/redis/driver"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/redistest"
	"theseus.dev/theseus/test/tools"
)

func TestConfiguresAsARestartWould(t *testing.T) {
	redistest.OnEach(t, append(current, "redis-7.2"), func(t *testing.T, release tools.RedisServer) {
		wanted := plan.Settings{
			"maxmemory":                  "100mb",
			"cluster-node-timeout":       "7000",
			"save":                       "3600 1 300 100",
			"client-output-buffer-limit": "pubsub 1mb 1mb 10",
			"proc-title-template":        "a \"b\" 'c' \\x41\nport 1\r\n# é",
		}
		network := redistest.NewNetwork(t)
		live := redistest.NewNode(t, release, "live", network.NextIP()).Start()
		restarted := redistest.NewNode(t, release, "restarted", network.NextIP())
		restarted.Settings = wanted
		keys := slices.Sorted(maps.Keys(wanted))
		defaults, configure := settingsOf(live, keys), configurer(t, live)

		for _, settings := range []plan.Settings{{"client-output-buffer-limit": "normal 5mb 5mb 5"}, wanted} {
			if err := configure(keys, settings); err != nil {
				t.Fatal(err)
			}
		}
		if got, want := settingsOf(live, keys), settingsOf(restarted.Start(), keys); !maps.Equal(got, want) {
			t.Errorf("the server has %q, and a restarted one %q", got, want)
		}
		if err := configure(append(keys, "never-existed"), nil); err != nil || !maps.Equal(settingsOf(live, keys), defaults) {
			t.Errorf("after a reset the server has %q, want %q: %v", settingsOf(live, keys), defaults, err)
		}

		for key, value := range map[string]string{"maxmemory-policy": "nonsense", "no-such-key": "1", "databases": "2"} {
			err := configure([]string{"maxmemory", key}, plan.Settings{"maxmemory": "1gb", key: value})
			refusal, ok := errors.AsType[*plan.RefusedError](err)
			if !ok || refusal.Reason != plan.ReasonBadConfig || !strings.Contains(refusal.Message, key) || live.Setting("maxmemory") != "0" {
				t.Errorf("setting %s gave %v and left maxmemory at %s", key, err, live.Setting("maxmemory"))
			}
		}
	})
}

func settingsOf(n *redistest.Node, keys []string) map[string]string {
	values := map[string]string{}
	for _, key := range keys {
		values[key] = n.Setting(key)
	}
	return values
}

func configurer(t *testing.T, n *redistest.Node) func([]string, plan.Settings) error {
	t.Helper()
	d := redistest.NewDriver(t)
	redistest.Eventually(t, func() error {
		fixed := d.Observe(t.Context(), []driver.Target{n.Target()}).FixedSettings
		if !slices.Contains(fixed, "databases") || slices.Contains(fixed, "maxmemory") {
			return errors.New("the fixed settings are " + strings.Join(fixed, " "))
		}
		return nil
	})
	return func(keys []string, settings plan.Settings) error {
		return d.Start(t.Context(), []plan.Step{plan.Configure{Member: &plan.Member{Name: n.Member}, Keys: keys, Settings: settings}})
	}
}
