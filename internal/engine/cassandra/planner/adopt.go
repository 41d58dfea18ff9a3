package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
)

// joinOldCluster judges all that it can first, since a node that has joined is hard to take back.
func (p *planner) joinOldCluster(m *plan.Member) plan.Decision {
	survey := p.seen.Survey
	if survey == nil {
		return plan.AwaitOldCluster("no seed answers " + m.Name + ": " + p.seen.SurveyProblem)
	}
	if objection := p.objectionTo(survey); objection != "" {
		return plan.RefuseAdoption(objection)
	}
	for _, release := range survey.Releases {
		if ours := p.server(m).Release; !sameMajor(release, ours) {
			return plan.Block(plan.ReasonIncompatible, fmt.Sprintf(
				"spec.image: no data is streamed from Cassandra %s, which the old cluster runs, to %s: use that major version, and upgrade afterwards", release, ours))
		}
	}
	for _, name := range p.datacenters(p.cluster) {
		// One whose first start has failed may be there already.
		if slices.Contains(survey.Datacenters, name) && !p.server(m).Begun {
			return refuseDatacenter(name)
		}
	}
	return p.join(m, Join{ForeignSeeds: p.spec.Adopt.Seeds, Compatibility: survey.Compatibility, Reason: "joins " + survey.ClusterName + " as a new datacenter"})
}

func (p *planner) objectionTo(survey *wire.Survey) string {
	adopt := p.spec.Adopt
	missing := slices.IndexFunc(adopt.Keyspaces, func(k v1alpha1.AdoptedKeyspace) bool { return !slices.Contains(survey.Keyspaces, k.Name) })
	switch {
	case survey.ClusterName != adopt.ClusterName:
		return fmt.Sprintf("the seeds are of the cluster %q: make the resource again with that clusterName, or name other seeds", survey.ClusterName)
	case survey.Partitioner != wire.Partitioner:
		return "the old cluster has " + survey.Partitioner + ", and Theseus runs only Murmur3Partitioner"
	case len(survey.Unplaced) > 0:
		return "new nodes would take over replicas of " + strings.Join(survey.Unplaced, ", ") + ": alter them to NetworkTopologyStrategy, and repair them"
	case missing >= 0:
		return "the old cluster has no keyspace " + adopt.Keyspaces[missing].Name
	default:
		return ""
	}
}

// lacking lists the adopted keyspaces that have no replica in the datacenter, and could be copied there.
func (e *Engine) lacking(r *ring, datacenter string) (keyspaces []v1alpha1.AdoptedKeyspace) {
	for _, k := range cmp.Or(e.spec.Adopt, &v1alpha1.CassandraAdoption{}).Keyspaces {
		factors := r.factors(k.Name)
		if factors[datacenter] == 0 && slices.ContainsFunc(r.foreignDatacenters(), func(foreign string) bool { return factors[foreign] > 0 }) {
			keyspaces = append(keyspaces, k)
		}
	}
	return keyspaces
}

// extend gives a whole datacenter replicas of a keyspace. Its members note first that they will be empty.
func (p *planner) extend() plan.Decision {
	for _, datacenter := range p.datacenters(p.cluster) {
		lacking, members := p.lacking(p.ring, datacenter), plan.Filter(p.insiders(), func(m *plan.Member) bool { return datacenterOf(m.Group) == datacenter })
		wanted := p.wantedNodes(datacenter)
		if len(lacking) == 0 || len(members) == 0 || len(members) < wanted || wanted == 0 || p.isUpgrading() {
			continue
		}
		k := lacking[0]
		if int(k.Replicas) > wanted {
			return plan.RefuseAdoption(fmt.Sprintf("keyspace %s is to have %s, and %s has %s: lower that, or add nodes",
				k.Name, plan.Count(int(k.Replicas), "replica"), datacenter, plan.Count(wanted, "node")))
		}
		unmarked := plan.Filter(members, func(m *plan.Member) bool { return !slices.Contains(p.server(m).Unfilled, k.Name) })
		task := wire.Task{ID: string(wire.Extend), Kind: wire.Extend, Keyspaces: []string{k.Name}, Factors: map[string]int{datacenter: int(k.Replicas)}, Schema: p.server(members[0]).Schema}
		return plan.First(p.awaitLogins, func() plan.Decision {
			return p.runOn(unmarked, wire.Task{ID: string(wire.OweRebuild), Kind: wire.OweRebuild, Keyspaces: task.Keyspaces}, "it is about to get replicas of "+k.Name)
		}, func() plan.Decision {
			return p.run(Run{Member: members[0], Task: task, Reason: fmt.Sprintf("%s of keyspace %s in %s", plan.Count(int(k.Replicas), "replica"), k.Name, datacenter)})
		})
	}
	return plan.Decision{}
}

// toFill returns a keyspace that the member has replicas of and has yet to copy, and where from.
func (r *ring) toFill(m *plan.Member) (keyspace, source string) {
	for _, keyspace := range cmp.Or(r.server(m), &Server{}).Unfilled {
		if source := r.sourceOf(keyspace, m); source != "" && r.factors(keyspace)[datacenterOf(m.Group)] > 0 {
			return keyspace, source
		}
	}
	return "", ""
}

// fill comes before any other change of the ring, which would copy the emptiness.
func (p *planner) fill() plan.Decision {
	for _, m := range p.insiders() {
		if keyspace, source := p.toFill(m); keyspace != "" {
			task := wire.Task{ID: string(wire.Rebuild) + "/" + keyspace, Kind: wire.Rebuild, Keyspaces: []string{keyspace}, Source: source}
			return p.run(Run{Member: m, Task: task, Reason: "copies keyspace " + keyspace + " from " + source})
		}
	}
	return plan.Decision{}
}

// unfilled says what a client of the members would not find yet.
func (e *Engine) unfilled(r *ring) string {
	first := datacenterOf(e.spec.Racks[0].Group)
	if lacking := e.lacking(r, first); len(lacking) > 0 {
		return "keyspace " + lacking[0].Name + " has no replica in " + first + " yet"
	}
	for _, m := range r.insiders() {
		if keyspace, _ := r.toFill(m); keyspace != "" {
			return m.Name + " has yet to copy keyspace " + keyspace
		}
	}
	return ""
}
