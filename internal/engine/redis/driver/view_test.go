package driver

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"theseus.dev/theseus/internal/engine/redis/planner"
)

// The lines of a cluster of the primaries a and b and a's replica c, when all is well.
const (
	lineA = "A 10.0.0.1:6379@16379,a.ours master - 0 0 1 connected 0-99"
	lineB = "B 10.0.0.2:6379@16379,b.ours master - 0 0 2 connected 100-16383"
	lineC = "C 10.0.0.3:6379@16379,c.ours slave A 0 0 1 connected"
)

// serverWith returns the server that has these lines, the first being its own.
func serverWith(t *testing.T, lines ...string) *server {
	t.Helper()
	fields := strings.Fields(lines[0])
	fields[2] = "myself," + fields[2]
	table, err := parseTable(strings.Join(append([]string{strings.Join(fields, " ")}, lines[1:]...), "\n"))
	if err != nil {
		t.Fatal(err)
	}
	target := Target{Member: strings.ToLower(table.self.id), IP: table.self.address.ip, Port: 6379}
	return &server{target, &session{}, &state{table: table}}
}

func describe(servers ...*server) *planner.Servers {
	return newView(servers).describe(func(hostname string) (string, bool) { return strings.CutSuffix(hostname, ".ours") })
}

func with(line, old, replacement string) string { return strings.Replace(line, old, replacement, 1) }

func TestGaps(t *testing.T) {
	for name, test := range map[string]struct {
		known, actual string
		want          gap
	}{
		"same primary":     {lineB, lineB, noGap},
		"same replica":     {lineC, lineC, noGap},
		"replica's epoch":  {with(lineC, "0 0 1", "0 0 0"), lineC, noGap},
		"unknown":          {lineC, lineB, unreached},
		"old address":      {with(lineB, "10.0.0.2", "10.0.0.9"), lineB, unreached},
		"no address":       {with(lineB, "10.0.0.2:6379@16379", ":0@0"), lineB, unreached},
		"handshake":        {"X 10.0.0.2:6379@16379 handshake - 0 0 0 connected", lineB, settling},
		"no link":          {with(lineB, "connected", "disconnected"), lineB, settling},
		"suspected":        {with(lineB, "master", "master,fail?"), lineB, suspected},
		"no host name":     {with(lineB, ",b.ours", ""), lineB, noGap},
		"old role":         {with(lineC, "slave A", "master -"), lineC, outdated},
		"old primary":      {with(lineC, "slave A", "slave B"), lineC, outdated},
		"old slots":        {with(lineB, "100-", "101-"), lineB, outdated},
		"slot on the move": {with(lineB, "100-", "101-"), lineB + " [100->-A]", noGap},
		"old epoch":        {lineB, with(lineB, "0 0 2", "0 0 3"), outdated},
		"shared epoch":     {with(lineB, "0 0 2", "0 0 1"), with(lineB, "0 0 2", "0 0 1"), outdated},
	} {
		s, peer := serverWith(t, lineA, test.known), serverWith(t, test.actual, lineA)
		if got := newView([]*server{s, peer}).gap(s, peer); got != test.want {
			t.Errorf("%s: gap %d, want %d", name, got, test.want)
		}
	}
}

func TestAbsentNodesAreMergedFromAllAccounts(t *testing.T) {
	got := describe(
		serverWith(t, lineA, lineB, with(lineC, ",c.ours", ""), "H 10.0.0.8:6379@16379 handshake - 0 0 0 disconnected"),
		serverWith(t, lineB, lineA, with(lineC, "slave A", "master,fail -")+" 7", "F ::1:6379@16379,f.theirs slave B 0 0 2 connected"),
	).Absent
	want := []planner.Node{{ID: "C", Member: "c", Heard: true, Slots: planner.Slots{{First: 7, Last: 7}}}, {ID: "F", Foreign: true, Heard: true, Follows: "B"}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestOwnersThatDoNotKnowEachOtherAreStrangers(t *testing.T) {
	got := describe(serverWith(t, lineA), serverWith(t, lineB, lineA), serverWith(t, lineC)).Answered
	if !slices.Equal(got["a"].Strangers, []string{"b"}) || got["b"].Strangers != nil || got["c"].Strangers != nil {
		t.Errorf("got %v, %v and %v", got["a"].Strangers, got["b"].Strangers, got["c"].Strangers)
	}
}

func TestMarksAreMergedAndFollowAFailover(t *testing.T) {
	got := describe(serverWith(t, lineB+" [5-<-A] [6-<-C]", lineA, lineC), serverWith(t, lineC+" [5->-B]")).Answered
	want := []planner.Move{{From: "A", To: "B", Slots: planner.Slots{{First: 5, Last: 6}}}}
	if !reflect.DeepEqual(got["b"].Moves, want) || got["c"].Moves != nil {
		t.Errorf("got %+v and %+v", got["b"].Moves, got["c"].Moves)
	}
}

func TestSyncedNeedsThePrimarysOwnHistory(t *testing.T) {
	primary, replica := serverWith(t, lineA, lineC), serverWith(t, lineC, lineA)
	primary.history, primary.offset = "first", 10
	replica.history, replica.offset, replica.linked = "first", 7, true
	if got := describe(primary, replica).Answered["c"]; !got.Synced || got.Lag != 3 {
		t.Errorf("a linked replica is %+v", got)
	}
	primary.history = "after a restart"
	if describe(primary, replica).Answered["c"].Synced {
		t.Error("a link to an earlier process counts as synced")
	}
}

func TestMeetingsBackOff(t *testing.T) {
	m, start := meetings{}, time.Unix(0, 0)
	var sent []int
	for ms := 0; ms < 6000; ms += 25 {
		if m.due(need{"a", "b", outdated}, start.Add(time.Duration(ms)*time.Millisecond)) {
			sent = append(sent, ms)
		}
	}
	if want := []int{25, 225, 625, 1425, 3025, 5025}; !slices.Equal(sent, want) {
		t.Errorf("sent at %v ms, want %v", sent, want)
	}
}

func TestThrottleKeepsItsRateAndSavesNothingUp(t *testing.T) {
	throttle, now := throttle{perSecond: 100}, time.Unix(0, 0)
	for range 2 {
		moved := 0
		for end := now.Add(10 * time.Second); now.Before(end); {
			granted, wait := throttle.reserve(128, batchPeriod, now)
			if granted > 10 || wait > longestThrottle {
				t.Fatalf("granted %d after %s", granted, wait)
			}
			moved, now = moved+granted, now.Add(wait)
		}
		if moved != 1010 {
			t.Errorf("%d slots in ten seconds, want 1000 and the first batch", moved)
		}
		now = now.Add(time.Hour)
	}
}
