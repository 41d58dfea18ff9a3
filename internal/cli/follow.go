package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
)

const (
	// operatorPatience outlasts a change of leader. A running operator answers within a second.
	operatorPatience = 30 * time.Second
	// beat paces what no event announces: the clock on a terminal, and a new watch after a lost one.
	beat = time.Second
)

// applied is what there is to follow.
type applied struct {
	targets    []target
	operations []*v1alpha1.Operation
	backups    []*v1alpha1.Backup
}

// follower reports on clusters until they are ready.
type follower struct {
	*connection
	out     io.Writer
	timeout time.Duration
	// endOnHold counts a cluster that its spec holds back as done.
	endOnHold bool
}

func (c *connection) followWork(cmd *cobra.Command, timeout time.Duration, work applied) error {
	return follower{connection: c, out: cmd.ErrOrStderr(), timeout: timeout}.followAll(cmd.Context(), work)
}

// followAll takes the Operations first, since one may be what ends a cluster's stall.
func (f follower) followAll(ctx context.Context, work applied) error {
	if f.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.timeout)
		defer cancel()
	}
	var failures []error
	for _, o := range work.operations {
		failures = append(failures, f.explain(f.followOperation(ctx, o)))
	}
	for _, t := range work.targets {
		// It may have moved on while the others were followed.
		if now, err := f.reread(ctx, t); err == nil {
			t = now
		}
		err := f.follow(ctx, t)
		failures = append(failures, f.explain(err))
		if err != nil && ctx.Err() != nil {
			return errors.Join(failures...)
		}
	}
	for _, b := range work.backups {
		failures = append(failures, f.explain(f.followBackup(ctx, b)))
	}
	return errors.Join(failures...)
}

func (f follower) follow(ctx context.Context, t target) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	updates, failed := make(chan target), make(chan error, 1)
	go func(t target) { failed <- f.watch(ctx, t, updates) }(t)
	ticker := time.NewTicker(beat)
	defer ticker.Stop()
	view, answered := newProgress(f.out), time.Now()
	for {
		if phase, _ := t.phase(); phase != phasePending {
			answered = time.Now()
		}
		view.update(t)
		if done, err := f.verdict(t, time.Since(answered)); done {
			return err
		}
		select {
		case t = <-updates:
		case <-ticker.C:
		case err := <-failed:
			return f.ended(ctx, t, err)
		}
	}
}

func (f follower) verdict(t target, silence time.Duration) (done bool, err error) {
	switch phase, message := t.phase(); {
	case t.cluster.GetDeletionTimestamp() != nil:
		return true, fmt.Errorf("%s is being deleted", t)
	case phase == phaseStalled:
		return true, fmt.Errorf("%s is stalled: %s", t, message)
	case phase == phasePending && f.timeout == 0 && silence > operatorPatience:
		return true, fmt.Errorf("the operator has not looked at %s for %s: check that it is running", t, operatorPatience)
	default:
		return phase == phaseReady || phase == phaseHeld && f.endOnHold, nil
	}
}

// ended explains why the watch is over.
func (f follower) ended(ctx context.Context, t target, err error) error {
	if ctx.Err() == nil {
		return err
	}
	phase, message := t.phase()
	if phase == phasePending {
		message = "the operator has not looked at it: check that it is running"
	}
	return fmt.Errorf("%s is not ready after %s: %s", t, f.timeout, message)
}

// watch sends each state of the target. Work can take hours, so it outlasts a restart of the API server.
func (f follower) watch(ctx context.Context, t target, updates chan<- target) error {
	for lastGood := time.Now(); ; {
		err := f.watchOnce(ctx, t, updates)
		if err == nil {
			lastGood = time.Now()
		} else if !isPassing(err) || time.Since(lastGood) > time.Minute {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(beat):
		}
	}
}

func isPassing(err error) bool {
	_, transport := errors.AsType[*url.Error](err)
	return transport || apierrors.IsServiceUnavailable(err) || apierrors.IsInternalError(err) || apierrors.IsTooManyRequests(err)
}

// watchOnce returns nil when the server ends the watch, whose first event is the present state.
func (f follower) watchOnce(ctx context.Context, t target, updates chan<- target) error {
	events, err := f.openWatch(ctx, t)
	if err != nil {
		return err
	}
	defer events.Stop()
	for event := range events.ResultChan() {
		cluster, ok := event.Object.(v1alpha1.Cluster)
		if !ok {
			return nil
		}
		if event.Type == watch.Deleted {
			return fmt.Errorf("%s was deleted", t)
		}
		select {
		case updates <- target{t.engine, cluster}:
		case <-ctx.Done():
			return nil
		}
	}
	return nil
}

func (f follower) openWatch(ctx context.Context, t target) (watch.Interface, error) {
	// A watch says nothing of an object that is gone already.
	if _, err := f.reread(ctx, t); err != nil {
		return nil, err
	}
	list, err := f.newList(t.engine)
	if err != nil {
		return nil, err
	}
	return f.watcher.Watch(ctx, list, client.InNamespace(t.cluster.GetNamespace()), client.MatchingFields{"metadata.name": t.cluster.GetName()})
}
