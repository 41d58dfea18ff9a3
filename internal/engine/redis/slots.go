package redis

import (
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/plan"
)

var _ engine.SlotCounter = model{}

func (m model) SlotsByGroup(cluster *plan.Cluster) map[string]int {
	var claims planner.Slots
	counts := map[string]int{}
	for _, member := range cluster.Members {
		if s := m.servers.Answered[member.Name]; s != nil && s.Follows == "" {
			claims = append(claims, s.Slots...)
			counts[member.Group] += s.Slots.Count()
		}
	}
	if claims.Count() != planner.SlotCount || planner.NewSlots(claims...).Count() != planner.SlotCount {
		return nil
	}
	return counts
}
