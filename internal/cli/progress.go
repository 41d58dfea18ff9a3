package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"theseus.dev/theseus/api/v1alpha1"
)

const barWidth = 20

// progress shows a cluster at work: redrawn on a terminal, and otherwise as a line for each piece of news.
type progress struct {
	screen
	started time.Time
	// told holds the lines of the last update.
	told map[string]bool
}

func newProgress(out io.Writer) *progress {
	return &progress{screen: screen{out: out}, started: time.Now()}
}

func (p *progress) update(t target) { p.show(t.headline(), t.cluster.CommonStatus().Steps) }

func (p *progress) show(headline string, steps []v1alpha1.StepStatus) {
	if p.redraws() {
		elapsed := faint.Render(fmt.Sprintf(" (%s)", time.Since(p.started).Truncate(time.Second)))
		p.draw(append([]string{headline + elapsed}, drawSteps(steps)...))
		return
	}
	lines := []string{headline}
	for _, step := range steps {
		lines = append(lines, stepLine(step))
	}
	p.tell(lines)
}

func (p *progress) tell(lines []string) {
	told := map[string]bool{}
	for _, line := range lines {
		if told[line] = true; !p.told[line] {
			show(p.out, line)
		}
	}
	p.told = told
}

// stepLine leaves out how far the step has come, so that it stays the same while the step runs.
func stepLine(step v1alpha1.StepStatus) string {
	line := "  " + drawAction(step.Action) + " " + step.Member
	if step.Zone != "" {
		line += " in zone " + step.Zone
	}
	return strings.TrimSuffix(line+": "+step.Reason, ": ")
}

func drawSteps(steps []v1alpha1.StepStatus) []string {
	rows := make([][]string, len(steps))
	for i, step := range steps {
		rows[i] = []string{"  " + drawAction(step.Action), step.Member, step.Zone, drawBar(step), step.Reason}
	}
	return columns(rows)
}

func drawBar(step v1alpha1.StepStatus) string {
	if step.Total <= 0 {
		return ""
	}
	filled := min(max(int(step.Done)*barWidth/int(step.Total), 0), barWidth)
	return fmt.Sprintf("[%s%s] %d/%d", moving.Render(strings.Repeat("#", filled)), strings.Repeat(".", barWidth-filled), step.Done, step.Total)
}
