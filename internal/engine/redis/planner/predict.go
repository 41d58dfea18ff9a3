package planner

import (
	"encoding/json"
	"slices"
	"strconv"

	"theseus.dev/theseus/internal/plan"
)

// Predict implements plan.Engine.
func (e *Engine) Predict(c *plan.Cluster, steps []plan.Step) {
	// New pods already show the wanted image, so only the others can say what it holds.
	before := make(map[string]*Server, len(steps))
	for _, m := range started(steps) {
		before[m.Name] = e.servers.Answered[m.Name]
		delete(e.servers.Answered, m.Name)
	}
	software := e.expected(c)
	for _, m := range started(steps) {
		if m.Pod.Image == e.spec.Target.Image {
			e.boot(m, before[m.Name], software)
		} else {
			e.boot(m, before[m.Name], Guess(m.Pod.Image, ""))
		}
	}
	for _, step := range steps {
		switch s := step.(type) {
		case plan.Remove:
			delete(e.servers.Answered, s.Member.Name)
		case plan.Halt:
			delete(e.servers.Answered, s.Member.Name)
		case plan.EndAdoption:
			e.servers.Old = nil
		case plan.Try:
			report, _ := json.Marshal(software) // a struct of strings and numbers always encodes
			c.Trial = &plan.Trial{Template: s.Group.Template, Report: string(report)}
		case effect:
			s.predict(e.servers)
		}
	}
	e.Settle(c)
}

func started(steps []plan.Step) []*plan.Member {
	var members []*plan.Member
	for _, step := range steps {
		switch s := step.(type) {
		case plan.Add:
			members = append(members, s.Member)
		case plan.Restart:
			members = append(members, s.Member)
		case plan.PutBack:
			members = append(members, s.Member)
		case plan.Evict:
			members = append(members, s.Member)
		}
	}
	return members
}

// boot predicts the server of a new pod. What a volume holds that no peer knows stays unknown.
func (e *Engine) boot(m *plan.Member, before *Server, software Software) {
	known := slices.IndexFunc(e.servers.Absent, func(n Node) bool { return n.Member == m.Name })
	var s *Server
	switch {
	case m.Claim != nil && before != nil:
		s = before
	case m.Claim != nil && m.Claim.Bound && known >= 0:
		node := e.servers.Absent[known]
		s = &Server{ID: node.ID, Follows: node.Follows, Slots: node.Slots}
		e.servers.Absent = slices.Delete(e.servers.Absent, known, known+1)
	case m.Claim == nil || !m.Claim.Bound:
		// The count keeps it from the ID that an earlier prediction gave a pod that is now missing.
		s = &Server{ID: m.Pod.UID + strconv.Itoa(len(e.servers.Absent))}
	default:
		if e.servers.Silent == nil {
			e.servers.Silent = map[string]string{}
		}
		e.servers.Silent[m.Name] = "what its volume holds is known once it runs"
		return
	}
	s.Software = software
	e.servers.Answered[m.Name] = s
}

// Settle implements plan.Engine: news spreads, jobs end, and replicas find their primary and sync.
func (e *Engine) Settle(c *plan.Cluster) {
	e.assumeOldCluster(c)
	byID := make(map[string]*Server, len(e.servers.Answered))
	for _, s := range e.servers.Answered {
		byID[s.ID] = s
	}
	var claims Slots
	for _, s := range e.servers.Answered {
		finishJobs(s, byID)
	}
	for _, s := range e.servers.Answered {
		claims = append(claims, s.Slots...)
		if demoted := byID[s.Follows]; demoted != nil && demoted.Follows != "" {
			s.Follows = demoted.Follows
		}
		s.Synced, s.Loading, s.Behind = byID[s.Follows] != nil, false, nil
		if s.Synced {
			s.Offset = max(s.Offset, 1)
		}
	}
	serving := NewSlots(claims...).Count() == SlotCount
	for _, s := range e.servers.Answered {
		s.Serving = serving
	}
}

func finishJobs(s *Server, byID map[string]*Server) {
	s.Moves = slices.DeleteFunc(s.Moves, func(move Move) bool {
		from, to := byID[move.From], byID[move.To]
		if !move.Atomic || move.Problem != "" || from == nil || to == nil {
			return false
		}
		from.Slots, to.Slots = from.Slots.Minus(move.Slots), to.Slots.Plus(move.Slots)
		dropKeysIfEmptied(from)
		return true
	})
}

func dropKeysIfEmptied(s *Server) {
	if len(s.Slots) == 0 {
		s.Keys = 0
	}
}

// effect is a step that says what it will do to the servers.
type effect interface {
	predict(servers *Servers)
}

func (s AssignSlots) predict(servers *Servers) {
	primary := servers.Answered[s.Member.Name]
	primary.Slots = primary.Slots.Plus(s.Slots)
}

func (s Replicate) predict(servers *Servers) {
	servers.Answered[s.Member.Name].Follows = servers.Answered[s.Primary.Name].ID
}

func (s Failover) predict(servers *Servers) {
	from, to := servers.Answered[s.From.Name], servers.Answered[s.To.Name]
	to.Follows, to.Slots, to.Keys = "", from.Slots, from.Keys
	from.Follows, from.Slots = to.ID, nil
}

func (s Promote) predict(servers *Servers) {
	heir := servers.Answered[s.Member.Name]
	lost := &servers.Absent[slices.IndexFunc(servers.Absent, func(n Node) bool { return n.ID == heir.Follows })]
	for _, other := range servers.Answered {
		if other.Follows == lost.ID {
			other.Follows = heir.ID
		}
	}
	heir.Follows, heir.Slots, lost.Slots = "", lost.Slots, nil
}

func (s MoveSlots) predict(servers *Servers) {
	from, to := servers.Answered[s.From.Name], servers.Answered[s.To.Name]
	from.Slots, to.Slots = from.Slots.Minus(s.Slots), to.Slots.Plus(s.Slots)
	dropKeysIfEmptied(from)
	for _, end := range []*Server{from, to} {
		end.Moves = slices.DeleteFunc(end.Moves, func(move Move) bool { return len(move.Slots.Minus(s.Slots)) == 0 })
	}
}

func (s Release) predict(servers *Servers) {
	delete(servers.Answered, s.Node.Name)
	servers.Old.Nodes = slices.DeleteFunc(servers.Old.Nodes, func(name string) bool { return name == s.Node.Name })
}

func (s Forget) predict(servers *Servers) {
	servers.Absent = slices.DeleteFunc(servers.Absent, func(n Node) bool { return n.ID == s.ID })
}
