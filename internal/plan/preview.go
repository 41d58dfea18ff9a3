package plan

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
