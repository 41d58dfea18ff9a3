package redis

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/plan"
)

// model implements engine.Model.
type model struct {
	*planner.Engine
	servers *planner.Servers
}

func newModel(c v1alpha1.Cluster, servers *planner.Servers) model {
	return model{Engine: planner.New(plannerSpec(c), servers), servers: servers}
}

// Model implements engine.Engine.
func (Engine) Model(c v1alpha1.Cluster, encoded json.RawMessage) (engine.Model, error) {
	servers, err := engine.DecodeServers[planner.Servers](encoded)
	return newModel(c, servers), err
}

func (m model) Servers() (json.RawMessage, error) { return json.Marshal(m.servers) }

func (m model) Report(cluster *plan.Cluster, into v1alpha1.Cluster) string {
	var served planner.Slots
	shards := map[string]bool{}
	for _, member := range m.WithForeign(cluster) {
		if s := m.servers.Answered[member.Name]; s != nil && len(s.Slots) > 0 {
			shards[member.Group] = true
			if s.Serving && !s.Loading {
				served = append(served, s.Slots...)
			}
		}
	}
	redisOf(into).Status.Shards = int32(len(shards)) //nolint:gosec // at most one a slot
	if missing := planner.SlotCount - planner.NewSlots(served...).Count(); missing > 0 {
		return fmt.Sprintf("%d of %d slots are not seen to be served", missing, planner.SlotCount)
	}
	return ""
}

func (m model) Table(cluster *plan.Cluster) engine.Table {
	table := engine.Table{Header: []string{"SHARD", "MEMBER", "ROLE", "ZONE", "NODE", "SLOTS", "KEYS", "MEMORY", "LAG", "SERVER"}}
	byShard := slices.SortedStableFunc(slices.Values(m.WithForeign(cluster)), func(a, b *plan.Member) int {
		return cmp.Or(
			cmp.Compare(len(a.Group), len(b.Group)),
			cmp.Compare(a.Group, b.Group),
			plan.TrueFirst(m.role(a) == "primary", m.role(b) == "primary"),
		)
	})
	for _, member := range byShard {
		table.Add(append([]string{member.Group, member.Name, m.role(member), member.Zone, member.NodeOfPod()}, figures(m.servers.Answered[member.Name])...)...)
	}
	return table
}

// Cargo implements engine.Model.
func (m model) Cargo(member *plan.Member) engine.Cargo {
	server := cmp.Or(m.servers.Answered[member.Name], &planner.Server{})
	cargo := engine.Cargo{Role: m.role(member), Bytes: server.UsedMemory}
	if cargo.Role == "primary" && server.Slots.Count() == 0 {
		cargo.Role = "empty"
	}
	return cargo
}

func (m model) role(member *plan.Member) string {
	switch s := m.servers.Answered[member.Name]; {
	case s == nil:
		return member.Silence()
	case s.Loading:
		return "loading"
	case s.Follows == "":
		return "primary"
	case s.Synced:
		return "replica"
	default:
		return "syncing"
	}
}

// figures returns slots, keys, memory, lag and software.
func figures(s *planner.Server) []string {
	if s == nil {
		return make([]string, 5)
	}
	slots, lag, memory := "", "", engine.Size(s.UsedMemory)
	if s.Follows == "" {
		slots = strconv.Itoa(s.Slots.Count())
	} else if s.Synced {
		lag = engine.Size(s.Lag)
	}
	if s.MaxMemory > 0 {
		memory += " of " + engine.Size(s.MaxMemory)
	}
	return []string{slots, strconv.FormatInt(s.Keys, 10), memory, lag, s.Software.String()}
}
