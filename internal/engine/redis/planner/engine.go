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
	listed := map[string]bool{}
	list := func(name string, size int) {
		if !listed[name] {
			listed[name] = true
			spec.Groups = append(spec.Groups, plan.Group{Name: name, Title: shardTitle(name), Size: size, Target: e.spec.Target})
		}
	}
	for i := range e.spec.Shards {
		list(strconv.Itoa(i), 1+e.spec.Replicas)
	}
	for _, m := range c.Members {
		list(m.Group, 0)
	}
	return spec
}

// Read implements plan.Engine.
func (e *Engine) Read(c *plan.Cluster, spec plan.Spec) plan.Planner {
	return &planner{spec: e.spec, topology: readTopology(c, spec, e.servers), candidate: e.candidate(c)}
}
