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
	// Effects are those of a plan for hosts on the databases that run there.
	Effects []Effect `json:"effects,omitempty"`
	// Room lists the zones that will have a host for workloads. Hosts without a zone add "".
	Room []string `json:"-"`
}

// Effect is what one database does when one host is emptied.
type Effect struct {
	// Host is the member of the plan's step, and Node its name in its cluster.
	Host      string `json:"host"`
	Node      string `json:"node"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Bytes is the data that has to move, as the servers count it now.
	Bytes   int64     `json:"bytes"`
	Steps   []Summary `json:"steps"`
	Blocked string    `json:"blocked,omitempty"`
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
	isNew := len(c.Members) == 0 && !c.Formed
	p.finishStarted()
	for range MaxPasses {
		v := Next(c, e)
		marks := slices.ContainsFunc(c.Members, func(m *Member) bool { return !m.Leaving && slices.Contains(v.Leaving, m.Name) })
		c.Record(v)
		if len(v.Steps)+len(v.Upkeep) == 0 && !marks {
			if f.End(v.Wait); isNew {
				f.AddRestore(c.Name, spec.Restore)
			} else {
				f.NoteWindows(spec.Updates)
			}
			if crowding := Crowding(c, e.Spec(c)); v.Wait == nil && crowding != "" && !slices.Contains(f.Notes, crowding) {
				f.Notes = append(f.Notes, crowding)
			}
			return f
		}
		f.Add(v.Steps)
		p.groups = v.spec.groupsByName() // an adopted cluster has its own until it has been taken over
		p.apply(slices.Concat(v.Upkeep, v.Steps))
	}
	f.Blocked = Endless
	return f
}

// MaxPasses is far more than the largest cluster needs, one member at a time.
const MaxPasses = 100_000

// Endless blocks a forecast that has run out of passes.
const Endless = "the plan does not come to an end; please report this as a bug"

// Add makes a wave of the steps, if there are any.
func (f *Forecast) Add(steps []Step) {
	if len(steps) == 0 {
		return
	}
	wave := Wave{Steps: make([]Summary, len(steps))}
	for i, step := range steps {
		wave.Steps[i] = step.Summary()
	}
	f.Waves = append(f.Waves, wave)
}

// End says what the plan waits for after its last wave.
func (f *Forecast) End(wait *Wait) {
	switch {
	case wait == nil:
	case wait.Kind == Blocked:
		f.Blocked = wait.Message
	case wait.Kind == Held:
		f.Held = wait.Message
	default:
		f.Waiting = wait.Message
	}
}
