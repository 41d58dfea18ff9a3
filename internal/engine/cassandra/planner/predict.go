package planner

import (
	"cmp"
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
)

// Predict implements plan.Engine.
func (e *Engine) Predict(c *plan.Cluster, steps []plan.Step) {
	for _, step := range steps {
		switch s := step.(type) {
		case plan.Add:
			e.boot(c, s.Member)
		case plan.Restart:
			e.boot(c, s.Member)
		case plan.PutBack:
			e.boot(c, s.Member)
		case plan.Evict:
			e.boot(c, s.Member)
		case plan.Halt:
			delete(e.servers.Answered, s.Member.Name)
		case plan.Remove:
			delete(e.servers.Answered, s.Member.Name)
		case plan.Try:
			c.Trial = &plan.Trial{Template: s.Group.Template, Report: e.expected(c)}
		case SetSeeds:
			e.servers.Answered[s.Member.Name].Seeds = append(plan.Names(s.Seeds), s.ForeignSeeds...)
		case Join:
			e.assumeOldRing(s)
			e.enter(s)
		case Run:
			e.finish(e.servers.Answered[s.Member.Name], s.Task)
		}
	}
}

// Settle implements plan.Engine.
func (e *Engine) Settle(c *plan.Cluster) {
	e.servers.Disputed = nil
	for _, m := range c.Members {
		s := e.servers.Answered[m.Name]
		if s != nil {
			s.Schema = "" // They come to agree, as do the servers that a forecast starts.
		}
		if task := s.running(); task != nil {
			e.finish(s, wire.Task{ID: task.ID, Kind: task.Kind})
		}
		switch {
		case s.in(wire.Starting, wire.Joining):
			s.Misses = nil
			e.enter(Join{Member: m, Compatibility: s.Compatibility})
		case s.in(wire.Normal):
			s.Misses, s.Serving = nil, true
		}
	}
}

// expected is the wanted image's release as far as it is known, and else a guess.
func (e *Engine) expected(c *plan.Cluster) string {
	running := ""
	for _, m := range c.Members {
		if s := e.servers.Answered[m.Name]; s != nil {
			running = max(running, s.Release)
		}
	}
	return cmp.Or(e.candidate(c), e.spec.Guess, running, newestRelease)
}

// boot gives a member the server that its new pod will have.
func (e *Engine) boot(c *plan.Cluster, m *plan.Member) {
	s := e.servers.Answered[m.Name]
	if s == nil {
		s = &Server{State: wire.State{Mode: wire.Waiting, HostID: m.Identity, Begun: m.Identity != "", Free: e.capacity(c, m)}}
	}
	delete(e.servers.Answered, m.Name)
	before := s.Release
	if m.Pod.Image == e.spec.Image {
		s.Release = e.expected(c)
	} else if like := slices.IndexFunc(c.Members, func(o *plan.Member) bool {
		return e.servers.Answered[o.Name] != nil && o.Pod != nil && o.Pod.Image == m.Pod.Image
	}); like >= 0 {
		s.Release = e.servers.Answered[c.Members[like].Name].Release
	}
	s.Release = cmp.Or(s.Release, e.expected(c))
	e.servers.Answered[m.Name] = s
	delete(e.servers.Silent, m.Name)
	e.assumeSurvey(s.Release)
	if n := e.node(s.HostID); n != nil {
		n.Live, s.Mode, s.Serving, s.Secured, s.Misses = true, wire.Normal, true, true, nil
		if major(s.Release) > 4 && major(before) == 4 {
			s.NextCompatibility = wire.WithCassandra4
		}
		if s.NextCompatibility == wire.Native && s.Compatibility != wire.Native {
			s.Owes = append(s.Owes, wire.UpgradeSSTables)
		}
		s.Compatibility = s.NextCompatibility
	}
}

// capacity is that of a volume which no server has measured. A local one often has more than was claimed, as the others then show.
func (e *Engine) capacity(c *plan.Cluster, m *plan.Member) (bytes int64) {
	if m.Claim != nil {
		bytes = m.Claim.Bytes
	}
	for _, other := range c.Members {
		if s := e.servers.Answered[other.Name]; s != nil && (m.Claim == nil || (other.Claim != nil && other.Claim.Bytes <= m.Claim.Bytes)) {
			bytes = max(bytes, s.Load+s.Free)
		}
	}
	return bytes
}

func (e *Engine) node(id string) *wire.Node {
	if i := slices.IndexFunc(e.servers.Ring, func(n wire.Node) bool { return n.HostID == id }); i >= 0 {
		return &e.servers.Ring[i]
	}
	return nil
}

// enter puts a member's node in the ring.
func (e *Engine) enter(step Join) {
	m, s := step.Member, e.servers.Answered[step.Member.Name]
	s.Mode, s.Begun, s.Serving, s.Secured = wire.Normal, true, true, true
	if n := e.node(s.HostID); n != nil && n.Mode != wire.Joining {
		n.Live = true
		return
	}
	e.leave(s.HostID)
	s.HostID, s.Compatibility, s.NextCompatibility = "next:"+m.Name, step.Compatibility, step.Compatibility
	datacenter, rack := v1alpha1.SplitRackGroup(m.Group)
	switch {
	case step.Replaces.HostID != "":
		e.leave(step.Replaces.HostID)
		s.Owes = []wire.Kind{wire.Repair}
	case len(e.servers.Ring) == 0:
		e.servers.Layout = &wire.Layout{Placements: []wire.Placement{{Keyspaces: wire.SystemKeyspaces(), Factor: 1}}}
	default:
		e.allOwe(wire.Cleanup, func(other *Server) bool { return other != s })
	}
	e.servers.Ring = append(e.servers.Ring, wire.Node{HostID: s.HostID, Datacenter: datacenter, Rack: rack, Mode: wire.Normal, Live: true, Tokens: tokensIn(m.Pod.Settings)})
}

func (e *Engine) leave(id string) {
	e.servers.Ring = slices.DeleteFunc(e.servers.Ring, func(n wire.Node) bool { return n.HostID == id })
	e.servers.Assumed = true
}

func (e *Engine) allOwe(kind wire.Kind, concerned func(*Server) bool) {
	for _, s := range e.servers.Answered {
		if s.in(wire.Normal) && concerned(s) && !slices.Contains(s.Owes, kind) {
			s.Owes = append(s.Owes, kind)
		}
	}
}

func (e *Engine) finish(s *Server, task wire.Task) {
	s.Results = append(slices.DeleteFunc(s.Results, func(r wire.Result) bool { return r.ID == task.ID }), wire.Result{ID: task.ID, Kind: task.Kind, Ended: 1})
	s.Owes = slices.DeleteFunc(s.Owes, func(kind wire.Kind) bool { return kind == task.Kind && len(task.Keyspaces) == 0 })
	switch {
	case task.Kind == wire.Decommission:
		s.Mode = wire.Decommissioned
		e.leave(s.HostID)
	case task.Kind == wire.RemoveNode:
		e.leave(task.ID[len(removalPrefix):])
	case task.Kind == wire.OweRepair:
		s.Owes = append(s.Owes, wire.Repair)
	case task.Kind == wire.OweRebuild:
		s.Unfilled = append(s.Unfilled, task.Keyspaces...)
	case task.Kind == wire.Rebuild && len(s.Unfilled) > 0 && len(task.Keyspaces) > 0:
		s.Unfilled, s.Owes = slices.DeleteFunc(s.Unfilled, func(name string) bool { return slices.Contains(task.Keyspaces, name) }), append(s.Owes, wire.Repair)
	case task.Kind == wire.Extend:
		e.addReplicas(task)
	case task.Compatibility != "":
		s.NextCompatibility = task.Compatibility
	case task.Factors != nil:
		e.setFactors(task.Factors)
	}
}
