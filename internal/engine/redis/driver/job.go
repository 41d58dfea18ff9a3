package driver

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/engine/redis/wire"
)

// job is an atomic move that a server is running or remembers.
type job struct {
	planner.Move
	name    string
	created int64
	// ended is true once the servers will do no more about it, and succeeded if the slots moved.
	ended, succeeded bool
}

// jobsCommand lists a server's jobs. A server with only the classic protocol has none.
func jobsCommand(protocol planner.Migration) (wire.Command, bool) {
	if protocol == planner.AtomicImport {
		return wire.Command{"CLUSTER", "MIGRATION", "STATUS", "ALL"}, true
	}
	return wire.Command{"CLUSTER", "GETSLOTMIGRATIONS"}, protocol == planner.AtomicExport
}

func readJobs(protocol planner.Migration, reply wire.Reply) ([]job, error) {
	records, err := reply.Records()
	if err != nil {
		return nil, err
	}
	jobs := make([]job, len(records))
	for i, record := range records {
		if jobs[i], err = parseJob(protocol, record); err != nil {
			return nil, fmt.Errorf("reading a slot migration: %w", err)
		}
	}
	return jobs, nil
}

// parseJob takes a state that it does not know for a running one.
func parseJob(protocol planner.Migration, record wire.Fields) (job, error) {
	j, slots := valkeyJob(record), record["slot_ranges"]
	if protocol == planner.AtomicImport {
		j, slots = redisJob(record), record["slots"]
	}
	if j.name == "" || record["state"] == "" {
		return job{}, errors.New("it has no name or no state")
	}
	var slotsErr, timeErr error
	j.Slots, slotsErr = parseSlots(strings.Fields(strings.ReplaceAll(slots, ",", " ")))
	j.created, timeErr = record.Int("create_time")
	return j, errors.Join(slotsErr, timeErr)
}

// redisJob knows that a target tries a failed import again by itself, until it is cancelled.
func redisJob(record wire.Fields) job {
	state := record["state"]
	end, _ := record.Int("end_time")
	givenUp := state == "failed" && (record["operation"] != "import" || end > 0)
	return job{
		Move:      planner.Move{From: record["source"], To: record["dest"], Atomic: true, Problem: record["last_error"]},
		name:      record["id"],
		ended:     state == "completed" || state == "canceled" || givenUp,
		succeeded: state == "completed",
	}
}

func valkeyJob(record wire.Fields) job {
	state := record["state"]
	return job{
		Move:      planner.Move{From: record["source_node"], To: record["target_node"], Atomic: true, Problem: record["message"]},
		name:      record["name"],
		ended:     slices.Contains([]string{"success", "cancelled", "failed"}, state),
		succeeded: state == "success",
	}
}

// latestJob finds the newest job between two nodes. Valkey's times are whole seconds, so among
// equals a running job wins, and then the one listed first.
func latestJob(jobs []job, from, to string) (latest job, found bool) {
	for _, j := range jobs {
		if j.From != from || j.To != to {
			continue
		}
		if !j.ended {
			return j, true
		}
		if !found || j.created > latest.created {
			latest, found = j, true
		}
	}
	return latest, found
}
