package planner

import (
	"cmp"
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/internal/plan"
)

// The releases that Theseus runs. Each has a protocol of its own.
const (
	OldestRelease = "7.3"
	newestRelease = "7.4"
	// firstWithLocalities is the first that can prove an exclusion by locality.
	firstWithLocalities = "7.3.26"
)

// Guess says what an image's name suggests, with spec.version in place of its tag if given.
func Guess(image, version string) string {
	if name, tagged := plan.NameAndVersion(image); name == "foundationdb" || name == "fdb-kubernetes-monitor" {
		return cmp.Or(version, tagged)
	}
	return version
}

// Unsupported says why Theseus does not run a release. It is empty if it does.
func Unsupported(release string) string {
	numbers := plan.VersionNumbers(release)
	if plan.CompareReleases(release, OldestRelease) < 0 || plan.CompareReleases(release, newestRelease) > 0 ||
		(len(numbers) > 2 && slices.Compare(numbers, plan.VersionNumbers(firstWithLocalities)) < 0) {
		return fmt.Sprintf("spec.image: it has FoundationDB %s: use a release from %s to %s", release, firstWithLocalities, newestRelease)
	}
	return ""
}

func refuseUnsupported(release string) plan.Decision {
	if objection := Unsupported(release); objection != "" {
		return plan.Block(plan.ReasonIncompatible, objection)
	}
	return plan.Decision{}
}

// candidate returns the release of the wanted image, as a member or a trial has reported it.
func (p *planner) candidate() string {
	for _, m := range p.cluster.Members {
		if s := p.server(m); s != nil && m.Pod != nil && m.Pod.Image == p.spec.Image {
			return s.Release
		}
	}
	if trial := p.cluster.Trial; trial != nil && trial.Template == p.targets[wire.Storage].Template {
		return trial.Report
	}
	return ""
}

// release is what the member runs. It is empty if that is not known.
func (p *planner) release(m *plan.Member) string {
	if s := p.server(m); s != nil {
		return s.Release
	}
	if m.In(plan.Running) {
		return Guess(m.Pod.Image, "")
	}
	return ""
}

func (p *planner) changesImage() bool {
	return slices.ContainsFunc(p.cluster.Members, func(m *plan.Member) bool {
		return m.Pod != nil && m.Pod.Image != p.spec.Image && !p.neverRan(m)
	})
}

// withCheckedImage lets a phase start members on the wanted image only if they could join the others.
func (p *planner) withCheckedImage(phase plan.Phase) plan.Phase {
	return func() plan.Decision {
		d := phase()
		if len(d.Steps) == 0 || !p.changesImage() {
			return d
		}
		if refusal := p.checkImage(); !refusal.Idle() || (p.crossesProtocols() && !p.upgradeHasBegun()) {
			return refusal
		}
		return d
	}
}

func (p *planner) checkImage() plan.Decision {
	wanted := p.candidate()
	if wanted == "" {
		return p.l.Try(wire.Storage)
	}
	for _, m := range p.filter(func(m *plan.Member) bool { return isStateful(m) && !p.neverRan(m) }) {
		if running := p.release(m); plan.CompareReleases(wanted, running) < 0 {
			return plan.Block(plan.ReasonIncompatible, fmt.Sprintf(
				"spec.image: a downgrade to %s crosses protocols, and %s has run %s: use %s or a later release", wanted, m.Name, running, m.Pod.Image))
		}
	}
	return refuseUnsupported(wanted)
}
