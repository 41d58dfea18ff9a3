package scenario

import (
	"fmt"
	"strings"

	"theseus.dev/theseus/internal/plan"
)

// Waves prints a forecast.
func Waves(f plan.Forecast) (lines []string) {
	for i, wave := range f.Waves {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, steps(wave.Steps)))
	}
	for _, end := range [][2]string{{"blocked", f.Blocked}, {"held", f.Held}, {"waiting", f.Waiting}} {
		if end[1] != "" {
			lines = append(lines, end[0]+": "+end[1])
		}
	}
	if len(lines) == 0 {
		lines = []string{"nothing to do"}
	}
	for _, note := range f.Notes {
		lines = append(lines, "note: "+note)
	}
	return lines
}

// Decision prints a verdict.
func Decision(v plan.Verdict) (lines []string) {
	for _, list := range [][]plan.Step{v.Steps, v.Upkeep} {
		var summaries []plan.Summary
		for _, step := range list {
			summaries = append(summaries, step.Summary())
		}
		if len(list) > 0 {
			lines = append(lines, steps(summaries))
		}
	}
	if v.Wait != nil {
		kinds := []string{plan.Progress: "waits", plan.Trouble: "trouble", plan.Held: "held", plan.Blocked: "blocked"}
		lines = append(lines, fmt.Sprintf("%s (%s): %s", kinds[v.Wait.Kind], v.Wait.Reason, v.Wait.Message))
	}
	if v.Idle() {
		return []string{"nothing to do"}
	}
	return lines
}

// steps writes each as action member@zone, with <peer and its slots if it has them.
// A "!" marks one with no way back.
func steps(summaries []plan.Summary) string {
	var parts []string
	for _, s := range summaries {
		part := strings.TrimSpace(s.Action + " " + s.Member)
		if s.Zone != "" {
			part += "@" + s.Zone
		}
		if s.Peer != "" {
			part += "<" + s.Peer
		}
		if s.Slots > 0 {
			part += fmt.Sprintf(" (%d)", s.Slots)
		}
		if s.Irreversible {
			part += "!"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}
