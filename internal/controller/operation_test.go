package controller

import (
	"strings"
	"testing"
	"time"

	"theseus.dev/theseus/api/v1alpha1"
)

var noon = time.Date(2026, time.January, 15, 12, 0, 0, 0, time.UTC)

func scheduled(schedule, zone string) *v1alpha1.Operation {
	return &v1alpha1.Operation{Spec: v1alpha1.OperationSpec{Schedule: schedule, TimeZone: zone, HistoryLimit: 2}}
}

func TestScheduleIsInItsTimeZone(t *testing.T) {
	for zone, want := range map[string]time.Duration{"": 15 * time.Hour, "Europe/Athens": 13 * time.Hour} {
		if wait, due := awaitTurn(scheduled("0 3 * * *", zone), noon); due || wait != want {
			t.Errorf("zone %q: due %v, waits %v, want %v", zone, due, wait, want)
		}
	}
}

func TestBadScheduleNamesItsField(t *testing.T) {
	for _, c := range [][3]string{
		{"daily", "", "spec.schedule"}, {"0 0 30 2 *", "", "spec.schedule"}, {"TZ=UTC", "", "spec.schedule"}, {"@daily", "Atlantis", "spec.timeZone"},
	} {
		op := scheduled(c[0], c[1])
		if _, due := awaitTurn(op, noon); due || op.Status.Phase != v1alpha1.PhaseFailed || !strings.HasPrefix(op.Status.Message, c[2]) {
			t.Errorf("%q: due %v, status %+v", c, due, op.Status)
		}
	}
}

func TestMissedRunsBecomeOne(t *testing.T) {
	op, later := scheduled("@hourly", ""), noon.Add(72*time.Hour+time.Minute)
	awaitTurn(op, noon)
	if _, due := awaitTurn(op, later); !due {
		t.Fatal("no run after three days")
	}
	if wait, due := awaitTurn(op, later); due || wait != 59*time.Minute {
		t.Fatalf("after that run: due %v, waits %v", due, wait)
	}
}

func TestEditedScheduleCountsFromNow(t *testing.T) {
	op := scheduled("@hourly", "")
	awaitTurn(op, noon)
	op.Generation, op.Spec.Schedule = 2, "@daily"
	if wait, due := awaitTurn(op, noon.Add(2*time.Hour)); due || wait != 10*time.Hour {
		t.Fatalf("due %v, waits %v", due, wait)
	}
}

func TestHistoryKeepsTheLatest(t *testing.T) {
	op := scheduled("", "")
	for _, message := range []string{"first", "second", "third"} {
		op.Status.Run = &v1alpha1.Run{}
		finish(op, failed(message), noon)
	}
	if h := op.Status.History; len(h) != 2 || h[0].Message != "third" || h[1].Message != "second" {
		t.Fatalf("history %+v", h)
	}
	if _, due := awaitTurn(op, noon); due {
		t.Fatal("an Operation without a schedule runs again")
	}
}

func TestFleetTakesTurns(t *testing.T) {
	f := NewFleet(1)
	want := func(what string, got, want bool) {
		t.Helper()
		if got != want {
			t.Fatalf("%s: got a turn: %v", what, got)
		}
	}
	want("the first", f.take("a", false, noon), true)
	want("the first again", f.take("a", false, noon), true)
	want("the second", f.take("b", false, noon), false)
	want("one that is under way", f.take("c", true, noon), true)
	f.release("a")
	want("the second, while that one moves", f.take("b", false, noon), false)
	want("the second, once that one is silent", f.take("b", false, noon.Add(2*turnLife)), true)
}
