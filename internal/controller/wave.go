package controller

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

// stepKey tells a step that is started again from a new one.
type stepKey struct{ action, member, peer string }

func keyOf(step v1alpha1.StepStatus) stepKey { return stepKey{step.Action, step.Member, step.Peer} }

// recordWave keeps the steps in status until the next wave begins, or nothing runs any more.
func (p *pass) recordWave() {
	wave := p.status().Steps
	index := map[stepKey]int{}
	for i, step := range wave {
		index[keyOf(step)] = i
	}
	current := map[stepKey]bool{}
	for _, step := range p.verdict.Steps {
		summary := step.Summary()
		key := stepKey{summary.Action, summary.Member, summary.Peer}
		current[key] = true
		switch i, listed := index[key]; {
		case !listed:
			wave = append(wave, p.begin(summary))
		case p.restartsAnotherPod(step):
			wave[i] = p.begin(summary)
		default:
			p.recordProgress(&wave[i], count32(summary.Slots))
		}
	}
	wait := p.verdict.Wait
	if resting := len(current) == 0 && (wait == nil || wait.Kind >= plan.Held); resting || len(p.begun) > 0 {
		wave = slices.DeleteFunc(wave, func(step v1alpha1.StepStatus) bool {
			_, granted := p.cluster.Ledger.Find(step.Member)
			stopsMember := step.Action == plan.ActionRestart || step.Action == plan.ActionRemove || step.Action == plan.ActionEvict
			return !current[keyOf(step)] && (!granted || !stopsMember)
		})
	}
	p.status().Steps = wave
}

// restartsAnotherPod tells a member's second restart, as when a change is reverted, from its first.
func (p *pass) restartsAnotherPod(step plan.Step) bool {
	restart, ok := step.(plan.Restart)
	return ok && !slices.Contains(p.stored.CommonStatus().Grants, v1alpha1.Grant{Member: restart.Member.Name, PodUID: restart.Member.Pod.UID})
}

func (p *pass) begin(s plan.Summary) v1alpha1.StepStatus {
	p.begun = append(p.begun, s)
	p.session.progressed(p.now)
	p.session.failure = nil
	return v1alpha1.StepStatus{
		Action: s.Action, Member: s.Member, Zone: s.Zone, Peer: s.Peer, Reason: s.Reason,
		Total: count32(s.Slots), StartedAt: asStored(p.now),
	}
}

func (p *pass) recordProgress(step *v1alpha1.StepStatus, left int32) {
	step.Total = max(step.Total, left)
	if done := step.Total - left; done != step.Done {
		step.Done = done
		p.session.progressed(p.now)
	}
}

// announceWave logs each step that begins, and makes one event of them all.
func (p *pass) announceWave(ctx context.Context) {
	if len(p.begun) == 0 {
		return
	}
	for _, s := range p.begun {
		log.FromContext(ctx).Info("step started",
			"action", s.Action, "member", s.Member, "zone", s.Zone, "peer", s.Peer, "slots", s.Slots, "reason", s.Reason)
	}
	p.Events.Eventf(p.scope.Cluster, nil, corev1.EventTypeNormal, "WaveStarted", p.begun[0].Action, "%s", describe(p.begun))
}

// describe names the first few steps, as in "restart cache-0, restart cache-5".
func describe(steps []plan.Summary) string {
	const most = 4
	var parts []string
	for _, s := range steps[:min(len(steps), most)] {
		parts = append(parts, s.Action+" "+s.Member)
	}
	if len(steps) > most {
		parts = append(parts, fmt.Sprintf("and %d more", len(steps)-most))
	}
	return strings.Join(parts, ", ")
}
