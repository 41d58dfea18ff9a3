package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/backup"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/internal/plan"
)

// loadsAtOnce bounds what a restore asks of the nodes and of the new servers.
const loadsAtOnce = 4

// tendRestore adds to the verdict what the restore waits for.
func (p *pass) tendRestore(ctx context.Context) error {
	p.closed = p.restoration().closes()
	wait, err := p.advanceRestore(ctx)
	if r := p.restoration(); p.closed {
		wait = cmp.Or(wait, restoring("the restore goes on"))
	} else {
		p.status().RestoredFrom = r.URL
	}
	p.addWait(wait)
	return err
}

func restoring(message string) *plan.Wait {
	return plan.WaitFor(plan.Progress, plan.ReasonRestoring, message).Wait
}

func (p *pass) advanceRestore(ctx context.Context) (*plan.Wait, error) {
	r, spec := p.restoration(), p.scope.Cluster.CommonSpec().Restore
	refuse := func(message string) (*plan.Wait, error) {
		return plan.Block(plan.ReasonRestoreRefused, message).Wait, nil
	}
	switch same := spec != nil && engine.Asked(spec) == r.Asked; {
	case r.Stage == opening:
		return nil, p.open(ctx)
	case r.Stage == checking && spec == nil:
		return nil, p.keepRestoration(ctx, restoration{Stage: opening})
	case r.Stage == loading && !same:
		return refuse("the cluster holds a part of " + r.URL + ": put spec.restore back as it was, or delete the cluster with its volumes and start again")
	case !r.closes() && spec != nil && !same:
		return refuse(plan.NeverOverwrites)
	case !r.closes() || p.archive.invalid != nil:
		return nil, nil //nolint:nilerr // the invalid spec is reported by itself
	default:
		return p.runRestoreTask(ctx, r, spec)
	}
}

func (p *pass) open(ctx context.Context) error {
	if set := p.session.lasting.credentials; p.model != nil && (set.Closed || !set.Delivered) {
		return nil
	}
	r := p.restoration()
	r.Stage = restored
	return p.keepRestoration(ctx, r)
}

func (p *pass) runRestoreTask(ctx context.Context, r restoration, spec *v1alpha1.Restore) (*plan.Wait, error) {
	from, access, objection, err := p.locateBackup(ctx, r, spec)
	if objection != nil || err != nil {
		return objection, err
	}
	task := backup.Check
	if r.Stage == loading {
		task = r.Tasks[0]
	}
	s, err := p.employ(ctx, p.restoreWorkers(task, from, access), p.restoreRoom(), true)
	if err != nil {
		return nil, err
	}
	if r.Failure = cmp.Or(s.failure, r.Failure); s.result != nil {
		if r = r.after(task, s.result); task == backup.Check {
			r.Asked, r.URL, r.Access = engine.Asked(spec), from.At(s.result.ID).String(), access
			p.announceNote(s.result.Note)
		}
	}
	if err := p.keepRestoration(ctx, r); err != nil || r.Failure == "" {
		return restoring(restoreDoing[task] + s.progress()), err
	}
	return plan.Block(plan.ReasonRestoreFailed, r.Failure).Wait, nil
}

var restoreDoing = map[backup.Task]string{
	backup.Check: "checking the backup", backup.Prepare: "preparing for the backup's data",
	backup.Load: "loading the backup", backup.Finish: "finishing the restore",
}

// restoreRoom lets workers start only in a cluster that is whole and as its spec asks.
func (p *pass) restoreRoom() int {
	if !p.verdict.Idle() || len(p.cluster.Members) == 0 || p.scope.Cluster.CommonSpec().Paused {
		return 0
	}
	return loadsAtOnce
}

func (r restoration) after(task backup.Task, result *backup.Result) restoration {
	if r.Failure = ""; task == backup.Check {
		r.Stage, r.Tasks, r.Parts, r.Memory = loading, result.Tasks, result.Parts, result.Memory
	} else {
		r.Tasks = slices.Clone(r.Tasks[1:])
	}
	if len(r.Tasks) == 0 {
		r.Stage = opening
	}
	return r
}

func (p *pass) announceNote(note string) {
	if note != "" {
		p.Events.Eventf(p.scope.Cluster, nil, corev1.EventTypeNormal, string(plan.ReasonRestoring), plan.ActionRestore, "%s", shorten(note))
	}
}

func (p *pass) restoreWorkers(task backup.Task, from backup.Location, access v1alpha1.BucketAccess) []kube.Worker {
	spec, r := p.scope.Cluster.CommonSpec().Restore, p.restoration()
	order := backup.Order{Task: task, URL: from.String(), Keyspaces: spec.Keyspaces, Parts: r.Parts}
	if spec.Time != nil {
		order.Time = spec.Time.UTC()
	}
	if task != backup.Load {
		return []kube.Worker{p.worker(order, access)}
	}
	workers := make([]kube.Worker, r.Parts)
	for order.Part = range workers {
		workers[order.Part] = p.worker(order, access)
		workers[order.Part].Memory = r.Memory
	}
	return workers
}

// locateBackup keeps to the backup that was checked, even if its folder has a newer one by now.
func (p *pass) locateBackup(ctx context.Context, r restoration, spec *v1alpha1.Restore) (from backup.Location, access v1alpha1.BucketAccess, _ *plan.Wait, err error) {
	url, usual := cmp.Or(string(spec.URL), r.URL), r.Access
	if url == "" {
		b := &v1alpha1.Backup{}
		err := p.API.Get(ctx, p.scope.Key(string(spec.Backup)), b)
		if objection := objectionTo(b, spec); objection != nil || err != nil {
			return from, access, objection, client.IgnoreNotFound(err)
		}
		url, usual = b.Status.URL, b.Status.Access
	}
	if from, err = backup.ParseLocation(url); err != nil {
		return from, access, nil, fmt.Errorf("the URL of the backup %w", err)
	}
	if checked, err := backup.ParseLocation(r.URL); err == nil {
		from.ID = checked.ID
	}
	if access = spec.BucketAccess; spec.Backup != "" {
		access.CredentialsSecretName = cmp.Or(access.CredentialsSecretName, usual.CredentialsSecretName)
		access.EncryptionSecretName = cmp.Or(access.EncryptionSecretName, usual.EncryptionSecretName)
		access.ServiceAccountName = cmp.Or(access.ServiceAccountName, usual.ServiceAccountName)
	}
	return from, access, nil, nil
}

func objectionTo(b *v1alpha1.Backup, spec *v1alpha1.Restore) *plan.Wait {
	switch {
	case b.Name == "":
		return plan.Block(plan.ReasonRestoreFailed, "there is no Backup "+string(spec.Backup)+" in this namespace to restore: name another").Wait
	case !b.Finished():
		return restoring("waiting for Backup " + b.Name + " to finish")
	case b.Status.URL == "":
		return plan.Block(plan.ReasonRestoreFailed, "Backup "+b.Name+" has no data ("+b.Status.Message+"): name another").Wait
	default:
		return nil
	}
}
