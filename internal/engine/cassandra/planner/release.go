package planner

import (
	"cmp"
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/plan"
)

// The releases that Theseus runs.
const (
	OldestRelease = "4.1"
	newestRelease = "5.0"
)

// withCheckedInputs lets a phase start steps only if the wanted inputs suit the members' data.
func (p *planner) withCheckedInputs(phase plan.Phase) plan.Phase {
	return func() plan.Decision {
		d := phase()
		if len(d.Steps) == 0 {
			return d
		}
		return plan.First(p.checkTokens, p.checkRelease, func() plan.Decision { return p.withConsent(d) })
	}
}

// candidate returns the release of the wanted image, as a member or a trial has reported it.
func (e *Engine) candidate(c *plan.Cluster) string {
	for _, m := range c.Members {
		if s := e.servers.Answered[m.Name]; s != nil && m.Pod != nil && m.Pod.Image == e.spec.Image {
			return s.Release
		}
	}
	if c.Trial != nil && c.Trial.Template == e.group(e.spec.Racks[0]).Template {
		return c.Trial.Report
	}
	return ""
}

func (p *planner) checkRelease() plan.Decision {
	wanted := p.candidate(p.cluster)
	for _, m := range p.cluster.Members {
		if m.Pod == nil || m.Pod.Image == p.spec.Image || p.holdsNothing(m) {
			continue
		}
		if wanted == "" {
			return p.l.Try(p.spec.Racks[0].Group)
		}
		if s := p.server(m); s != nil && p.l.Up(m) {
			if d := checkSuccession(m, s, wanted); !d.Idle() {
				return d
			}
		}
	}
	return plan.Decision{}
}

func checkSuccession(m *plan.Member, s *Server, wanted string) plan.Decision {
	switch running := s.Release; {
	case plan.CompareReleases(wanted, running) < 0:
		return plan.Block(plan.ReasonIncompatible, fmt.Sprintf(
			"spec.image: a downgrade to %s cannot read the data of %s, which %s runs: use %s or a later release", wanted, running, m.Name, m.Pod.Image))
	case major(wanted) > major(running)+1:
		return plan.Block(plan.ReasonIncompatible, fmt.Sprintf(
			"spec.image: %s skips a major version from %s, which %s runs: go to %d.0 first", wanted, running, m.Name, major(running)+1))
	default:
		return refuseUnsupported(wanted)
	}
}

func refuseUnsupported(release string) plan.Decision {
	if plan.CompareReleases(release, OldestRelease) < 0 || plan.CompareReleases(release, newestRelease) > 0 {
		return plan.Block(plan.ReasonIncompatible, fmt.Sprintf(
			"spec.image: it has Cassandra %s: use a release of %s or %s", release, OldestRelease, newestRelease))
	}
	return plan.Decision{}
}

func major(release string) int { return append(plan.VersionNumbers(release), 0)[0] }

func sameMajor(a, b string) bool { return major(a) == major(b) }

// runsWithAll tells that the member has the major version of every other in the ring.
func (r *ring) runsWithAll(m *plan.Member) bool { return !r.differsFrom(r.server(m).Release) }

func (r *ring) differsFrom(release string) bool {
	return slices.ContainsFunc(r.cluster.Members, func(m *plan.Member) bool {
		return r.byMember[m.Name] != nil && r.server(m) != nil && !sameMajor(r.server(m).Release, release)
	})
}

// isMixed tells that the ring runs two major versions.
func (r *ring) isMixed() bool {
	return slices.ContainsFunc(r.insiders(), func(m *plan.Member) bool { return r.server(m) != nil && !r.runsWithAll(m) })
}

// isUpgrading tells that the ring runs two major versions, or is about to.
func (p *planner) isUpgrading() bool {
	wanted := p.candidate(p.cluster)
	return p.isMixed() || (wanted != "" && p.differsFrom(wanted))
}

// Guess says what an image's name suggests, with spec.version in place of its tag if given.
func Guess(image, version string) string {
	if name, tagged := plan.NameAndVersion(image); name == "cassandra" {
		return cmp.Or(version, tagged)
	}
	return version
}
