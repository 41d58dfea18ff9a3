package plan

import "slices"

// Mover is an engine's step that may send data between members.
type Mover interface {
	Step
	MovesData() bool
}

// dataUnderway tells that a member is getting its first copy, or that the servers show a move.
func (l *Lifecycle) dataUnderway() bool {
	copying := func(m *Member) bool { return !m.Joined && !m.Leaving && !l.Up(m) && l.severity(m) < down }
	return l.planner.Moving() || (l.cluster.Formed && slices.ContainsFunc(l.cluster.Members, copying))
}

// movesData counts an added member too, unless there is no data yet for it to copy.
func (v Verdict) movesData(step Step) bool {
	_, adds := step.(Add)
	mover, mayMove := step.(Mover)
	return (mayMove && mover.MovesData()) || (adds && v.formed)
}

// StartsMove tells that some step would set data on its way.
func (v Verdict) StartsMove() bool { return slices.ContainsFunc(v.Steps, v.movesData) }

// Queued returns the verdict without those steps. None of them has a grant.
func (v Verdict) Queued(why string) Verdict {
	v.Steps = slices.DeleteFunc(slices.Clone(v.Steps), v.movesData)
	if len(v.Steps) == 0 {
		v.Leaving = nil
	}
	v.Wait = &Wait{Kind: Progress, Reason: ReasonQueued, Message: why}
	return v
}
