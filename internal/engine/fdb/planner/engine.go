// Package planner decides what to do next to a FoundationDB database. It is pure.
package planner

import (
	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/internal/plan"
)

// Spec is the database that is wanted.
type Spec struct {
	v1alpha1.ClusterSpec
	Configuration wire.Configuration
	// Counts are by class.
	Counts map[string]int
	ByNode bool
	// RecoveryPause is in seconds.
	RecoveryPause int64
	// Target describes a member of the class that is up to date in all but, perhaps, its image.
	Target func(class, image string) plan.Target
	Image  string
	// Guess is the release that the image's name suggests. Only a forecast relies on it.
	Guess string
	Adopt *Adoption
}

// Servers is the engine's half of a snapshot.
type Servers struct {
	// Answered and Silent are keyed by member. Silent holds the errors.
	Answered map[string]*wire.State `json:"answered,omitempty"`
	Silent   map[string]string      `json:"silent,omitempty"`
	Database wire.Database          `json:"database,omitzero"`
	// Coordinators and Unreachable are the Database's, by member. A stranger goes by its address.
	Coordinators []string `json:"coordinators,omitempty"`
	Unreachable  []string `json:"unreachable,omitempty"`
	// Proof was read after the Database. It is asked for only while a member is excluded.
	Proof wire.Proof `json:"proof,omitzero"`
}

// Engine implements plan.Engine.
type Engine struct {
	spec    Spec
	servers *Servers
	// targets saves working them out on each pass of a forecast.
	targets map[string]plan.Target
}

// Classes lists them in the order in which their members are numbered.
func Classes() []string { return []string{wire.Storage, wire.Log, wire.Stateless} }

// StatefulClasses lists those whose members have a volume.
func StatefulClasses() []string { return []string{wire.Storage, wire.Log} }

// New returns the engine for a spec and an observation.
func New(spec Spec, servers *Servers) *Engine {
	if servers.Answered == nil {
		servers.Answered = map[string]*wire.State{}
	}
	e := &Engine{spec: spec, servers: servers, targets: map[string]plan.Target{}}
	for _, class := range Classes() {
		e.targets[class] = spec.Target(class, spec.Image)
	}
	return e
}

// Spec implements plan.Engine.
func (e *Engine) Spec(c *plan.Cluster) plan.Spec {
	spec := plan.Spec{ClusterSpec: e.spec.ClusterSpec, Domains: &plan.Domains{ByNode: e.spec.ByNode}}
	if staying := plan.Filter(c.Members, func(m *plan.Member) bool { return isStateful(m) && !m.Leaving }); len(staying) > 0 {
		spec.Domains.Fragility = e.fragility(len(spec.Domains.Among(staying)))
	}
	for _, class := range Classes() {
		spec.Groups = append(spec.Groups, plan.Group{
			Name: class, Title: "class " + class, Size: e.spec.Counts[class], Target: e.targets[class],
			ReplacedTogether: class != wire.Storage && e.spec.replacesLogs(),
		})
	}
	return spec
}

// Read implements plan.Engine.
func (e *Engine) Read(c *plan.Cluster, spec plan.Spec) plan.Planner { return e.read(c, spec) }

func (e *Engine) read(c *plan.Cluster, spec plan.Spec) *planner {
	p := &planner{Engine: e, cluster: c, domains: spec.Domains, db: &e.servers.Database, processes: map[string]*wire.Process{}}
	p.adopting = e.spec.Adopt != nil && !c.Adopted
	for i, process := range p.db.Processes {
		// An earlier process of the member may still be listed.
		if s := e.servers.Answered[process.Member]; p.processes[process.Member] == nil || (s != nil && s.Run == process.Run) {
			p.processes[process.Member] = &p.db.Processes[i]
		}
	}
	return p
}

// Notes implements plan.Engine.
func (e *Engine) Notes(c *plan.Cluster) (notes []string) {
	domains := e.spec.Counts[wire.Storage] + e.spec.Counts[wire.Log]
	if !e.spec.ByNode {
		domains = min(domains, max(1, len(e.zones(c))))
	}
	if fragility := e.fragility(domains); fragility != "" {
		notes = append(notes, fragility)
	}
	if e.spec.Adopt != nil && !c.Adopted && len(c.Members) == 0 {
		notes = append(notes, "assumes that the old database has this release, redundancy and storage engine, and as many processes as coordinators")
	}
	if e.spec.ByNode && len(c.Members) == 0 {
		notes = append(notes, "assumes a node for each member")
	}
	if p := e.read(c, e.Spec(c)); p.changesImage() && p.candidate() == "" {
		notes = append(notes, e.spec.Image+" is tried in a scratch pod before any member gets it; this plan takes it for FoundationDB "+p.expected())
	}
	return notes
}

func isStateful(m *plan.Member) bool { return m.Group != wire.Stateless }
