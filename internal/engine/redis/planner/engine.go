package planner

import (
	"strconv"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

// Spec is the cluster that is wanted.
type Spec struct {
	v1alpha1.ClusterSpec
	Shards   int
	Replicas int
	Target   plan.Target
	// Guess is what the image's name suggests. Only a forecast relies on it.
	Guess Software
	Adopt *v1alpha1.RedisAdoption
}

// Engine implements plan.Engine.
type Engine struct {
	spec    Spec
	servers *Servers
}

// New returns the engine for a spec and an observation.
func New(spec Spec, servers *Servers) *Engine {
	if servers.Answered == nil {
		servers.Answered = map[string]*Server{}
	}
	return &Engine{spec: spec, servers: servers}
}

// Spec implements plan.Engine. Shards are numbered from 0, and the highest go first.
func (e *Engine) Spec(c *plan.Cluster) plan.Spec {
	spec := plan.Spec{ClusterSpec: e.spec.ClusterSpec, Halted: e.spec.Shards == 0}
	if e.isAdopting(c) {
		spec.Halted = e.spec.Adopt.Intent == v1alpha1.IntentAbandon
	}
	listed := map[string]bool{}
	list := func(name string, size int) {
		if !listed[name] {
			listed[name] = true
			spec.Groups = append(spec.Groups, plan.Group{Name: name, Title: shardTitle(name), Size: size, Target: e.spec.Target})
		}
	}
	shards := e.shards(c)
	if shards > e.spec.Shards && !e.isAdopting(c) {
		spec.Deferred = plan.Count(shards-e.spec.Shards, "shard") + " to remove"
	}
	for i := range shards {
		list(strconv.Itoa(i), 1+e.spec.Replicas)
	}
	for _, m := range c.Members {
		list(m.Group, 0)
	}
	return spec
}

// shards keeps those that are to go wanted until a window opens, so that they are looked after like the others.
// Once one has given slots away, or has never had its share, it goes, and those above it.
func (e *Engine) shards(c *plan.Cluster) int {
	if e.isAdopting(c) {
		_, count := e.matchShards(c)
		return count
	}
	if c.NextWindow == "" || e.spec.Shards == 0 {
		return e.spec.Shards
	}
	present, shares := 0, map[string]int{}
	for _, m := range c.Members {
		present = max(present, shardNumber(m)+1)
		if s := e.servers.Answered[m.Name]; s != nil && s.Follows == "" {
			shares[m.Group] += s.Slots.Count()
		}
	}
	served := 0
	for _, share := range shares {
		served += share
	}
	for i := e.spec.Shards; i < present; i++ {
		// While some slots have no owner that answers, a shard without any may be the one that has them.
		if share := shares[strconv.Itoa(i)]; share < SlotCount/present && (share > 0 || served >= SlotCount) {
			return i
		}
	}
	return max(present, e.spec.Shards)
}

// Read implements plan.Engine.
func (e *Engine) Read(c *plan.Cluster, spec plan.Spec) plan.Planner {
	all := *c
	all.Members = e.WithForeign(c)
	// A cluster that has been joined is never formed.
	all.Formed = c.Formed || e.isAdopting(c)
	p := &planner{spec: e.spec, topology: readTopology(&all, spec, e.servers), candidate: e.candidate(c), adopting: e.isAdopting(c)}
	p.own, p.foreign = all.Members[:len(c.Members)], all.Members[len(c.Members):]
	p.spec.Shards = e.shards(c)
	return p
}
