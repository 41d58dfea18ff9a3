package sim

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// Tick is the step in which virtual time passes.
const Tick = 200 * time.Millisecond

var epoch = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

// Env is all that a run may depend on or leave behind: time, chance and the trace.
type Env struct {
	*rand.Rand
	// Time is how long the run has lasted.
	Time time.Duration
	// Recreated is true once the resource has been made anew over its volumes, which then got its inputs unchecked.
	Recreated bool

	trace   []string
	failure string
	changes int
}

// NewEnv returns the start of the run that a seed stands for.
func NewEnv(seed uint64) *Env { return &Env{Rand: rand.New(rand.NewPCG(seed, 0))} }

// Now implements clock.PassiveClock.
func (e *Env) Now() time.Time { return epoch.Add(e.Time) }

// Since implements clock.PassiveClock.
func (e *Env) Since(t time.Time) time.Duration { return e.Now().Sub(t) }

// Chance is true with probability p.
func (e *Env) Chance(p float64) bool { return e.Float64() < p }

// Within returns a time that is at most so far ahead.
func (e *Env) Within(most time.Duration) time.Duration {
	return e.Time + time.Duration(e.Int64N(int64(most)+1))
}

// Pick returns one of the items.
func Pick[T any](e *Env, items ...T) T { return items[e.IntN(len(items))] }

// Changed tells that an operator could now see something new.
func (e *Env) Changed() { e.changes++ }

// Logf adds a line to the trace.
func (e *Env) Logf(format string, args ...any) {
	if e.failure == "" {
		e.trace = append(e.trace, fmt.Sprintf("%7.1f ", e.Time.Seconds())+fmt.Sprintf(format, args...))
	}
}

// Failf ends the run. The first failure is the one that counts.
func (e *Env) Failf(format string, args ...any) {
	if e.failure == "" {
		e.Logf("FAILED: "+format, args...)
		e.failure = fmt.Sprintf(format, args...)
	}
}

// Failure is empty while the run holds.
func (e *Env) Failure() string { return e.failure }

// Trace returns what has been logged.
func (e *Env) Trace() []string { return e.trace }

// Elapsed returns Time.
func (e *Env) Elapsed() time.Duration { return e.Time }

// Skip moves the clock on, with nothing happening meanwhile.
func (e *Env) Skip(d time.Duration) { e.Time += d }
