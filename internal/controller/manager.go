package controller

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	runtimemetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/internal/metrics"
)

// Options are the operator's flags.
type Options struct {
	AgentImage     string
	LeaderElect    bool
	HealthAddress  string
	MetricsAddress string
	// Service leads to ServiceAddress. The certificate's Secret and the webhook have its name.
	Service        client.ObjectKey
	ServiceAddress string
	RetireTaints   []string
	// Namespaces are those whose clusters are run. With none, all are.
	Namespaces   []string
	MaxDataMoves int
}

// Run runs the operator until the context ends.
func Run(ctx context.Context, config *rest.Config, options Options, engines []engine.Kind) error {
	mgr, err := newManager(config, options)
	if err != nil {
		return fmt.Errorf("connecting to Kubernetes: %w", err)
	}
	var reconcilers []*Reconciler
	fleet, measured := NewFleet(options.MaxDataMoves), &metrics.Clusters{}
	for _, e := range engines {
		r := &Reconciler{
			Engine: e, Client: mgr.GetClient(), API: mgr.GetAPIReader(), Events: mgr.GetEventRecorder("theseus"),
			Clock: clock.RealClock{}, AgentImage: options.AgentImage, RetireTaints: options.RetireTaints,
			SnapshotService: options.Service.Namespace + "/https:" + options.Service.Name + ":https",
			Namespace:       options.Service.Namespace, Fleet: fleet, Metrics: measured,
		}
		if err := r.watch(mgr); err != nil {
			return fmt.Errorf("watching %s: %w", e.Kind(), err)
		}
		reconcilers = append(reconcilers, r)
	}
	if err := errors.Join(
		serve(ctx, mgr, options.ServiceAddress, identity{client: mgr.GetClient(), api: mgr.GetAPIReader(), service: options.Service}, reconcilers),
		answerRetiringNodes(mgr, options.Namespaces),
		runtimemetrics.Registry.Register(measured),
		mgr.AddHealthzCheck("alive", healthz.Ping),
		mgr.AddReadyzCheck("cache", func(req *http.Request) error { return canRead(req.Context(), mgr.GetCache(), engines) }),
	); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

// answerRetiringNodes does nothing in an operator that is limited to some namespaces. A disk is
// destroyed on the word that its node is free, and such an operator cannot see whose it may be.
func answerRetiringNodes(mgr manager.Manager, namespaces []string) error {
	if len(namespaces) > 0 {
		return nil
	}
	return watchRetiringNodes(mgr)
}

// cachedNamespaces returns nil, which stands for all, if there are no names.
func cachedNamespaces(names []string) (namespaces map[string]cache.Config) {
	if len(names) > 0 {
		namespaces = map[string]cache.Config{}
	}
	for _, name := range names {
		namespaces[name] = cache.Config{}
	}
	return namespaces
}

// canRead fails until the cache has all that the webhook and the snapshots read, which it never does if a CRD is missing.
func canRead(ctx context.Context, informers cache.Informers, engines []engine.Kind) error {
	kinds := []client.Object{&corev1.Pod{}, &corev1.Node{}, &v1alpha1.Operation{}, &v1alpha1.Backup{}}
	for _, e := range engines {
		kinds = append(kinds, e.New())
	}
	for _, kind := range kinds {
		if _, err := informers.GetInformer(ctx, kind); err != nil {
			return err
		}
	}
	return nil
}

func newManager(config *rest.Config, options Options) (manager.Manager, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(
		corev1.AddToScheme(scheme), policyv1.AddToScheme(scheme), admissionv1.AddToScheme(scheme),
		storagev1.AddToScheme(scheme), networkingv1.AddToScheme(scheme), rbacv1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme),
	); err != nil {
		return nil, err
	}
	ours, err := labels.Parse(kube.LabelEngine)
	if err != nil {
		return nil, err
	}
	return manager.New(config, manager.Options{
		Scheme: scheme,
		Cache: cache.Options{
			DefaultNamespaces: cachedNamespaces(options.Namespaces),
			DefaultTransform:  cache.TransformStripManagedFields(),
			ByObject: map[client.Object]cache.ByObject{
				&corev1.Pod{}: {Label: ours, Transform: slimPod}, &corev1.PersistentVolumeClaim{}: {Label: ours},
				&corev1.Service{}: {Label: ours}, &policyv1.PodDisruptionBudget{}: {Label: ours},
			},
		},
		Client:                        client.Options{FieldOwner: "theseus-operator"},
		LeaderElection:                options.LeaderElect,
		LeaderElectionID:              "theseus",
		LeaderElectionNamespace:       options.Service.Namespace,
		LeaderElectionReleaseOnCancel: true,
		HealthProbeBindAddress:        options.HealthAddress,
		Metrics:                       metricsserver.Options{BindAddress: options.MetricsAddress},
	})
}

func slimPod(object any) (any, error) {
	if pod, ok := object.(*corev1.Pod); ok {
		kube.Slim(pod)
	}
	return object, nil
}
