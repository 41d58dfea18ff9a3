package cassandraagent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"theseus.dev/theseus/internal/engine/cassandra/agent/jolokia"
)

const byDatacenter = "NetworkTopologyStrategy"

// replication is that of a keyspace.
type replication struct {
	strategy string
	// factors are all above 0. A strategy that ignores datacenters has at most one, under "".
	factors map[string]int
}

func readReplication(into *string, keyspace string) jolokia.Request {
	return jolokia.Call(into, storageService, "getKeyspaceReplicationInfo", keyspace)
}

// parseReplication reads a text such as "NetworkTopologyStrategy {east=3, west=3/1}".
func parseReplication(info string) (replication, error) {
	strategy, options, opened := strings.Cut(info, " {")
	options, closed := strings.CutSuffix(options, "}")
	if !opened || !closed {
		return replication{}, fmt.Errorf("the replication %q cannot be read", info)
	}
	r := replication{strategy: strategy, factors: map[string]int{}}
	for option := range strings.SplitSeq(options, ", ") {
		name, value, _ := strings.Cut(option, "=")
		if option == "" || (strategy == byDatacenter) == (name == "replication_factor") {
			continue
		}
		if strategy != byDatacenter {
			name = ""
		}
		all, _, _ := strings.Cut(value, "/") // What follows is how many of them are transient.
		factor, err := strconv.Atoi(all)
		if err != nil {
			return replication{}, fmt.Errorf("the replication %q cannot be read", info)
		}
		if factor > 0 {
			r.factors[name] = factor
		}
	}
	return r, nil
}

func (r replication) factorIn(datacenter string) int { return r.factors[datacenter] + r.factors[""] }

// keyspace is one that the server has. One that is local to each node has no strategy.
type keyspace struct {
	name string
	replication
}

func (k keyspace) local() bool { return k.strategy == "" }

// keyspaces returns them all, in order.
func (m *member) keyspaces(ctx context.Context) ([]keyspace, error) {
	var names, distributed []string
	err := m.ask(ctx, jolokia.Read(&names, storageService, "Keyspaces"), jolokia.Read(&distributed, storageService, "NonLocalStrategyKeyspaces"))
	if err != nil {
		return nil, err
	}
	if len(names) == 0 || len(distributed) == 0 {
		return nil, errors.New("the server lists no keyspaces")
	}
	slices.Sort(names)
	infos, requests := make([]string, len(names)), make([]jolokia.Request, len(names))
	for i, name := range names {
		requests[i] = readReplication(&infos[i], name)
	}
	if err := m.ask(ctx, requests...); err != nil {
		return nil, err
	}
	keyspaces := make([]keyspace, len(names))
	for i, name := range names {
		keyspaces[i].name = name
		if !slices.Contains(distributed, name) {
			continue
		}
		if keyspaces[i].replication, err = parseReplication(infos[i]); err != nil {
			return nil, fmt.Errorf("the keyspace %s: %w", name, err)
		}
	}
	return keyspaces, nil
}
