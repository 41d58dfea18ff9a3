package planner

import (
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/internal/plan"
)

// Found gives one member the first cluster file. The others then get theirs from it.
type Found struct {
	Member       *plan.Member
	Coordinators []*plan.Member
}

// Join gives a member the cluster file.
type Join struct {
	Member     *plan.Member
	Connection wire.Connection
}

// Order changes the database. The driver sends steps of one kind as one order, through any agent.
type Order struct {
	Kind wire.OrderKind
	// Member is the one that it is about, or else the first coordinator. An Include's is gone.
	Member        *plan.Member
	Configuration wire.Configuration
	Coordinators  []*plan.Member
	Domain        string
	// Process is the ID of one of the old database, which Member then only names.
	Process string
	Reason  string
}

// Summary implements plan.Step.
func (s Found) Summary() plan.Summary {
	return plan.Summarize("found", s.Member, "the coordinators are "+list(plan.Names(s.Coordinators)))
}

// Summary implements plan.Step.
func (s Join) Summary() plan.Summary { return plan.Summarize("join", s.Member, "") }

// Summary implements plan.Step.
func (s Order) Summary() plan.Summary { return plan.Summarize(string(s.Kind), s.Member, s.Reason) }

// MovesData implements plan.Mover.
func (s Order) MovesData() bool { return s.Kind == wire.Exclude && s.Member.Group == wire.Storage }

// order gives orders of one kind, once the last has ended.
func (p *planner) order(orders ...Order) plan.Decision {
	steps := make([]plan.Step, len(orders))
	for i, order := range orders {
		steps[i] = order
	}
	return plan.First(p.awaitOrders, p.awaitFailures, func() plan.Decision { return plan.Do(steps...) })
}

func (p *planner) awaitOrders() plan.Decision {
	for _, m := range p.cluster.Members {
		if s := p.server(m); s != nil && s.Busy != "" {
			return plan.Await(fmt.Sprintf("%s is carrying out %s", m.Name, s.Busy))
		}
	}
	return plan.Decision{}
}

// awaitFailures shows why an order failed, and so keeps it from being repeated at once.
func (p *planner) awaitFailures() plan.Decision {
	for _, m := range p.cluster.Members {
		if s := p.server(m); s != nil && s.Failure != "" {
			return plan.WaitFor(plan.Trouble, plan.ReasonTaskFailed, s.Failure)
		}
	}
	return plan.Decision{}
}

func givesOrder(d plan.Decision) bool {
	return slices.ContainsFunc(d.Steps, func(step plan.Step) bool {
		_, orders := step.(Order)
		return orders
	})
}

// list writes "a, b and c".
func list(names []string) (text string) {
	for i, name := range names {
		switch {
		case i == 0:
			text = name
		case i == len(names)-1:
			text += " and " + name
		default:
			text += ", " + name
		}
	}
	return text
}
