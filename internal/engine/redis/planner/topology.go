package planner

import (
	"cmp"
	"slices"

	"theseus.dev/theseus/internal/plan"
)

// topology is who leads which shard and who owns which slots, by the servers' own word.
type topology struct {
	cluster *plan.Cluster
	servers *Servers
	shards  []*shard
	shardOf map[string]*shard
	members map[string]*plan.Member
	byID    map[string]*plan.Member
	absent  map[string]Node

	// owners are the answering primaries with slots, and owned is all of their slots.
	owners []*plan.Member
	owned  Slots
	// covered is true when every slot has exactly one owner that answers.
	covered bool
	// unformed is true when there is proof that the cluster has never held data.
	unformed bool
	// moving is true when some server takes part in a move.
	moving bool
	// behind is a member whose view of its peers is out of date.
	behind *plan.Member
}

type shard struct {
	name    string
	wanted  bool
	members []*plan.Member
	// head is the primary, or the member that is to be. It is nil when that cannot be told.
	head *plan.Member
}

func readTopology(c *plan.Cluster, spec plan.Spec, servers *Servers) *topology {
	t := &topology{
		cluster: c,
		servers: servers,
		shardOf: make(map[string]*shard, len(spec.Groups)),
		members: make(map[string]*plan.Member, len(c.Members)),
		byID:    make(map[string]*plan.Member, len(c.Members)),
		absent:  map[string]Node{},
	}
	t.shardOf[noShard] = &shard{}
	for _, g := range spec.Groups {
		t.shardOf[g.Name] = &shard{name: g.Name, wanted: g.Size > 0}
		t.shards = append(t.shards, t.shardOf[g.Name])
	}
	for _, node := range servers.Absent {
		t.absent[node.ID] = node
	}
	for _, m := range c.Members {
		t.enter(m)
	}
	t.readSlots()
	for _, s := range t.shards {
		s.head = t.findHead(s)
	}
	t.electHeads()
	return t
}

// server returns what the member's server said, or nil if it did not answer.
func (t *topology) server(m *plan.Member) *Server { return t.servers.Answered[m.Name] }

func (t *topology) answers(m *plan.Member) bool { return t.server(m) != nil }

func (t *topology) allAnswer() bool { return len(t.byID) == len(t.cluster.Members) }

func (t *topology) isPrimary(m *plan.Member) bool { return t.answers(m) && t.server(m).Follows == "" }

func (t *topology) ownsSlots(m *plan.Member) bool {
	return t.isPrimary(m) && len(t.server(m).Slots) > 0
}

// holdsOriginals tells that the member has, or is about to have, keys that are not copies.
func (t *topology) holdsOriginals(m *plan.Member) bool {
	s := t.server(m)
	return t.isPrimary(m) && (len(s.Slots) > 0 || s.Keys > 0 || len(s.Moves) > 0 || s.Loading)
}

// primaryOf returns the answering member that m follows, or nil.
func (t *topology) primaryOf(m *plan.Member) *plan.Member {
	if !t.answers(m) {
		return nil
	}
	return t.byID[t.server(m).Follows]
}

func (t *topology) enter(m *plan.Member) {
	t.members[m.Name] = m
	t.shardOf[m.Group].members = append(t.shardOf[m.Group].members, m)
	s := t.server(m)
	if s == nil {
		return
	}
	t.byID[s.ID] = m
	t.moving = t.moving || len(s.Moves) > 0
	if t.behind == nil && len(s.Behind) > 0 {
		t.behind = m
	}
}

func (t *topology) readSlots() {
	t.owners = plan.Filter(t.cluster.Members, t.ownsSlots)
	var claims Slots
	for _, m := range t.owners {
		claims = append(claims, t.server(m).Slots...)
	}
	t.owned = NewSlots(claims...)
	t.covered = t.owned.Count() == SlotCount && claims.Count() == SlotCount
	t.unformed = !t.cluster.Formed && t.owned.Count() < SlotCount &&
		!slices.ContainsFunc(t.servers.Absent, func(n Node) bool { return len(n.Slots) > 0 }) &&
		!slices.ContainsFunc(t.cluster.Members, t.mayHoldKeys)
}

func (t *topology) mayHoldKeys(m *plan.Member) bool {
	if s := t.server(m); s != nil {
		return s.Keys > 0 || s.Loading
	}
	return !m.Blank()
}

// accounted tells that no slot can be with a member that did not answer.
func (t *topology) accounted() bool { return t.covered || t.unformed }

// findHead returns the primary that the servers have already settled on.
func (t *topology) findHead(s *shard) *plan.Member {
	if owners := plan.Filter(s.members, t.ownsSlots); len(owners) > 0 {
		// Just after a failover the old primary still claims its slots, at a lower epoch.
		return slices.MaxFunc(owners, func(a, b *plan.Member) int { return cmp.Compare(t.server(a).Epoch, t.server(b).Epoch) })
	}
	if !t.accounted() {
		return nil
	}
	for _, m := range s.members {
		if t.holdsOriginals(m) {
			return m
		}
	}
	for _, m := range s.members {
		if primary := t.primaryOf(m); primary != nil && primary.Group == s.name && t.isPrimary(primary) && !primary.Leaving {
			return primary
		}
	}
	return nil
}

// electHeads picks the primaries of new shards. It waits for all their members, so that the
// choice does not depend on which pod starts first.
func (t *topology) electHeads() {
	if !t.accounted() {
		return
	}
	load := map[string]int{}
	var candidates [][]*plan.Member
	for _, s := range t.shards {
		staying := plan.Filter(s.members, func(m *plan.Member) bool { return !m.Leaving })
		switch {
		case !s.wanted:
		case s.head != nil:
			load[placeOf(s.head)]++
		case slices.ContainsFunc(staying, func(m *plan.Member) bool { return !t.answers(m) && !m.In(plan.Stuck) }):
			return
		case t.isEmpty(s) && slices.ContainsFunc(staying, t.isPrimary):
			candidates = append(candidates, plan.Filter(staying, t.isPrimary))
		}
	}
	for _, head := range plan.PickEvenly(load, candidates, placeOf) {
		t.shardOf[head.Group].head = head
	}
}

// placeOf is what primaries are spread over: zones, or nodes where there are no zones.
func placeOf(m *plan.Member) string {
	if m.Zone == "" && m.Pod != nil {
		return m.Pod.Node
	}
	return m.Zone
}

// isEmpty tells that there is proof that the shard has no slots and no keys of its own.
func (t *topology) isEmpty(s *shard) bool {
	return t.accounted() && !slices.ContainsFunc(s.members, func(m *plan.Member) bool {
		if t.answers(m) {
			return t.holdsOriginals(m) || t.isOrphan(m)
		}
		// A silent primary without slots may have been receiving keys.
		return !m.Blank() && (t.moving || t.wasPrimary(m))
	})
}

func (t *topology) wasPrimary(m *plan.Member) bool {
	return slices.ContainsFunc(t.servers.Absent, func(n Node) bool { return n.Member == m.Name && n.Follows == "" })
}

// awaitAgreement waits until every server has the same picture, and no slot is on its way.
func (t *topology) awaitAgreement() plan.Decision {
	switch {
	case t.behind != nil:
		return plan.Await(t.behind.Name + " has yet to catch up on " + t.server(t.behind).Behind[0])
	case !t.accounted():
		return plan.WaitFor(plan.Trouble, plan.ReasonMemberDown, "not every slot has one owner that answers")
	case t.moving && t.servers.Old != nil:
		return plan.AwaitOldCluster("slots are on their way from one server to another")
	case t.moving:
		return plan.WaitFor(plan.Trouble, plan.ReasonMemberDown, "slots are on their way to or from a member that does not answer")
	default:
		return plan.Decision{}
	}
}

// onceAgreed holds the steps back until the servers agree.
func (t *topology) onceAgreed(steps []plan.Step) plan.Decision {
	if len(steps) == 0 {
		return plan.Decision{}
	}
	return plan.First(t.awaitAgreement, func() plan.Decision { return plan.Do(steps...) })
}
