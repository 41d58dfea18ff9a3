package controller

import (
	"context"
	"errors"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/backup"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/kube"
)

// keepStreams runs the pods of a continuous backup, and says why they do not work.
// It notes them first: a database that is left to stream with no pod fills its disks with the log.
func (p *pass) keepStreams(ctx context.Context) (broken string, err error) {
	streamer, streams := p.Engine.(engine.Streamer)
	if !streams || !p.status().Formed || p.restoration().closes() || p.isAdopting() {
		return "", nil
	}
	if !p.session.lasting.streams {
		if err := p.noteStreams(ctx, true); err != nil {
			return "", err
		}
	}
	workers := make([]kube.Worker, streamer.Streams(p.scope.Cluster))
	for i := range workers {
		workers[i] = p.worker(backup.Order{Task: backup.Stream, URL: p.backupFolder().String(), Part: i}, p.policy().BucketAccess)
	}
	s, err := p.employ(ctx, workers, len(workers), true)
	return p.lingeringFailure(s), errors.Join(err, p.dropStranded(ctx))
}

// dropStranded does not wait for a worker whose node is lost. Should that come back, one more agent does no harm.
func (p *pass) dropStranded(ctx context.Context) error {
	var errs []error
	for _, pod := range p.inventory.Workers {
		if pod.DeletionTimestamp != nil && pod.DeletionTimestamp.Time.Before(p.now) {
			errs = append(errs, p.deleteAtOnce(ctx, pod))
		}
	}
	return errors.Join(errs...)
}

func (p *pass) stopStreams(ctx context.Context) error {
	if !p.session.lasting.streams {
		return nil
	}
	// A stream that is still at work would start the backup again.
	stop := p.worker(backup.Order{Task: backup.Stop}, v1alpha1.BucketAccess{})
	if len(p.inventory.Workers) > 0 && p.inventory.Workers[p.scope.WorkerName(stop)] == nil {
		return p.dropStranded(ctx)
	}
	s, err := p.employ(ctx, []kube.Worker{stop}, 1, true)
	if s.failure != "" {
		p.setCondition(v1alpha1.ConditionBackedUp, false, reasonBackupFailed, "the continuous backup could not be ended: "+s.failure)
	}
	if err != nil || s.result == nil {
		return err
	}
	return p.noteStreams(ctx, false)
}

func (p *pass) noteStreams(ctx context.Context, streams bool) error {
	note := ""
	if streams {
		note = "true"
	}
	err := p.annotateControl(ctx, kube.AnnotationStreams, note)
	if err == nil {
		p.session.lasting.streams = streams
	}
	return err
}
