package fdbagent

import (
	"testing"
	"testing/synctest"
	"time"

	"theseus.dev/theseus/internal/engine/fdb/wire"
)

// slowStatus takes each of the times in turn, and says in DataState which call it was.
func slowStatus(times ...time.Duration) (read func() wire.Database, calls chan time.Duration) {
	calls = make(chan time.Duration, len(times))
	for _, d := range times {
		calls <- d
	}
	return func() wire.Database {
		d, name := <-calls, string(rune('0'+len(times)-len(calls)))
		time.Sleep(d)
		return wire.Database{Available: true, DataState: name}
	}, calls
}

func TestReadings(t *testing.T) {
	const quick, hung = 100 * time.Millisecond, 30 * time.Second
	type look struct {
		after time.Duration
		void  bool
		// want is the call whose reading is given, or empty for none.
		want string
	}
	for name, c := range map[string]struct {
		times []time.Duration
		looks []look
	}{
		"a fresh one is not repeated":        {[]time.Duration{quick, quick}, []look{{want: "1"}, {want: "1"}, {after: time.Second, want: "2"}}},
		"the last will do for a while":       {[]time.Duration{quick, hung, hung}, []look{{want: "1"}, {after: time.Second, want: "1"}, {after: usableFor}}},
		"none from before an order":          {[]time.Duration{quick, hung}, []look{{want: "1"}, {void: true}}},
		"none that began before an order":    {[]time.Duration{longWait + time.Second, hung}, []look{{}, {void: true}}},
		"one that hangs gets a rival":        {[]time.Duration{hung, quick}, []look{{}, {after: overdue, want: "2"}}},
		"a late one does not hide the newer": {[]time.Duration{longWait + overdue + time.Second, quick, hung}, []look{{}, {after: overdue, want: "2"}, {after: 4 * time.Second, want: "2"}}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var r readings
				read, calls := slowStatus(c.times...)
				for i, look := range c.looks {
					if time.Sleep(look.after); look.void {
						r.void()
						time.Sleep(time.Millisecond)
					}
					if got := r.get(t.Context(), read); got.DataState != look.want || got.Available != (look.want != "") {
						t.Errorf("look %d: got %+v, want reading %q", i, got, look.want)
					}
				}
				if time.Sleep(hung); len(calls) > 0 {
					t.Errorf("%d runs were not started", len(calls))
				}
			})
		})
	}
}
