package plan

import (
	"fmt"

	"theseus.dev/theseus/internal/safety"
)

// Decision is the steps that can start now, or a reason to wait. The zero value has nothing to do.
type Decision struct {
	Steps []Step
	// Upkeep only gathers or spreads knowledge. It changes no member, and no preview shows it.
	Upkeep []Step
	// Leaving names the members that must be marked so before the steps start.
	Leaving []string
	Wait    *Wait
}

// Verdict is a decision that has passed the gate.
type Verdict struct {
	Decision
	// Ledger includes the grants for the steps. It must be stored before they start.
	Ledger safety.Ledger
	Health map[string]safety.Health
	// DrainWait says why an eviction is not granted yet.
	DrainWait string
	// Resilient is true if the cluster is settled, and would outlive any one member's sudden loss.
	Resilient bool
	// DataUnderway is true while data is already being copied or moved.
	DataUnderway bool

	formed     bool
	spec       Spec
	identities map[string]string
}

// Wait says why no more can be started.
type Wait struct {
	Kind    WaitKind
	Reason  Reason
	Message string
	// Gauge changes for as long as slow work advances.
	Gauge string
}

// WaitKind says who can end a wait.
type WaitKind uint8

const (
	// Progress ends by itself.
	Progress WaitKind = iota
	// Trouble may end by itself, but needs a look if it lasts.
	Trouble
	// Held is what the spec asks for.
	Held
	// Blocked needs a person.
	Blocked
)

// Phase is one part of a procedure. If it has steps or waits, the phases after it do not run.
type Phase func() Decision

// Idle tells that there is nothing to do and nothing to wait for.
func (d Decision) Idle() bool { return len(d.Steps) == 0 && len(d.Upkeep) == 0 && d.Wait == nil }

// First returns the decision of the first phase that is not idle.
func First(phases ...Phase) Decision {
	for _, phase := range phases {
		if d := phase(); !d.Idle() {
			return d
		}
	}
	return Decision{}
}

// Do decides on the steps.
func Do(steps ...Step) Decision { return Decision{Steps: steps} }

// Await decides to wait for something that is under way.
func Await(message string) Decision { return WaitFor(Progress, ReasonProgressing, message) }

// Block decides that a person must act.
func Block(reason Reason, message string) Decision { return WaitFor(Blocked, reason, message) }

// WaitFor decides to wait.
func WaitFor(kind WaitKind, reason Reason, message string) Decision {
	return Decision{Wait: &Wait{Kind: kind, Reason: reason, Message: message}}
}

// Count writes a number with its noun, as in "1 member" and "2 members".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
