package fdbagent

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"theseus.dev/theseus/internal/engine/fdb/wire"
)

func recorded(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func recordedStatus(t *testing.T, name string) wire.Database {
	t.Helper()
	db, err := parseStatus(recorded(t, name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	return db
}

func TestStatus(t *testing.T) {
	type gist struct {
		Problem                                      string
		Answered, NeverCreated, Recovered, LogsWhole bool
		Processes                                    int
		Copies                                       *int
		Unreachable, Excluded                        []string
		Maintenance                                  string
	}
	all := []string{"localhost:4703", "localhost:4704", "localhost:4705"}
	for name, want := range map[string]gist{
		"no-quorum":     {Problem: "unable to reach a quorum of coordinators", Unreachable: all},
		"never-created": {Problem: "its recovery is at configuration_never_created", Answered: true, NeverCreated: true, Processes: 6},
		"recovering":    {Problem: "its recovery is at reading_coordinated_state", Answered: true, LogsWhole: true, Processes: 6},
		"whole":         {Answered: true, Recovered: true, LogsWhole: true, Processes: 6, Copies: new(2)},
		// The copies look whole, and only the missing process shows the loss.
		"storage-down-in-maintenance": {Answered: true, LogsWhole: true, Processes: 5, Copies: new(2), Maintenance: "a"},
		"zone-down":                   {Answered: true, Processes: 4, Unreachable: all[:1], Maintenance: "a"},
		"excluded":                    {Answered: true, Recovered: true, LogsWhole: true, Processes: 6, Copies: new(2), Excluded: []string{"c-2"}},
	} {
		db := recordedStatus(t, name)
		got := gist{db.Problem, db.Answered, db.NeverCreated, db.Recovered, db.LogsWhole, len(db.Processes), db.Copies, db.Unreachable, db.Excluded, db.Maintenance.Domain}
		if diff := cmp.Diff(want, got); diff != "" || db.Available != (want.Problem == "") {
			t.Errorf("%s: available is %t; -want +got:\n%s", name, db.Available, diff)
		}
	}
}

func TestStatusOfProcesses(t *testing.T) {
	db := recordedStatus(t, "whole")
	if want := (wire.Configuration{Redundancy: "double", Engine: "ssd-2", Logs: 2, CommitProxies: 1, GRVProxies: 1, Resolvers: 1}); db.Configuration != want {
		t.Errorf("the configuration is %+v", db.Configuration)
	}
	if p := db.Processes[0]; p.Member != "c-0" || p.Run != "run0" || p.Domain != "a" || p.LagSeconds == nil || *p.LagSeconds < 1 ||
		!slices.Equal(p.Engines, []string{"ssd-2"}) || p.FreeBytes <= 0 || p.TotalBytes < p.FreeBytes {
		t.Errorf("the storage process is %+v", p)
	}
	if p := db.Processes[3]; !slices.Contains(p.Roles, "coordinator") || p.LagSeconds != nil {
		t.Errorf("the log process is %+v", p)
	}
}

func TestStatusOfClientsAndFigures(t *testing.T) {
	db := recordedStatus(t, "whole")
	// Of all the runs of fdbcli, two were not made as an agent's.
	if len(db.Clients) != 2 || db.Clients[0].Release != "7.3.79" {
		t.Errorf("the clients are %+v", db.Clients)
	}
	if f := db.Figures; *f.ToleranceForData != 1 || *f.CommitSeconds <= 0 || f.MovingBytes == nil || f.DataLagSeconds == nil || f.LogQueueBytes == nil {
		t.Errorf("the figures are %+v", f)
	}
}

func TestStatusDuringChanges(t *testing.T) {
	// One that has just started has no locality yet, and passes for no member.
	if p := recordedStatus(t, "excluded").Processes[0]; p.Member != "127.0.0.1:4702" || len(p.Roles) > 0 {
		t.Errorf("the excluded process is %+v", p)
	}
	migrating := recordedStatus(t, "migrating")
	if c := migrating.Configuration; !c.Migrating || !slices.ContainsFunc(migrating.Processes, func(p wire.Process) bool { return slices.Contains(p.Engines, c.Engine) }) {
		t.Errorf("no storage server has the engine of %+v", c)
	}
}

func TestProof(t *testing.T) {
	for name, want := range map[string]wire.Proof{
		"none":          {},
		"dead-draining": {Excluded: []string{"c-2"}, Draining: true},
		"drained":       {Excluded: []string{"c-2"}},
	} {
		got, err := parseProof(recorded(t, "proof-"+name+".txt"))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v; -want +got:\n%s", name, err, diff)
		}
	}
	draining := recorded(t, "proof-dead-draining.txt")
	if got, err := parseProof(draining[:strings.LastIndex(draining, "Range limited")]); err == nil {
		t.Errorf("output that ends before the second range gives %+v", got)
	}
}

func TestMaintenance(t *testing.T) {
	// The mark was recorded for a maintenance that began then.
	began := time.Unix(2_000_000_000, 0)
	for _, c := range []struct {
		name   string
		now    time.Time
		domain string
		ours   bool
	}{
		{"none", began, "", false},
		{"ours", began, "a", true},
		{"ours", began.Add(time.Hour), "a", false},
		{"anothers", began, "b", false},
		{"everywhere", began, wire.AllDomains, false},
	} {
		if got := parseMaintenance(recorded(t, "maintenance-"+c.name+".txt"), c.now); got.Domain != c.domain || got.Ours != c.ours {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestFailure(t *testing.T) {
	for name, want := range map[string]string{
		"exists":  "Database already exists!",
		"exit-0":  "passed redundant coordinators",
		"timeout": "exit 1: Specified timeout reached",
	} {
		status, stderr, _ := strings.Cut(recorded(t, "error-"+name+".txt"), "\n")
		var exit error
		if status != "exit 0" {
			exit = errors.New(status)
		}
		if err := failure(exit, "", stderr); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}

func TestServerOutput(t *testing.T) {
	if release, err := parseRelease(recorded(t, "version.txt")); release != "7.3.79" {
		t.Errorf("the release is %q, %v", release, err)
	}
	s := &server{log: io.Discard}
	for line := range strings.Lines(recorded(t, "knob-warnings.txt")) {
		_, _ = s.Write([]byte(line))
	}
	if got := s.refusedKnobs(); !slices.Equal(got, []string{"no_such", "max_commit_batch_interval"}) {
		t.Errorf("the refused knobs are %q", got)
	}
}

func FuzzParsers(f *testing.F) {
	for _, name := range []string{"no-quorum.json", "never-created.json", "whole.json", "proof-dead-draining.txt", "maintenance-ours.txt"} {
		f.Add(recorded(f, name))
	}
	f.Fuzz(func(t *testing.T, printed string) {
		if db, err := parseStatus(printed); err == nil && (db.Available == (db.Problem != "") || (db.Available && db.Connection.IsZero())) {
			t.Errorf("got %+v", db)
		}
		if _, err := parseProof(printed); err == nil && !strings.Contains(printed, "Range limited") {
			t.Error("a proof from no range")
		}
		if m := parseMaintenance(printed, time.Unix(2_000_000_000, 0)); m.Ours && !strings.Contains(printed, markKey) {
			t.Error("ours with no mark")
		}
	})
}
