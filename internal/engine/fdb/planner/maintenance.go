package planner

import (
	"cmp"
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/internal/plan"
)

// renewBelow leaves time for some recoveries, and for a new operator to take over.
const renewBelow = wire.MaintenanceSeconds / 2

func (p *planner) stores(m *plan.Member) bool {
	return m.Group == wire.Storage || p.hasRole(m, func(role string) bool { return role == wire.Storage })
}

// zoneID is the database's name for the member's domain.
func (p *planner) zoneID(m *plan.Member) string { return cmp.Or(p.domains.Of(m), wire.NoZone) }

// beginMaintenance keeps the database from copying away the data of storage that will be back.
func (p *planner) beginMaintenance(batch []*plan.Member) plan.Decision {
	storage, present := plan.Filter(batch, p.stores), p.db.Maintenance
	switch {
	case len(storage) == 0 || present.Domain == p.zoneID(storage[0]):
		return plan.Decision{}
	case present.Domain == wire.AllDomains:
		return plan.WaitFor(plan.Trouble, plan.ReasonUnsafe, "somebody has the database ignore failed storage: `datadistribution enable ssfailure` in fdbcli ends that")
	case present.Domain != "" && !present.Ours:
		return plan.WaitFor(plan.Trouble, plan.ReasonUnsafe, fmt.Sprintf(
			"somebody else has %s %s in maintenance: `maintenance off` in fdbcli ends it", p.domains.Noun(), present.Domain))
	case present.Domain != "":
		return p.awaitMaintenance()
	default:
		return p.order(Order{
			Kind: wire.BeginMaintenance, Member: storage[0], Domain: p.zoneID(storage[0]),
			Reason: fmt.Sprintf("keeps the data of %s %s in place until it is back", p.domains.Noun(), p.zoneID(storage[0])),
		})
	}
}

// tendMaintenance renews ours while a grant needs it, and ends it when none does.
func (p *planner) tendMaintenance() []plan.Step {
	present, decided := p.db.Maintenance, p.decided
	if p.spec.Paused {
		decided = plan.Decision{}
	}
	if !p.db.Available || !present.Ours || givesOrder(decided) {
		return nil
	}
	order := Order{Kind: wire.BeginMaintenance, Member: p.firstCoordinator(), Domain: present.Domain}
	switch storage := p.filter(func(m *plan.Member) bool { return p.stores(m) && (p.zoneID(m) == present.Domain || p.isAdrift(m)) }); {
	case !slices.ContainsFunc(storage, func(m *plan.Member) bool { return p.isExpectedBack(m) || stops(decided, m) }):
		order.Kind = wire.EndMaintenance
	case present.SecondsLeft >= renewBelow:
		return nil
	}
	return p.order(order).Steps
}

// awaitMaintenance waits until Upkeep has ended ours.
func (p *planner) awaitMaintenance() plan.Decision {
	if !p.db.Maintenance.Ours {
		return plan.Decision{}
	}
	return plan.First(p.awaitFailures, func() plan.Decision {
		return plan.Await(fmt.Sprintf("%s %s is still in maintenance", p.domains.Noun(), p.db.Maintenance.Domain))
	})
}

// isExpectedBack ends at the replacement delay even if the grant does not: a bad update must not
// keep data short of a copy for ever.
func (p *planner) isExpectedBack(m *plan.Member) bool {
	late := m.DownSince != 0 && p.cluster.Time-m.DownSince >= int64(p.spec.Disruptions.ReplaceAfterSeconds)
	return p.l.Granted(m) && p.l.Stays(m) && !late && !p.isWiped(m)
}

func stops(d plan.Decision, m *plan.Member) bool {
	return slices.ContainsFunc(d.Steps, func(step plan.Step) bool {
		s := step.Summary()
		return s.Member == m.Name && (s.Action == plan.ActionRestart || s.Action == plan.ActionEvict)
	})
}
