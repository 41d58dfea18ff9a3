package controller

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/kube"
)

// machineBreather is the least time between two looks at hosts, each of which runs a script on all of them.
const machineBreather = time.Second

// reconcileMachines is the pass over a cluster of hosts. It never goes by the cache.
func (r *Reconciler) reconcileMachines(ctx context.Context, key client.ObjectKey, s *session, machines engine.Machines) (time.Duration, error) {
	c, err := r.get(ctx, key, s, r.API)
	if err != nil {
		return 0, err
	}
	p := r.newPass(c, s, r.API)
	if c.GetDeletionTimestamp() != nil && !p.dissolves() {
		return 0, p.finalize(ctx)
	}
	if s.follow(c, p.now); s.machines == nil {
		s.machines = machines.Open()
	}
	switch err := p.steerMachines(ctx); {
	case errors.Is(err, errDeleted):
		return 0, err
	case err != nil:
		return p.fail(ctx, err)
	}
	s.failure = nil
	return p.nextPoll(), nil
}

// dissolves tells a deleted resource whose hosts are to be reset before it goes.
func (p *pass) dissolves() bool {
	c := p.scope.Cluster
	return p.disposable() && controllerutil.ContainsFinalizer(c, finalizer) && !controllerutil.ContainsFinalizer(c, metav1.FinalizerOrphanDependents)
}

func (p *pass) steerMachines(ctx context.Context) error {
	if err := p.ensureFinalizer(ctx); err != nil {
		return err
	}
	secrets, given, err := p.gather(ctx)
	if err != nil {
		return err
	}
	sight, err := p.session.machines.Look(ctx, p.scope.Cluster, given)
	if err != nil {
		return err
	}
	if p.scope.Cluster.GetDeletionTimestamp() != nil && sight.Verdict.Idle() {
		return p.finalize(ctx)
	}
	p.sight, p.cluster, p.verdict = &sight, sight.Cluster, sight.Verdict
	if err := p.keepSecret(ctx, secrets.control, sight.Kept); err != nil {
		return err
	}
	if err := p.keepSecret(ctx, secrets.clients, sight.Published); err != nil {
		return err
	}
	if err := p.tendMachineArchive(ctx); err != nil {
		return err
	}
	if err := p.record(ctx); err != nil {
		return err
	}
	return p.session.machines.Start(ctx, slices.Concat(p.verdict.Upkeep, p.verdict.Steps))
}

// machineSecrets are as they were read. One that does not exist yet has no resourceVersion.
type machineSecrets struct{ control, clients *corev1.Secret }

// gather reads all that Kubernetes holds of a cluster of hosts.
func (p *pass) gather(ctx context.Context) (secrets machineSecrets, given engine.Given, err error) {
	c := p.scope.Cluster
	p.scope.ID = string(c.GetUID())
	if secrets.control, err = p.ownSecret(ctx, p.scope.ControlSecretName()); err != nil {
		return secrets, given, err
	}
	if secrets.clients, err = p.ownSecret(ctx, p.scope.BaseName()); err != nil {
		return secrets, given, err
	}
	recorded := kube.Recorded(c)
	err = kube.ReadOrders(ctx, p.Client, c, recorded)
	return secrets, engine.Given{
		Now: p.now, KeptName: secrets.control.Name, Kept: secrets.control.Data, Published: secrets.clients.Data, Tasks: recorded.Tasks,
		Home: engine.Home{Client: p.Client, API: p.API, Meta: p.scope.Meta, Image: p.AgentImage},
		Secret: func(ctx context.Context, name string) (engine.SecretData, error) {
			var secret corev1.Secret
			if err := p.API.Get(ctx, p.scope.Key(name), &secret); client.IgnoreNotFound(err) != nil {
				return nil, fmt.Errorf("reading Secret %s: %w", name, err)
			}
			return secret.Data, nil
		},
	}, err
}

func (p *pass) ownSecret(ctx context.Context, name string) (*corev1.Secret, error) {
	fresh, secret := p.scope.Secret(name, nil), &corev1.Secret{}
	if found, err := p.findOwn(ctx, p.API, "Secret", fresh, secret); found || err != nil {
		return secret, err
	}
	return fresh, nil
}

// keepSecret fails if someone else has written the Secret since it was read.
func (p *pass) keepSecret(ctx context.Context, secret *corev1.Secret, data engine.SecretData) error {
	switch {
	case len(data) == 0 || maps.EqualFunc(secret.Data, data, bytes.Equal): // far cheaper than the general comparison
		return nil
	case secret.ResourceVersion != "":
		return p.storeData(ctx, secret, data)
	}
	secret.Data = data
	if err := p.Client.Create(ctx, secret); err != nil {
		return fmt.Errorf("making Secret %s: %w", secret.Name, err)
	}
	return nil
}

// snapshotMachines looks over connections of its own, and stores nothing.
func (r *Reconciler) snapshotMachines(ctx context.Context, c v1alpha1.Cluster, machines engine.Machines, query url.Values) (engine.Snapshot, error) {
	_, given, err := r.newPass(c, nil, r.API).gather(ctx)
	if err != nil {
		return engine.Snapshot{}, err
	}
	driver := machines.Open()
	defer driver.Close()
	sight, err := driver.Look(ctx, clone(c), given)
	snapshot := engine.Snapshot{Version: engine.SnapshotVersion, Cluster: sight.Cluster, Servers: sight.Servers}
	if stops, asked := engine.ParseTenancyQuery(query); asked && err == nil {
		snapshot.Tenants, err = driver.Tenants(ctx, stops)
	}
	return snapshot, err
}
