package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

func compareVersions(a, b string) int {
	if a == b {
		return 0
	}
	return slices.Compare(plan.VersionNumbers(a), plan.VersionNumbers(b))
}

func minorOf(version string) int { return plan.VersionNumbers(version)[1] }

// oldestAPIServer is the newest version that a kubelet may run.
func (p *planner) oldestAPIServer() string {
	oldest := p.Record.Version
	for _, m := range cmp.Or(p.Etcd, &Etcd{}).Members {
		if h := p.byAddress[m.Address]; h != nil && !m.Learner && h.Version != "" && compareVersions(h.Version, oldest) < 0 {
			oldest = h.Version
		}
	}
	return oldest
}

// update finishes one minor before it begins the next: every API server, and then the kubelets.
// A later patch need not wait, since it may be the cure for an upgrade that is stuck.
func (p *planner) update() plan.Decision {
	r := &p.Record
	if !strings.HasPrefix(r.Snapshot, p.spec.Version+"-") {
		r.Snapshot = ""
	}
	outdated := p.spec.Version != r.Version || p.oldestAPIServer() != r.Version || p.find(p.needsRestart) != nil
	if outdated && p.spec.Updates.Batch == v1alpha1.BatchNone && len(r.Ledger) == 0 {
		return plan.WaitFor(plan.Held, plan.ReasonReportOnly, "hosts are out of date, and spec.updates.batch is None")
	}
	// API servers of two versions are not left until the next window.
	if outdated && len(r.Ledger) == 0 && p.oldestAPIServer() == r.Version && p.window.Defers("hosts are out of date, or owe a reboot") {
		return plan.Decision{}
	}
	if minorOf(p.spec.Version) == minorOf(r.Version) && p.find(func(h *Host) bool { return h.Draining }) == nil {
		return plan.First(p.beginUpgrade, p.upgradeAPIServers, p.restartHosts)
	}
	return plan.First(p.upgradeAPIServers, p.restartHosts, p.beginUpgrade, p.upgradeAPIServers)
}

// beginUpgrade records the new version last. Until then the spec can go back, as it must after a slip of the pen.
func (p *planner) beginUpgrade() plan.Decision {
	r, to := &p.Record, p.spec.Version
	switch {
	case to == r.Version:
		return plan.Decision{}
	case compareVersions(to, r.Version) < 0:
		return plan.Block(plan.ReasonInvalidSpec, fmt.Sprintf("spec.version: %s is a downgrade from %s, which Kubernetes does not support", to, r.Version))
	case minorOf(to) > minorOf(r.Version)+1:
		return plan.Block(plan.ReasonInvalidSpec, fmt.Sprintf("spec.version: %s skips a minor release after %s: upgrade one minor at a time", to, r.Version))
	}
	voters := p.hosts(p.votes)
	d := plan.First(
		func() plan.Decision { return each(filter(voters, not(p.granted)), p.awaitHost) },
		func() plan.Decision { return p.mayRestart(cmp.Or(first(voters, p.granted), voters[0])) },
		func() plan.Decision { return each(voters, p.stage) },
		p.saveEtcd,
	)
	if d.Idle() {
		r.Version, r.Snapshot = to, ""
	}
	return d
}

func (p *planner) stage(h *Host) plan.Decision {
	switch {
	case !p.installed(h):
		return p.awaitHost(h)
	case p.facts(h).Marks.Staged == p.spec.Version:
		return plan.Decision{}
	}
	return p.start(Job{Kind: Stage, Host: h, Reason: "downloads " + p.spec.Version, Version: p.spec.Version})
}

func (p *planner) saveEtcd() plan.Decision {
	r := &p.Record
	r.Snapshot = cmp.Or(r.Snapshot, fmt.Sprintf("%s-%d", p.spec.Version, p.Time))
	if p.find(func(h *Host) bool { return p.facts(h).Marks.Snapshot == r.Snapshot }) != nil {
		return plan.Decision{}
	}
	h := p.find(p.votes, p.up)
	if h == nil {
		return each(p.hosts(p.votes), p.awaitHost)
	}
	return p.start(Job{Kind: Snapshot, Host: h, Reason: "saves etcd before the upgrade", Snapshot: r.Snapshot})
}

// upgradeAPIServers goes one host at a time, and back to a host that failed before it goes on to another.
func (p *planner) upgradeAPIServers() plan.Decision {
	version := p.Record.Version
	behind := p.hosts(p.votes, func(h *Host) bool { return h.Version != version })
	if len(behind) == 0 {
		return plan.Decision{}
	}
	failed := func(h *Host) bool { return p.facts(h).Job.Kind == Upgrade && p.facts(h).Job.Failure != "" }
	h := cmp.Or(first(behind, p.granted), first(behind, failed), behind[0])
	isFirst := len(behind) == len(p.hosts(p.votes))
	return plan.First(
		func() plan.Decision {
			return each(p.hosts(p.votes, func(other *Host) bool { return other != h || !p.installed(h) }), p.awaitHost)
		},
		func() plan.Decision { return p.grant(h) },
		func() plan.Decision {
			return p.start(Job{Kind: Upgrade, Host: h, Reason: "etcd and the API server, to " + version, Version: version, First: isFirst})
		},
	)
}
