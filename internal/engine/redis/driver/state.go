package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/engine/redis/wire"
)

// state is what a server says at one moment.
type state struct {
	*table
	jobs []job

	// lineage is the shard ID, and empty if the server did not give it.
	lineage string

	runID, outline           string
	serving, loading, linked bool
	currentEpoch             int64
	// history names the stream of writes that the server holds, and offset says how much of it.
	history string
	offset  int64

	keys, usedMemory, maxMemory int64
	// otherDatabases is true if some keys are not in database 0.
	otherDatabases bool
}

// readState asks for the jobs first, so that one that has ended shows in the slots, and for INFO
// after the table, so that a link that is up is never one to an earlier primary.
func (s *session) readState(ctx context.Context) (*state, error) {
	commands := []wire.Command{{"CLUSTER", "MYSHARDID"}}
	listJobs, hasJobs := jobsCommand(s.software.Migration)
	if hasJobs {
		commands = append(commands, listJobs)
	}
	replies := s.Pipeline(ctx, wire.Patience, slices.Concat(commands, []wire.Command{{"CLUSTER", "NODES"}}, s.countCommands())...)
	st, err := parseState(replies[len(commands):])
	if err != nil {
		return nil, err
	}
	st.lineage, _ = replies[0].Text() // a server that is loading may refuse to say
	// Only primaries move slots, and a replica may refuse to say.
	if hasJobs && st.self.primary {
		st.jobs, err = readJobs(s.software.Migration, replies[1])
	}
	return st, err
}

func (s *session) countCommands() []wire.Command {
	info := wire.Command{"INFO", "server", "memory", "persistence", "replication", "keyspace"}
	if strings.HasPrefix(s.software.Version, "6.") {
		info = info[:1] // It takes no list of sections.
	}
	return []wire.Command{{"CLUSTER", "INFO"}, info}
}

func parseState(replies []wire.Reply) (*state, error) {
	nodes, nodesErr := replies[0].Text()
	st, err := parseCounts(replies[1:])
	if err = cmp.Or(nodesErr, err); err != nil {
		return nil, err
	}
	st.table, err = parseTable(nodes)
	return st, err
}

func parseCounts(replies []wire.Reply) (*state, error) {
	cluster, clusterErr := replies[0].Info()
	info, infoErr := replies[1].Info()
	if err := cmp.Or(clusterErr, infoErr); err != nil {
		return nil, err
	}
	return newState(cluster, info)
}

// newState leaves the table out.
func newState(cluster, info wire.Fields) (*state, error) {
	st := &state{
		runID:   strings.Clone(info["run_id"]),
		history: strings.Clone(info["master_replid"]),
		outline: outline(cluster, info),
		serving: cluster["cluster_state"] == "ok",
		loading: info.Loading(),
		linked:  info.Linked(),
	}
	var errs [5]error
	st.currentEpoch, errs[0] = cluster.Int("cluster_current_epoch")
	st.offset, errs[1] = info.Int("master_repl_offset")
	st.usedMemory, errs[2] = info.Int("used_memory")
	st.maxMemory, errs[3] = info.Int("maxmemory")
	errs[4] = st.countKeys(info)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	return st, nil
}

// countKeys reads lines such as db0:keys=12,expires=0. An empty database has none.
func (st *state) countKeys(info wire.Fields) error {
	for name, value := range info {
		if !strings.HasPrefix(name, "db") {
			continue
		}
		var keys int64
		if _, err := fmt.Sscanf(value, "keys=%d", &keys); err != nil {
			return fmt.Errorf("the server gave %q for %s", value, name)
		}
		st.keys += keys
		st.otherDatabases = st.otherDatabases || name != "db0" && keys > 0
	}
	return nil
}

// copies tells whether a replica is receiving the writes of this primary. A link can look alive
// for a minute after its other end is gone, but not with the history of a later process.
func (st *state) copies(primary *state) bool {
	return st.linked && !st.loading && st.self.follows == primary.self.id &&
		primary.self.primary && st.history == primary.history
}

// unfinished leaves out a Valkey replica's copy of its primary's marks.
func (st *state) unfinished() []planner.Move {
	if !st.self.primary {
		return nil
	}
	moves := slices.Clone(st.open)
	for _, j := range st.jobs {
		if !j.ended {
			moves = append(moves, j.Move)
		}
	}
	return moves
}
