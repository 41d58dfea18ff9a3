package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/backup"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/internal/plan"
)

// The reasons of the condition BackedUp.
const (
	reasonBackedUp      plan.Reason = "BackedUp"
	reasonNoBackupYet   plan.Reason = "NoBackupYet"
	reasonBackupFailed  plan.Reason = "BackupFailed"
	reasonBackupOverdue plan.Reason = "BackupOverdue"
)

// archive is what one pass knows of its cluster's backups.
type archive struct {
	// invalid says what is wrong with spec.backup or spec.restore.
	invalid error
	// all are oldest first. Those that have finished are the cache's own, and must not be changed.
	all []*v1alpha1.Backup
	// current is the one whose turn it is, as the API server has it.
	current *v1alpha1.Backup
	// sources are where it may begin to copy. Without them, wait says why it may not.
	sources []v1alpha1.BackupSource
	wait    *plan.Wait
	// failed is true if the pass could not do all that it meant to.
	failed bool
}

// copies tells that the current Backup has come to its copy, and awaitsSources that it has yet to get those.
func (a *archive) copies() bool {
	return a.current != nil && a.current.Status.Attempt != nil && a.current.Status.Attempt.Task == string(backup.Copy)
}

func (a *archive) awaitsSources() bool { return a.copies() && a.current.Status.Attempt.Sources == nil }

func (p *pass) policy() *v1alpha1.BackupPolicy { return p.scope.Cluster.CommonSpec().Backup }

// clusterID outlives the resource, for as long as the data does.
func (p *pass) clusterID() string {
	if p.sight != nil {
		return p.sight.ID
	}
	return p.scope.ID
}

func (p *pass) reference() v1alpha1.ClusterReference {
	return v1alpha1.ClusterReference{Kind: p.Engine.Kind(), Name: p.scope.Cluster.GetName()}
}

// readBackups can trust the cache to list the one that is running: it was seen there before it began.
func (p *pass) readBackups(ctx context.Context) error {
	a := &p.archive
	if a.invalid = engine.ValidateBackup(p.scope.Cluster.CommonSpec()); p.policy() == nil {
		return nil
	}
	var list v1alpha1.BackupList
	if err := p.Client.List(ctx, &list, client.InNamespace(p.scope.Cluster.GetNamespace()), client.UnsafeDisableDeepCopy); err != nil {
		return fmt.Errorf("listing Backups: %w", err)
	}
	for i := range list.Items {
		if b := &list.Items[i]; b.Spec.Cluster == p.reference() && b.DeletionTimestamp == nil {
			a.all = append(a.all, b)
		}
	}
	slices.SortFunc(a.all, func(x, y *v1alpha1.Backup) int {
		return cmp.Or(x.CreationTimestamp.Compare(y.CreationTimestamp.Time), cmp.Compare(x.Name, y.Name))
	})
	for i, listed := range a.all {
		if listed.Finished() {
			continue
		}
		b := &v1alpha1.Backup{}
		if err := p.API.Get(ctx, client.ObjectKeyFromObject(listed), b); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("reading Backup %s: %w", listed.Name, err)
		}
		if b.UID != listed.UID {
			continue
		}
		if a.all[i] = b; !b.Finished() && (a.current == nil || b.Status.Attempt != nil) {
			a.current = b
		}
	}
	return nil
}

// hold says what keeps the members and their data in place, if anything does. A backup gets its
// sources here, in the same decision that leaves every other step out.
func (p *pass) hold(findSources func() ([]v1alpha1.BackupSource, *plan.Wait)) string {
	a := &p.archive
	if p.restoration().closes() {
		if p.restoration().Stage == loading && p.anyAtWork() {
			return "the restore is loading data"
		}
		a.wait = plan.Await("the restore is not complete").Wait
		return ""
	}
	if !a.copies() {
		return ""
	}
	if a.sources = a.current.Status.Attempt.Sources; a.sources == nil {
		a.sources, a.wait = findSources()
	}
	if len(a.sources) == 0 || a.sources[0].Member == "" {
		return ""
	}
	return "Backup " + a.current.Name + " is copying the data"
}

func (p *pass) tendBackups(ctx context.Context) error {
	if p.policy() == nil {
		p.status().Backups = nil
		meta.RemoveStatusCondition(&p.status().Conditions, v1alpha1.ConditionBackedUp)
		return p.stopStreams(ctx)
	}
	err := errors.Join(p.advanceBackup(ctx), p.queueBackups(ctx))
	if p.archive.invalid != nil {
		p.setCondition(v1alpha1.ConditionBackedUp, false, plan.ReasonInvalidSpec, firstLine(p.archive.invalid))
		return err
	}
	broken, streamErr := p.keepStreams(ctx)
	err = errors.Join(err, streamErr, p.followSchedule(ctx))
	p.judgeBackups(broken)
	return err
}

// queueBackups tells those that wait their turn so.
func (p *pass) queueBackups(ctx context.Context) error {
	var errs []error
	for _, b := range p.archive.all {
		if current := p.archive.current; current != nil && b.UID != current.UID && b.Status.Phase == "" {
			b = b.DeepCopy()
			showBackup(b, pending("waits for earlier Backups"), p.now)
			errs = append(errs, p.Client.Status().Update(ctx, b))
		}
	}
	return errors.Join(errs...)
}

// schedule returns false if there is none.
func (p *pass) schedule() (engine.Schedule, bool) {
	schedule, err := engine.ParseSchedule("", p.policy().Schedule, p.policy().TimeZone)
	return schedule, err == nil
}

// followSchedule names a Backup after its time, so that it is made once. Times that were missed become
// one, and a time is skipped while another Backup is unfinished.
func (p *pass) followSchedule(ctx context.Context) error {
	summary, wanted := cmp.Or(p.status().Backups, &v1alpha1.BackupSummary{}), ""
	schedule, scheduled := p.schedule()
	if scheduled {
		wanted = p.policy().Schedule + " " + schedule.Zone.String()
	}
	if p.status().Backups = summary; summary.Since.IsZero() || summary.Schedule != wanted {
		summary.Schedule, summary.Since, summary.NextRun = wanted, asStored(p.now), nil
	}
	if !scheduled || (summary.NextRun != nil && summary.NextRun.After(p.now)) {
		return nil
	}
	if summary.NextRun != nil && p.archive.current == nil {
		b := &v1alpha1.Backup{ObjectMeta: p.scope.Meta(summary.NextRun.UTC().Format("20060102-150405")), Spec: v1alpha1.BackupSpec{Cluster: p.reference()}}
		if err := p.Client.Create(ctx, b); client.IgnoreAlreadyExists(err) != nil {
			return fmt.Errorf("making Backup %s: %w", b.Name, err)
		}
	}
	summary.NextRun = &metav1.Time{Time: schedule.Next(p.now).UTC()}
	return nil
}

// judgeBackups calls one overdue when two times of the schedule have passed with no success.
func (p *pass) judgeBackups(brokenStream string) {
	summary, last := p.status().Backups, (*v1alpha1.Backup)(nil)
	for _, b := range p.archive.all {
		if b.Finished() && b.Status.ClusterID == p.clusterID() {
			last = b
			if b.Status.Phase == v1alpha1.PhaseSucceeded && (summary.LastSuccess == nil || summary.LastSuccess.Before(b.Status.StartedAt)) {
				summary.LastSuccess, summary.LastBytes = b.Status.StartedAt.DeepCopy(), b.Status.Bytes
			}
		}
	}
	switch {
	case brokenStream != "":
		p.setCondition(v1alpha1.ConditionBackedUp, false, reasonBackupFailed, "the continuous backup has stopped: "+brokenStream)
	case last != nil && last.Status.Phase == v1alpha1.PhaseFailed && !last.Status.FinishedAt.Before(summary.LastSuccess):
		p.setCondition(v1alpha1.ConditionBackedUp, false, reasonBackupFailed, "Backup "+last.Name+" failed: "+last.Status.Message)
	case p.isOverdue(summary):
		p.setCondition(v1alpha1.ConditionBackedUp, false, reasonBackupOverdue, "two times of the schedule have passed with no good backup"+p.currentBackupNews())
	case summary.LastSuccess == nil:
		p.putCondition(v1alpha1.ConditionBackedUp, metav1.ConditionUnknown, reasonNoBackupYet, "")
	default:
		p.setCondition(v1alpha1.ConditionBackedUp, true, reasonBackedUp, "")
	}
}

func (p *pass) isOverdue(summary *v1alpha1.BackupSummary) bool {
	schedule, scheduled := p.schedule()
	since := summary.Since
	if summary.LastSuccess != nil && since.Before(summary.LastSuccess) {
		since = *summary.LastSuccess
	}
	return scheduled && schedule.Next(schedule.Next(since.Time)).Before(p.now)
}

func (p *pass) currentBackupNews() string {
	if b := p.archive.current; b != nil {
		return ": Backup " + b.Name + " " + b.Status.Message
	}
	return ""
}

// keptFailures is how many failed Backups stay to be looked at.
const keptFailures = 3

// tidyBackups follows the bucket's retention. A Backup from a file is only marked, or GitOps would make it again.
func (p *pass) tidyBackups(ctx context.Context, expired []string) error {
	var errs []error
	failures := 0
	for _, b := range slices.Backward(p.archive.all) {
		at, _ := backup.ParseLocation(b.Status.URL) // one that never began has no ID
		gone := b.Status.Phase == v1alpha1.PhaseSucceeded && slices.Contains(expired, at.ID)
		if b.Status.Phase == v1alpha1.PhaseFailed {
			failures++
		}
		switch ours := b.Labels[kube.LabelCluster] != ""; {
		case ours && (gone || b.Status.Phase == v1alpha1.PhaseFailed && failures > keptFailures):
			errs = append(errs, client.IgnoreNotFound(p.Client.Delete(ctx, b.DeepCopy(), client.Preconditions{UID: &b.UID})))
		case gone:
			b = b.DeepCopy()
			b.Status.URL, b.Status.Message = "", "has expired, and is no longer in the bucket"
			errs = append(errs, client.IgnoreNotFound(p.Client.Status().Update(ctx, b)))
		}
	}
	return errors.Join(errs...)
}
