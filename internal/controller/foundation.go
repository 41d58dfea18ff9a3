package controller

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/internal/plan"
)

// secretsMaxAge is how long what the Secrets said is trusted. They are not watched, since that
// would need the right to list every Secret.
const secretsMaxAge = 30 * time.Second

// lasting is what outlives the resource and its status.
type lasting struct {
	id              string
	controlPassword string
	nextNumber      int
	credentials     credentials.Set
	// published is what the clients' Secret has been given of the servers' own word.
	published   map[string]string
	restoration restoration
	adoption    adoption
	// exposure is what the certificate and the network policy were made for.
	exposure kube.Exposure
	// streams is true if the database may be backing itself up.
	streams bool
	// problem says what the user must mend.
	problem *plan.Wait
	readAt  time.Time
}

// layFoundation makes sure of all that members stand on: Secrets, Services and ownership.
func (p *pass) layFoundation(ctx context.Context) error {
	if p.inventory.Remnant != "" {
		return remnantError(p.inventory.Remnant)
	}
	if err := p.ensureFinalizer(ctx); err != nil {
		return err
	}
	// An old word that a restore is under way could have data loaded over what clients have written.
	if last := p.session.lasting; p.now.Sub(last.readAt) > secretsMaxAge || p.restoration().closes() || !last.exposure.Equal(p.scope.Exposure(p.inventory)) {
		if err := p.ensureSecrets(ctx); err != nil {
			return err
		}
	}
	p.scope.ID = p.session.lasting.id
	for _, service := range p.scope.Services(p.restoration().closes()) {
		if err := p.ensureService(ctx, service); err != nil {
			return err
		}
	}
	return p.adoptOrphans(ctx)
}

func remnantError(name string) error {
	return fmt.Errorf("%s of a deleted cluster of this name has yet to go; one on a node that is lost for good goes when you delete the Node", name)
}

func (p *pass) ensureSecrets(ctx context.Context) error {
	p.scope.ID = cmp.Or(p.keptID(), string(p.scope.Cluster.GetUID()))
	control, err := p.ensureControlSecret(ctx)
	if err != nil {
		return err
	}
	p.scope.ID = control.Labels[kube.LabelClusterID]
	if err := p.beginAdoption(ctx, control); err != nil {
		return err
	}
	unprotected, err := p.keepNetworkPolicy(ctx, control)
	if err != nil {
		return err
	}
	restoration, err := p.readRestoration(ctx, control, p.isBlank())
	if err != nil {
		return err
	}
	set, problem, err := p.keepCredentials(ctx, control, restoration.locks())
	if err != nil {
		return err
	}
	s, password := p.session, string(control.Data[kube.PasswordKey])
	if s.driver == nil || password != s.lasting.controlPassword || !set.ConnectsLike(s.lasting.credentials) {
		s.disconnect()
		s.driver = p.scope.Pods().Connect(p.scope.Cluster, p.scope.Access(password, set))
	}
	s.lasting = lasting{
		id: p.scope.ID, controlPassword: password, nextNumber: keptNextNumber(control), readAt: p.now,
		credentials: set, problem: cmp.Or(problem, unprotected),
		adoption: keptAdoption(control), exposure: p.scope.Exposure(p.inventory),
		restoration: restoration, streams: control.Annotations[kube.AnnotationStreams] != "",
	}
	return nil
}

// keptID is the cluster ID on the volumes of an earlier life, if there are any.
func (p *pass) keptID() string {
	if len(p.inventory.Claims) == 0 {
		return ""
	}
	return p.inventory.Claims[slices.Min(slices.Collect(maps.Keys(p.inventory.Claims)))].Labels[kube.LabelClusterID]
}

func (p *pass) ensureService(ctx context.Context, wanted *corev1.Service) error {
	service := &corev1.Service{}
	found, err := p.findOwn(ctx, sureOfAbsence{p.reader, p.API}, "Service", wanted, service)
	switch {
	case err != nil:
		return err
	case !found:
		return p.Client.Create(ctx, wanted)
	case p.scope.Owns(service) && maps.Equal(service.Spec.Selector, wanted.Spec.Selector):
		return nil
	default:
		return p.edit(ctx, service, func() {
			p.scope.Own(service)
			service.Spec.Selector = wanted.Spec.Selector
		})
	}
}

// adoptOrphans takes back the pods that outlived an earlier resource of this name.
func (p *pass) adoptOrphans(ctx context.Context) error {
	for _, name := range slices.Sorted(maps.Keys(p.inventory.Pods)) {
		if pod := p.inventory.Pods[name]; len(pod.OwnerReferences) == 0 {
			if err := p.edit(ctx, pod, func() { p.scope.Own(pod) }); client.IgnoreNotFound(err) != nil {
				return fmt.Errorf("adopting pod %s: %w", pod.Name, err)
			}
		}
	}
	return nil
}
