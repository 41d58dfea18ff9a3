package planner

import (
	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

// Login is how a member logs in to its primary.
type Login string

const (
	// OwnLogin is that of its shard, which it starts with.
	OwnLogin Login = ""
	// GuestLogin is the old cluster's, and bars the member from elections.
	GuestLogin Login = "guest"
	// HeirLogin is the same without the bar.
	HeirLogin Login = "heir"
	// StaleLogin is any other.
	StaleLogin Login = "stale"
)

// SetLogin is upkeep: it gives a member the login that its primary takes.
type SetLogin struct {
	Member *plan.Member
	Login  Login
}

// Summary implements plan.Step.
func (s SetLogin) Summary() plan.Summary {
	return plan.Summarize("set-login", s.Member, string(s.Login))
}

func (s SetLogin) predict(servers *Servers) { servers.Answered[s.Member.Name].Login = s.Login }

func (p *planner) setLogins() (steps []plan.Step) {
	if !p.adopting || !p.covered {
		return nil
	}
	toOld := GuestLogin
	if p.spec.Adopt.Intent == v1alpha1.IntentTakeOver && p.refuseTakeOver().Idle() {
		toOld = HeirLogin
	}
	for _, m := range plan.Filter(p.own, p.answers) {
		wanted := OwnLogin
		if p.isForeign(p.shardOf[m.Group].head) {
			wanted = toOld
		}
		if p.server(m).Login != wanted {
			steps = append(steps, SetLogin{Member: m, Login: wanted})
		}
	}
	return steps
}
