package driver

import (
	"slices"
	"testing"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/engine/redis/wire"
)

const (
	ownLine     = "A 10.0.0.1:6379@16379,a.ours myself,master - 0 0 1 connected 0-99 120 [5->-B] [100-<-B]\n"
	clusterInfo = "cluster_state:ok\r\ncluster_current_epoch:2\r\n"
	serverInfo  = "# Memory\r\nused_memory:9\r\nmaxmemory:0\r\nmaster_repl_offset:4\r\ndb0:keys=3,expires=0\r\ndb2:keys=1,expires=0\r\n"
)

func TestAFailedReadIsNeverZero(t *testing.T) {
	st, err := stateOf(ownLine, clusterInfo, serverInfo)
	if err != nil || st.keys != 4 || !st.otherDatabases || st.self.slots.String() != "0-99,120" || len(st.open) != 2 {
		t.Fatalf("got %+v, %v", st, err)
	}
	for name, texts := range map[string][3]string{
		"no own line": {lineB, clusterInfo, serverInfo},
		"cut short":   {ownLine + lineB[:30], clusterInfo, serverInfo},
		"bad slot":    {with(ownLine, "120", "16384"), clusterInfo, serverInfo},
		"bad mark":    {with(ownLine, "->-B", ""), clusterInfo, serverInfo},
		"no epoch":    {ownLine, "", serverInfo},
		"no memory":   {ownLine, clusterInfo, with(serverInfo, "used_memory", "other")},
		"bad keys":    {ownLine, clusterInfo, with(serverInfo, "keys=3", "keys=")},
	} {
		if _, err := stateOf(texts[0], texts[1], texts[2]); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func jobRecord(operation, state, slots string) wire.Fields {
	return wire.Fields{
		"id": "1", "name": "1", "operation": operation, "state": state,
		"slots": slots, "slot_ranges": slots, "create_time": "5", "end_time": "-1",
	}
}

func TestWhichJobsHaveEnded(t *testing.T) {
	for _, test := range []struct {
		protocol         planner.Migration
		operation, state string
		ended, succeeded bool
	}{
		{planner.AtomicImport, "import", "completed", true, true},
		{planner.AtomicImport, "import", "canceled", true, false},
		{planner.AtomicImport, "import", "failed", false, false},
		{planner.AtomicImport, "migrate", "failed", true, false},
		{planner.AtomicImport, "migrate", "of a later release", false, false},
		{planner.AtomicExport, "EXPORT", "success", true, true},
		{planner.AtomicExport, "EXPORT", "cancelled", true, false},
		{planner.AtomicExport, "IMPORT", "failed", true, false},
		{planner.AtomicExport, "IMPORT", "receiving-snapshot", false, false},
	} {
		j, err := parseJob(test.protocol, jobRecord(test.operation, test.state, "0-5 9-9"))
		if err != nil || j.ended != test.ended || j.succeeded != test.succeeded || j.Slots.Count() != 7 {
			t.Errorf("%+v: got %+v, %v", test, j, err)
		}
	}
}

func checkSlots(t *testing.T, slots planner.Slots) {
	t.Helper()
	if len(slots.Minus(planner.AllSlots())) > 0 || !slices.Equal(slots, planner.NewSlots(slots...)) {
		t.Errorf("%v is not a set of slots", slots)
	}
}

func FuzzState(f *testing.F) {
	f.Add(ownLine+lineB+"\n"+lineC, clusterInfo, serverInfo)
	f.Fuzz(func(t *testing.T, nodes, cluster, info string) {
		st, err := stateOf(nodes, cluster, info)
		if err != nil {
			return
		}
		described := describe(&server{Target{Member: "a"}, &session{}, st})
		checkSlots(t, described.Answered["a"].Slots)
		for _, absent := range described.Absent {
			checkSlots(t, absent.Slots)
		}
	})
}

func FuzzJob(f *testing.F) {
	f.Add("import", "failed", "0-5 9-9,12")
	f.Fuzz(func(t *testing.T, operation, state, slots string) {
		for _, protocol := range []planner.Migration{planner.AtomicImport, planner.AtomicExport} {
			if j, err := parseJob(protocol, jobRecord(operation, state, slots)); err == nil {
				checkSlots(t, j.Slots)
			}
		}
	})
}

func stateOf(nodes, cluster, info string) (*state, error) {
	st, err := newState(wire.ParseInfo(cluster), wire.ParseInfo(info))
	if err == nil {
		st.table, err = parseTable(nodes)
	}
	return st, err
}
