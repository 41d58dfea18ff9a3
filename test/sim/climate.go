package sim

import "time"

// climate is how unreliable a run's operators and caches are. Each seed has its own, since
// a fault that comes often hides the bugs that need a quiet stretch.
type climate struct {
	// mishaps and stalls are the chances of each for one write or command.
	mishaps, stalls float64
	cacheLag        time.Duration
	// ipReuse is the chance that a new pod gets an address that another has had.
	ipReuse float64
}

func newClimate(e *Env) climate {
	return climate{
		mishaps:  Pick(e, 0, 0.01, 0.04, 0.12),
		stalls:   Pick(e, 0, 0, 0.01, 0.04),
		cacheLag: Pick(e, 0, 0, time.Second, 6*time.Second),
		ipReuse:  Pick(e, 0, 0.1, 0.6),
	}
}

// mishap is what befalls one write or command.
type mishap int

const (
	noMishap mishap = iota
	deathBefore
	deathAfter
	lostRequest
	lostReply
)

func (w *world) nextMishap() mishap {
	switch {
	case w.options.DieBefore == w.commands:
		return deathBefore
	case w.options.DieAfter == w.commands:
		return deathAfter
	case w.Chance(w.climate.mishaps):
		return Pick(w.Env, deathBefore, deathAfter, lostRequest, lostReply)
	default:
		return noMishap
	}
}
