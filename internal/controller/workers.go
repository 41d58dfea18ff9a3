package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/backup"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/kube"
)

// A task that must succeed in the end rests for as long as it has worked, within these bounds.
const (
	shortestRest = 20 * time.Second
	longestRest  = 30 * time.Minute
)

// tendArchive looks after restores and backups. Their faults keep no member from being looked after.
func (p *pass) tendArchive(ctx context.Context, tendRestore func(context.Context) error) {
	p.employed = map[string]bool{}
	err := errors.Join(tendRestore(ctx), p.tendBackups(ctx))
	if err == nil && p.archive.invalid == nil {
		err = p.dismissWorkers(ctx)
	}
	if p.archive.failed = err != nil; err != nil && !isStale(err) {
		log.FromContext(ctx).Error(err, "looking after backups")
	}
}

// worker fills in what every order of this cluster has.
func (p *pass) worker(order backup.Order, access v1alpha1.BucketAccess) kube.Worker {
	order.Engine, order.Cluster = p.Engine.Name(), client.ObjectKeyFromObject(p.scope.Cluster).String()
	order.Life = backup.LifeOf(p.clusterID())
	if access.Bandwidth != nil {
		order.BytesPerSecond = access.Bandwidth.Value()
	}
	w := kube.Worker{Order: order, Access: access}
	if pods, ok := p.Engine.(engine.Engine); ok {
		w.Brief = pods.Brief(order.Task)
		w.Order.Host, w.Order.ServerName = cmp.Or(order.Host, p.scope.MembersHost()), p.scope.ClientHost()
	} else if order.Member != "" {
		w.Brief = p.sight.Brief(order.Member)
	}
	if w.Brief.ServerImage && len(p.cluster.Members) > 0 {
		w.Image = p.recordedTemplate(p.cluster.Members[0]).Image
	}
	w.Order.Details = w.Brief.Details
	return w
}

// shift is how the workers of one task stand together.
type shift struct {
	done, total int
	// result is that of the last one, once all are done.
	result *backup.Result
	// failure and problem are those of the first that has one.
	failure, problem string
}

// employ keeps the workers' pods, and starts missing ones while fewer than atOnce are unfinished.
// With retry, a pod that has failed makes way for another after a rest.
func (p *pass) employ(ctx context.Context, workers []kube.Worker, atOnce int, retry bool) (s shift, err error) {
	var missing []kube.Worker
	s.total = len(workers)
	for _, w := range workers {
		pod := p.inventory.Workers[p.scope.WorkerName(w)]
		if pod == nil {
			missing = append(missing, w)
			continue
		}
		state := kube.ReadWorker(pod, p.now)
		p.employed[pod.Name] = !retry || state.Failure == "" || !p.hasRested(w.Order.Task, pod, state)
		s.failure, s.problem = cmp.Or(s.failure, state.Failure), cmp.Or(s.problem, state.Problem)
		if state.Result != nil {
			s.done, s.result = s.done+1, state.Result
		} else {
			atOnce--
		}
	}
	if s.done < s.total {
		s.result = nil
	}
	for _, w := range missing[:max(0, min(atOnce, len(missing)))] {
		if refusal, err := p.startWorker(ctx, w); refusal != "" || err != nil {
			s.failure = cmp.Or(s.failure, refusal)
			return s, err
		}
	}
	return s, nil
}

// hasRested spares a stream the long rest: it is meant to work for ever, and data waits for it.
func (p *pass) hasRested(task backup.Task, pod *corev1.Pod, state kube.WorkerState) bool {
	if task == backup.Stream {
		return p.now.Sub(state.Ended) >= shortestRest
	}
	return p.now.Sub(state.Ended) >= min(max(state.Ended.Sub(pod.CreationTimestamp.Time), shortestRest), longestRest)
}

// mendProof is how long workers must have run to count as mended, in polls of a settled cluster.
const mendProof = 3 * settledPoll

// lingeringFailure keeps status from flapping, since each new try looks well for a while.
func (p *pass) lingeringFailure(s shift) string {
	if session := p.session; s.failure != "" {
		session.workFailure, session.workFailedAt = s.failure, p.now
	} else if p.now.Sub(session.workFailedAt) > mendProof {
		session.workFailure = ""
	}
	return p.session.workFailure
}

// startWorker looks for the Secrets first: a pod that lacks one only waits, and does not say why.
func (p *pass) startWorker(ctx context.Context, w kube.Worker) (refusal string, err error) {
	for _, name := range w.Secrets() {
		err := p.API.Get(ctx, p.scope.Key(name), &corev1.Secret{})
		if apierrors.IsNotFound(err) {
			return "there is no Secret " + name + " in this namespace: create it", nil
		} else if err != nil {
			return "", fmt.Errorf("reading Secret %s: %w", name, err)
		}
	}
	err = client.IgnoreAlreadyExists(p.Client.Create(ctx, p.scope.WorkerPod(w, p.AgentImage)))
	if isRefusal(asRefusal(err)) || isOverQuota(err) {
		return err.Error(), nil
	}
	return "", err
}

func (p *pass) dismissWorkers(ctx context.Context) error {
	var errs []error
	for name, pod := range p.inventory.Workers {
		if !p.employed[name] && pod.DeletionTimestamp == nil {
			errs = append(errs, client.IgnoreNotFound(p.Client.Delete(ctx, pod, client.Preconditions{UID: &pod.UID})))
		}
	}
	return errors.Join(errs...)
}

// anyAtWork tells that some worker may still read or write.
func (p *pass) anyAtWork() bool {
	for _, pod := range p.inventory.Workers {
		if state := kube.ReadWorker(pod, p.now); state.Result == nil && state.Failure == "" {
			return true
		}
	}
	return false
}

// progress completes a sentence that says what the workers do.
func (s shift) progress() (text string) {
	if s.total > 1 {
		text = fmt.Sprintf(": %d of %d parts done", s.done, s.total)
	}
	if s.problem != "" {
		text += "; a pod has not started: " + s.problem
	}
	return text
}
