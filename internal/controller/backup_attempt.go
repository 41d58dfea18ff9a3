package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/backup"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/internal/safety"
)

const (
	mostAttempts = 3
	attemptPause = 5 * time.Second
)

// advanceBackup takes the current Backup one step on. A task's pods start only in a pass that has read it from status.
func (p *pass) advanceBackup(ctx context.Context) error {
	b := p.archive.current
	if b == nil {
		return nil
	}
	before := b.Status.DeepCopy()
	state, err := p.nextBackupState(ctx, b)
	if err != nil {
		return err
	}
	b.Status.ClusterID = cmp.Or(b.Status.ClusterID, p.clusterID())
	if showBackup(b, state, p.now); equality.Semantic.DeepEqual(before, &b.Status) {
		return nil
	}
	if err := p.Client.Status().Update(ctx, b); err != nil {
		return fmt.Errorf("writing the status of Backup %s: %w", b.Name, err)
	}
	if state.phase == v1alpha1.PhaseFailed {
		p.Events.Eventf(p.scope.Cluster, b, corev1.EventTypeWarning, string(reasonBackupFailed), "backup", "Backup %s failed: %s", b.Name, b.Status.Message)
		return p.tidyBackups(ctx, nil)
	}
	return nil
}

func (p *pass) nextBackupState(ctx context.Context, b *v1alpha1.Backup) (runState, error) {
	status, timeout := &b.Status, time.Duration(p.policy().TimeoutSeconds)*time.Second
	switch {
	case p.archive.invalid != nil:
		return failed(firstLine(p.archive.invalid)), nil //nolint:nilerr // it is the Backup's result
	case status.ClusterID != "" && status.ClusterID != p.clusterID():
		return failed("the cluster was deleted"), nil
	case status.StartedAt != nil && p.now.Sub(status.StartedAt.Time) > timeout:
		return failed("took longer than spec.backup.timeoutSeconds. At the end it " + status.Message), nil
	case status.Attempt == nil:
		return p.beginAttempt(b), nil
	case p.archive.awaitsSources():
		if p.archive.wait != nil {
			return pending("waits until the cluster can be copied: " + p.archive.wait.Message), nil
		}
		status.Attempt.Sources = p.archive.sources
		return running("is copying"), nil
	default:
		return p.followAttempt(ctx, b)
	}
}

func (p *pass) beginAttempt(b *v1alpha1.Backup) runState {
	status := &b.Status
	if n := len(status.Failures); n > 0 && p.now.Sub(status.Failures[n-1].At.Time) < attemptPause {
		return pending(status.Message)
	}
	status.StartedAt = cmp.Or(status.StartedAt, new(asStored(p.now)))
	status.URL, status.Access = p.backupFolder().At(backup.NewID(p.now, backup.LifeOf(p.clusterID()))).String(), p.policy().BucketAccess
	status.Attempt = &v1alpha1.Attempt{Task: string(backup.Sweep)}
	return running(doing[backup.Sweep])
}

func (p *pass) backupFolder() backup.Location {
	bucket, _ := backup.ParseLocation(string(p.policy().URL)) // it has been validated
	return bucket.Of(p.scope.Cluster.GetNamespace(), p.scope.Cluster.GetName(), p.Engine.Name())
}

var doing = map[backup.Task]string{backup.Sweep: "is checking the bucket", backup.Copy: "is copying", backup.Seal: "is writing the manifest"}

func (p *pass) followAttempt(ctx context.Context, b *v1alpha1.Backup) (runState, error) {
	attempt := b.Status.Attempt
	task := backup.Task(attempt.Task)
	if lost := p.lostSource(attempt.Sources); task == backup.Copy && lost != "" {
		return p.failAttempt(b, lost+" stopped while it was being copied"), nil
	}
	workers := p.backupWorkers(b, task)
	s, err := p.employ(ctx, workers, len(workers), false)
	switch {
	case s.failure != "":
		return p.failAttempt(b, s.failure), nil
	case err != nil || s.result == nil:
		return running(doing[task] + s.progress()), err
	case task == backup.Seal:
		b.Status.Bytes, b.Status.Size, b.Status.UploadedBytes = s.result.Bytes, engine.Size(s.result.Bytes), s.result.Uploaded
		return runState{phase: v1alpha1.PhaseSucceeded, message: cmp.Or(s.result.Note, "is in the bucket")}, p.tidyBackups(ctx, s.result.Expired)
	}
	next := map[backup.Task]backup.Task{backup.Sweep: backup.Copy, backup.Copy: backup.Seal}[task]
	attempt.Task = string(next)
	return running(doing[next]), nil
}

func (p *pass) lostSource(sources []v1alpha1.BackupSource) string {
	if p.sight == nil {
		return p.cluster.LostSource(sources)
	}
	if len(sources) > 0 && p.verdict.Health[sources[0].Member] != safety.Up {
		return sources[0].Member
	}
	return ""
}

// failAttempt ends the hold on the cluster, so that what made it fail can be mended.
func (p *pass) failAttempt(b *v1alpha1.Backup, why string) runState {
	status := &b.Status
	status.Attempt = nil
	status.Failures = append(status.Failures, v1alpha1.AttemptFailure{At: asStored(p.now), Message: shorten(why)})
	if len(status.Failures) >= mostAttempts {
		return failed(why)
	}
	return pending(fmt.Sprintf("will try again: attempt %d of %d failed: %s", len(status.Failures), mostAttempts, why))
}

func (p *pass) backupWorkers(b *v1alpha1.Backup, task backup.Task) (workers []kube.Worker) {
	sources := b.Status.Attempt.Sources
	order := backup.Order{Task: task, URL: b.Status.URL, Parts: len(sources)}
	if task == backup.Seal {
		order.Keep, order.KeepDays = int(p.policy().Retention.Count), int(p.policy().Retention.Days)
	}
	if task != backup.Copy {
		return []kube.Worker{p.worker(order, b.Status.Access)}
	}
	for i, source := range sources {
		order.Part, order.Member, order.Host, order.Leader = i, source.Member, p.hostOf(source.Member), p.hostOf(source.Leader)
		w := p.worker(order, b.Status.Access)
		if w.Brief.Volume {
			w.Source = p.cluster.Members[slices.IndexFunc(p.cluster.Members, func(m *plan.Member) bool { return m.Name == source.Member })]
		}
		workers = append(workers, w)
	}
	return workers
}

// hostOf leaves a host as it is, since that is named by its address.
func (p *pass) hostOf(member string) string {
	if member == "" || p.model == nil {
		return member
	}
	return p.scope.Hostname(member)
}

func showBackup(b *v1alpha1.Backup, state runState, now time.Time) {
	status := &b.Status
	status.ObservedGeneration, status.Phase, status.Message = b.Generation, state.phase, shorten(state.message)
	state.setConditions(&status.Conditions, b.Generation, now)
	if !b.Finished() {
		return
	}
	status.Attempt, status.FinishedAt = nil, new(asStored(now))
	if status.StartedAt != nil {
		status.Duration = status.FinishedAt.Sub(status.StartedAt.Time).String()
	}
	if state.phase == v1alpha1.PhaseFailed {
		status.URL = ""
	}
}
