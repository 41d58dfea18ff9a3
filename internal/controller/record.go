package controller

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"theseus.dev/theseus/api/v1alpha1"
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

// asStored drops what the API server would, so that a status equals itself when it is read back.
func asStored(t time.Time) metav1.Time { return metav1.NewTime(t).Rfc3339Copy() }

func count32(n int) int32 { return int32(n) } //nolint:gosec // members and slots are far fewer
