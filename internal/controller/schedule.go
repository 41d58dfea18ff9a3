package controller

import (
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // the operator's image has no zone files

	"github.com/robfig/cron/v3"

	"theseus.dev/theseus/api/v1alpha1"
)

// nextRun keeps to the time on record, so that runs missed while the operator was down become one.
// Otherwise it counts from now: neither an edit nor a long run is followed by a run at once.
func nextRun(op *v1alpha1.Operation, now time.Time) (time.Time, error) {
	zone, err := time.LoadLocation(op.Spec.TimeZone)
	if err != nil {
		return time.Time{}, fmt.Errorf("spec.timeZone: %w: use a name such as Europe/Athens", err)
	}
	if strings.Contains(op.Spec.Schedule, "TZ") {
		return time.Time{}, errors.New("spec.schedule: names a time zone: use spec.timeZone")
	}
	schedule, err := cron.ParseStandard(op.Spec.Schedule)
	if err != nil {
		return time.Time{}, fmt.Errorf(`spec.schedule: %w: write it like "0 3 * * 0"`, err)
	}
	if op.Status.NextRun != nil && op.Status.ObservedGeneration == op.Generation {
		return op.Status.NextRun.In(zone), nil
	}
	next := schedule.Next(now.In(zone))
	if next.IsZero() {
		return next, errors.New("spec.schedule: that day never comes: choose another")
	}
	return next, nil
}
