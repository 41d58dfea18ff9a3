package plan

import "slices"

// Forecast is what the planner expects to do. Its JSON keys are a public interface.
type Forecast struct {
	// Blocked says why the plan cannot be finished, and what would let it.
	Blocked string `json:"blocked"`
	// Held says which field of the spec stops the plan on purpose.
	Held string `json:"held,omitempty"`
	// Waiting says what the plan waits for after its last wave. What follows depends on that.
	Waiting string `json:"waiting,omitempty"`
	Waves   []Wave `json:"waves"`
	// Notes are worth knowing before the plan is applied.
	Notes []string `json:"notes,omitempty"`
}

// Wave is the steps that start together.
type Wave struct {
	Steps []Summary `json:"steps"`
}

// Preview runs the planner over the snapshots that its own steps predict, until it has nothing
// left to do. It leaves the cluster and the engine in their predicted end state.
func Preview(c *Cluster, e Engine) Forecast {
	f := Forecast{Waves: []Wave{}, Notes: e.Notes(c)}
	spec := e.Spec(c)
	p := predictor{cluster: c, engine: e, groups: spec.groupsByName(), halted: spec.Halted}
	p.finishStarted()
	for range maxPasses {
		v := Next(c, e)
		marks := slices.ContainsFunc(c.Members, func(m *Member) bool { return !m.Leaving && slices.Contains(v.Leaving, m.Name) })
		c.Record(v)
		if len(v.Steps)+len(v.Upkeep) == 0 && !marks {
			f.end(v.Wait, Crowding(c, e.Spec(c)))
			return f
		}
		if len(v.Steps) > 0 {
			f.Waves = append(f.Waves, waveOf(v.Steps))
		}
		p.apply(slices.Concat(v.Upkeep, v.Steps))
	}
	f.Blocked = "the plan does not come to an end; please report this as a bug"
	return f
}

// maxPasses is far more than the largest cluster needs, one member at a time.
const maxPasses = 100_000

func waveOf(steps []Step) Wave {
	wave := Wave{Steps: make([]Summary, len(steps))}
	for i, step := range steps {
		wave.Steps[i] = step.Summary()
	}
	return wave
}

func (f *Forecast) end(wait *Wait, crowding string) {
	switch {
	case wait == nil && crowding != "" && !slices.Contains(f.Notes, crowding):
		f.Notes = append(f.Notes, crowding)
	case wait == nil:
	case wait.Kind == Blocked:
		f.Blocked = wait.Message
	case wait.Kind == Held:
		f.Held = wait.Message
	default:
		f.Waiting = wait.Message
	}
}
