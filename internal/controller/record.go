package controller

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/internal/safety"
)

// record stores the verdict's intent. Nothing starts unless this write wins.
func (p *pass) record(ctx context.Context) error {
	status := p.status()
	if p.model != nil {
		p.cluster.Record(p.verdict)
		status.NextMember, status.Templates = count32(p.cluster.NextNumber), p.templatesInUse()
		status.Adopting = p.isAdopting()
	}
	status.Members = kube.Records(p.cluster.Members)
	status.DrainWait = shorten(p.verdict.DrainWait)
	status.Grants = nil
	for _, grant := range p.cluster.Ledger {
		status.Grants = append(status.Grants, v1alpha1.Grant(grant))
	}
	p.recordWave()
	p.recordHealth()
	p.setConditions(p.currentWait())
	if err := p.writeStatus(ctx); err != nil {
		return err
	}
	p.announceWave(ctx)
	p.measure(p.begun)
	p.session.settled = p.verdict.Idle()
	return nil
}

func (p *pass) recordHealth() {
	healthy := plan.Filter(p.cluster.Members, func(m *plan.Member) bool { return p.verdict.Health[m.Name] == safety.Up })
	summary := fmt.Sprintf("%d/%d", len(healthy), len(p.cluster.Members))
	if summary != p.status().Healthy || p.session.settled {
		p.session.progressed(p.now)
	}
	p.status().Healthy = summary
	if p.sight != nil {
		p.judgeAvailable(p.sight.Unavailable)
		return
	}
	unavailable := p.model.Report(p.cluster, p.scope.Cluster)
	p.status().Formed = p.status().Formed || unavailable == ""
	p.judgeAvailable(unavailable)
	p.setJudgement(v1alpha1.ConditionSpread, reasonApart, reasonCrowded, plan.Crowding(p.cluster, p.model.Spec(p.cluster)))
}

func (p *pass) judgeAvailable(unavailable string) {
	if p.closed {
		unavailable = "it takes no clients until its restore is complete"
	}
	p.setJudgement(v1alpha1.ConditionAvailable, reasonServing, reasonNotServing, unavailable)
}

// writeStatus is conditional on the resourceVersion, and writes nothing if nothing has changed.
func (p *pass) writeStatus(ctx context.Context) error {
	p.status().ObservedGeneration = p.scope.Cluster.GetGeneration()
	p.status().SnapshotService = p.SnapshotService
	if equality.Semantic.DeepEqual(p.stored, p.scope.Cluster) {
		return nil
	}
	if err := p.Client.Status().Update(ctx, p.scope.Cluster); err != nil {
		return fmt.Errorf("writing status: %w", err)
	}
	p.announceReady()
	p.stored = clone(p.scope.Cluster)
	return nil
}

// templatesInUse keeps the inputs of every member's pod, in the order in which they came.
func (p *pass) templatesInUse() []v1alpha1.TemplateRecord {
	records := slices.Clone(p.status().Templates)
	used, groups := map[string]bool{}, map[string]bool{}
	for _, m := range p.cluster.Members {
		used[m.Template] = true
		known := slices.ContainsFunc(records, func(r v1alpha1.TemplateRecord) bool { return r.Name == m.Template })
		if !known && !groups[m.Group] {
			groups[m.Group] = true
			records = withTemplate(records, p.wantedTemplate(m.Group))
		}
	}
	return slices.DeleteFunc(records, func(r v1alpha1.TemplateRecord) bool { return !used[r.Name] })
}

func withTemplate(records []v1alpha1.TemplateRecord, t engine.Template) []v1alpha1.TemplateRecord {
	record := v1alpha1.TemplateRecord{Name: t.Name(), Inputs: t.JSON()}
	if slices.ContainsFunc(records, func(r v1alpha1.TemplateRecord) bool { return r.Name == record.Name }) {
		return records
	}
	return append(records, record)
}

func (p *pass) wantedTemplate(group string) engine.Template {
	return p.scope.Pods().Template(p.scope.Cluster, group)
}

// recordedTemplate returns the inputs on record for the member or, if they were lost, the wanted ones.
func (p *pass) recordedTemplate(m *plan.Member) engine.Template {
	for _, record := range p.status().Templates {
		var t engine.Template
		if record.Name == m.Template && json.Unmarshal([]byte(record.Inputs), &t) == nil {
			return t
		}
	}
	wanted := p.wantedTemplate(m.Group)
	running := plan.Filter(p.cluster.Members, func(m *plan.Member) bool { return m.In(plan.Running) })
	if len(running) > 0 && !slices.ContainsFunc(running, func(m *plan.Member) bool { return m.Pod.Image == wanted.Image }) {
		// A new image is for the planner to let in.
		wanted.Image = running[0].Pod.Image
	}
	return wanted
}

func count32(n int) int32 { return int32(n) } //nolint:gosec // members and slots are far fewer
