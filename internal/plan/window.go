package plan

import (
	"cmp"

	"theseus.dev/theseus/api/v1alpha1"
)

// Window gathers, for one decision, the work that waits for the next maintenance window.
type Window struct {
	// Next is when that opens. It is empty if work may begin now.
	Next string
	// deferred is the first such work.
	deferred string
}

// Defers tells that the work may not begin before the next maintenance window. Its phase is then to be idle,
// and not to wait, so that later phases run.
func (w *Window) Defers(work string) bool {
	if w.Next != "" {
		w.deferred = cmp.Or(w.deferred, work)
	}
	return w.Next != ""
}

// Await is idle if no work has been deferred.
func (w *Window) Await() Decision { return AwaitWindow(w.Next, w.deferred) }

// Defers asks the cluster's Window.
func (l *Lifecycle) Defers(work string) bool { return l.window.Defers(work) }

// AwaitWindow is idle if no work has been deferred.
func AwaitWindow(next, deferred string) Decision {
	if deferred == "" {
		return Decision{}
	}
	return WaitFor(Held, ReasonOutsideWindow, "waits for the maintenance window at "+next+": "+deferred)
}

// NoteWindows warns that the waves may not begin at once.
func (f *Forecast) NoteWindows(updates v1alpha1.Updates) {
	if len(updates.Windows) > 0 && len(f.Waves) > 0 {
		f.Notes = append(f.Notes, "a rollout or a scale-in begins only within spec.updates.windows")
	}
}
