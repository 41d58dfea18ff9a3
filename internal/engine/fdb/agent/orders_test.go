package fdbagent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/fdb/wire"
)

func TestOrdersStayOneCommand(t *testing.T) {
	double := wire.Configuration{Redundancy: "double", Engine: "ssd-2", Logs: 2, CommitProxies: 1, GRVProxies: 1, Resolvers: 1}
	for want, order := range map[string]wire.Order{
		"configure new double ssd-2 logs=2 commit_proxies=1 grv_proxies=1 resolvers=1": {Kind: wire.Create, Configuration: double},
		"exclude no_wait locality_instance_id:c-1 locality_instance_id:all":            {Kind: wire.Exclude, Members: []string{"c-1", "all"}},
		"coordinators a.b:4500:tls c.d:4500:tls":                                       {Kind: wire.ChangeCoordinators, Coordinators: []string{"a.b:4500:tls", "c.d:4500:tls"}},
	} {
		if got, err := commandsFor(order, time.Now()); err != nil || !slices.Equal(got, []string{want}) {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
	for _, order := range []wire.Order{
		{Kind: "kill"},
		{Kind: wire.Include},
		{Kind: wire.Exclude, Members: []string{"c-1 FORCE"}},
		{Kind: wire.BeginMaintenance, Domain: `a; clearrange "" \xff`},
		{Kind: wire.BeginMaintenance},
		{Kind: wire.Reconfigure, Configuration: wire.Configuration{Redundancy: "FORCE", Engine: "ssd-2"}},
		{Kind: wire.Reconfigure, Configuration: wire.Configuration{Redundancy: "double", Engine: "new"}},
	} {
		if got, err := commandsFor(order, time.Now()); err == nil {
			t.Errorf("%+v gives %q, want a refusal", order, got)
		}
	}
}

func newTestMember(t *testing.T, settings map[string]string) *member {
	a := &Agent{Pod: agent.Pod{IP: "fd00::1", DataDir: t.TempDir(), Settings: settings}, Identity: Identity{Hostname: "h", Zone: "a", Node: "n1"}}
	return &member{Agent: a, volume: volume{a.DataDir}, joined: make(chan struct{}, 1)}
}

func TestCommand(t *testing.T) {
	command := newTestMember(t, map[string]string{wire.SettingMemory: "2048", wire.SettingByNode: "true", "a_knob": "x --class log"}).command("r")
	line := strings.Join(command, "|")
	for _, want := range []string{"|--public-address|[fd00::1]:4500|", "|--locality-zoneid|n1|", "|--memory|1792MiB|--cache-memory|448MiB|"} {
		if !strings.Contains(line, want) {
			t.Errorf("%s lacks %s", line, want)
		}
	}
	if last := command[len(command)-1]; last != "--knob-a_knob=x --class log" || strings.Contains(line, wire.SettingMemory) {
		t.Errorf("the knobs are wrong in %s", line)
	}
}

func TestJoinKeepsToOneDatabase(t *testing.T) {
	m := newTestMember(t, nil)
	join := func(meant, description, id, coordinator string) error {
		return m.join(t.Context(), wire.Join{For: meant, Connection: wire.Connection{Description: description, ID: id, Coordinators: []string{coordinator}}})
	}
	if join("other", "db", "1", "a:4500") == nil || join("h", "db", "1", "a:4500\n#") == nil {
		t.Error("took an order for another member, or a broken string")
	}
	if err := join("h", "db", "1", "a:4500"); err != nil {
		t.Fatal(err)
	}
	if join("h", "second", "1", "a:4500") == nil {
		t.Error("joined a second database")
	}
	if err := join("h", "db", "2", "b:4500"); err != nil {
		t.Fatal(err)
	}
	if state, err := m.state(t.Context()); err != nil || state.Connection.String() != "db:2@b:4500" || state.Used {
		t.Errorf("got %+v, %v", state, err)
	}
}

func TestCreateRefusesUsedVolume(t *testing.T) {
	for file, used := range map[string]bool{"coordination-0.fdq": false, "processId": false, "storage-1f.sqlite": true, "log2-V_7-1f.sqlite": true, "logqueue-V_7-1f-0.fdq": true} {
		m := newTestMember(t, nil)
		m.cli.program = "true"
		if err := os.Mkdir(m.volume.dataDir(), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(m.volume.dataDir(), file), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		if err := m.carryOut(t.Context(), wire.Create, nil); (err != nil) != used {
			t.Errorf("with %s: got %v", file, err)
		}
	}
}

func TestVolumeRefusesOlderProtocol(t *testing.T) {
	v := volume{t.TempDir()}
	if err := v.markRelease("7.4.6"); err != nil {
		t.Fatal(err)
	}
	for release, readable := range map[string]bool{"7.3.79": false, "7.4.1": true, "7.10.0": true, "8.0.0": true} {
		if err := v.checkReadableBy(release); (err == nil) != readable {
			t.Errorf("%s: got %v", release, err)
		}
	}
}
