package plan

import (
	"fmt"

	"theseus.dev/theseus/api/v1alpha1"
)

// volumeChange says why a member needs a new claim. One that is larger than wanted will do.
func (l *Lifecycle) volumeChange(m *Member) string {
	switch claim, wanted := m.Claim, l.groups[m.Group].Volume; {
	case wanted == nil:
		return ""
	case claim == nil:
		return "it has no volume"
	case claim.Terminating:
		return "its volume is being deleted"
	case wanted.Class != "" && wanted.Class != claim.Class:
		return "storage class " + wanted.Class
	case wanted.Bytes > claim.Bytes && (!claim.Expandable || l.spec.Updates.Strategy == v1alpha1.StrategyReplace):
		return "a larger volume"
	default:
		return ""
	}
}

// outgrown lists the members whose volumes are to grow in place.
func (l *Lifecycle) outgrown() []*Member {
	return Filter(l.wanted(), func(m *Member) bool {
		wanted := l.groups[m.Group].Volume
		return wanted != nil && l.volumeChange(m) == "" && wanted.Bytes > m.Claim.Bytes && !l.replaces(m)
	})
}

// Expand grows volumes in place. That stops no member, and a full disk may be what keeps one down,
// so it waits for nothing.
func (l *Lifecycle) Expand() Decision {
	if l.spec.Updates.Batch == v1alpha1.BatchNone {
		return Decision{}
	}
	var steps []Step
	for _, m := range l.outgrown() {
		steps = append(steps, Expand{Member: m, Bytes: l.groups[m.Group].Volume.Bytes})
	}
	return Do(steps...)
}

// AwaitVolumes waits until each volume has the size that its claim asks for.
func (l *Lifecycle) AwaitVolumes() Decision {
	if small := l.outgrown(); len(small) > 0 {
		return WaitFor(Held, ReasonReportOnly, "spec.updates.batch is None: "+Count(len(small), "volume")+" left to grow")
	}
	growing := Filter(l.wanted(), func(m *Member) bool { return m.Claim != nil && m.Claim.Growing })
	for _, m := range growing {
		if m.Claim.Problem != "" {
			return WaitFor(Trouble, ReasonVolumeStuck, fmt.Sprintf("the volume of %s does not grow: %s", m.Name, m.Claim.Problem))
		}
	}
	if len(growing) == 0 {
		return Decision{}
	}
	return Await("the volume of " + growing[0].Name + " is growing")
}
