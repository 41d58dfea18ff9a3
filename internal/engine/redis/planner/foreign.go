package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/internal/safety"
)

// OldCluster is what is seen of one that is being adopted.
type OldCluster struct {
	// Nodes are the addresses of its servers that answered. Servers has what they said, under these names.
	Nodes []string `json:"nodes,omitempty"`
	// Problem says why one did not.
	Problem string `json:"problem,omitempty"`
	// LockedOut lists its users that could not log in to a member as they do now.
	LockedOut []string `json:"lockedOut,omitempty"`
	// UsersProblem says why that is not known.
	UsersProblem string `json:"usersProblem,omitempty"`
	// WrongPassword is true if the default user is locked out, and has a password.
	WrongPassword bool `json:"wrongPassword,omitempty"`
}

// noShard is the group of an old server that has no part in any slots.
const noShard = "-"

func (e *Engine) isAdopting(c *plan.Cluster) bool { return e.spec.Adopt != nil && !c.Adopted }

func (s *Servers) old() OldCluster { return *cmp.Or(s.Old, &OldCluster{}) }

// WithForeign lists the members, and after them the old servers, each in the shard that it has a copy of.
func (e *Engine) WithForeign(c *plan.Cluster) []*plan.Member {
	if !e.isAdopting(c) {
		return c.Members
	}
	members := slices.Clone(c.Members)
	groups, _ := e.matchShards(c)
	for _, name := range e.servers.old().Nodes {
		s := e.servers.Answered[name]
		// What its disk holds is not known, so its shard is guarded as one without volumes.
		members = append(members, &plan.Member{Name: name, Group: cmp.Or(groups[cmp.Or(s.Follows, s.ID)], noShard), Joined: true})
	}
	return members
}

// matchShards gives each primary with slots, by ID, the shard of the members that copy it, or else the first that is free.
func (e *Engine) matchShards(c *plan.Cluster) (groups map[string]string, count int) {
	var owners []*Server
	var claims Slots
	for _, name := range slices.Concat(plan.Names(c.Members), e.servers.old().Nodes) {
		if s := e.servers.Answered[name]; s != nil && s.Follows == "" && len(s.Slots) > 0 {
			owners, claims = append(owners, s), append(claims, s.Slots...)
		}
	}
	slices.SortFunc(owners, func(a, b *Server) int { return cmp.Compare(a.Slots[0].First, b.Slots[0].First) })
	count = len(owners)
	for _, m := range c.Members {
		// While some owner is not heard, no shard is known to be one too many.
		if s := e.servers.Answered[m.Name]; claims.Count() != SlotCount || (s != nil && len(s.Slots) > 0) {
			count = max(count, shardNumber(m)+1)
		}
	}
	groups, taken := map[string]string{}, map[string]bool{}
	for _, owner := range owners {
		if m := e.copierOf(c, owner, func(m *plan.Member) bool { return !taken[m.Group] && shardNumber(m) < count }); m != nil {
			groups[owner.ID], taken[m.Group] = m.Group, true
		}
	}
	for next, i := 0, 0; i < len(owners); {
		switch group := strconv.Itoa(next); {
		case groups[owners[i].ID] != "":
			i++
		case taken[group]:
			next++
		default:
			groups[owners[i].ID], taken[group] = group, true
		}
	}
	return groups, count
}

func shardNumber(m *plan.Member) int {
	number, _ := strconv.Atoi(m.Group) // shards are numbered
	return number
}

// copierOf returns the member that the owner is, or else one that follows it and is eligible.
func (e *Engine) copierOf(c *plan.Cluster, owner *Server, eligible func(*plan.Member) bool) (found *plan.Member) {
	for _, m := range c.Members {
		switch s := e.servers.Answered[m.Name]; {
		case s == owner:
			return m
		case s != nil && s.Follows == owner.ID && found == nil && eligible(m):
			found = m
		}
	}
	return found
}

func (p *planner) isForeign(m *plan.Member) bool { return slices.Contains(p.foreign, m) }

func (p *planner) foreignHealth() map[string]safety.Health {
	health := map[string]safety.Health{}
	for _, m := range p.foreign {
		condition, _ := p.judge(m)
		health[m.Name] = condition.Health
	}
	return health
}

// assumeOldCluster is for a forecast that has not seen one.
func (e *Engine) assumeOldCluster(c *plan.Cluster) {
	if !e.isAdopting(c) || e.servers.Old != nil {
		return
	}
	e.servers.Old = &OldCluster{}
	shards, free := max(e.spec.Shards, 1), AllSlots()
	for i := range shards {
		primary := &Server{ID: fmt.Sprint("old-", i), Slots: free.Lowest(free.Count() / (shards - i))}
		replica := &Server{ID: fmt.Sprint("old-", shards+i), Follows: primary.ID}
		free = free.Minus(primary.Slots)
		for _, s := range []*Server{primary, replica} {
			e.servers.Answered[s.ID], e.servers.Old.Nodes = s, append(e.servers.Old.Nodes, s.ID)
		}
	}
}

func (e *Engine) adoptionNotes(c *plan.Cluster) (notes []string) {
	if e.servers.Old == nil {
		return []string{fmt.Sprintf("assumes that the old cluster has %s with a replica each, whose data %s can read; the operator checks that before any member joins",
			plan.Count(max(e.spec.Shards, 1), "shard"), e.spec.Target.Image)}
	}
	if e.spec.Adopt.Intent == v1alpha1.IntentAbandon {
		return nil
	}
	if users := e.servers.Old.LockedOut; len(users) > 0 {
		notes = append(notes, "after a takeover, these users could not log in as they do now: "+strings.Join(users, ", "))
	}
	for _, name := range e.servers.Old.Nodes {
		if old, wanted := e.servers.Answered[name].Software, e.expected(c); wanted.Reads(old) && !old.Reads(wanted) {
			return append(notes, fmt.Sprintf("once a member has taken over, there is no way back from %s to %s", wanted, old))
		}
	}
	return notes
}
