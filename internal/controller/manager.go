package controller

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/kube"
)

// workers is how many clusters of one kind get a pass at once. A pass mostly waits on the network.
const workers = 64

// Options are the operator's flags.
type Options struct {
	AgentImage      string
	LeaderElect     bool
	HealthAddress   string
	MetricsAddress  string
	SnapshotAddress string
	SnapshotService string
}

// Run runs the operator until the context ends.
func Run(ctx context.Context, config *rest.Config, options Options, engines []engine.Engine) error {
	mgr, err := newManager(config, options)
	if err != nil {
		return fmt.Errorf("connecting to Kubernetes: %w", err)
	}
	var reconcilers []*Reconciler
	for _, e := range engines {
		r := &Reconciler{
			Engine: e, Client: mgr.GetClient(), API: mgr.GetAPIReader(), Events: mgr.GetEventRecorder("theseus"),
			Clock: clock.RealClock{}, AgentImage: options.AgentImage, SnapshotService: options.SnapshotService,
		}
		if err := r.watch(mgr); err != nil {
			return fmt.Errorf("watching %s: %w", e.Kind(), err)
		}
		reconcilers = append(reconcilers, r)
	}
	snapshots := &http.Server{Addr: options.SnapshotAddress, Handler: Snapshots(reconcilers...), ReadHeaderTimeout: 10 * time.Second}
	if err := errors.Join(
		mgr.Add(&manager.Server{Name: "snapshots", Server: snapshots}),
		mgr.AddHealthzCheck("alive", healthz.Ping),
		mgr.AddReadyzCheck("cache", func(req *http.Request) error { return canRead(req.Context(), mgr.GetCache(), engines) }),
	); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

// canRead fails until the cache has every kind, which it never does if a CRD is missing.
func canRead(ctx context.Context, informers cache.Informers, engines []engine.Engine) error {
	for _, e := range engines {
		if _, err := informers.GetInformer(ctx, e.New()); err != nil {
			return err
		}
	}
	return nil
}

func newManager(config *rest.Config, options Options) (manager.Manager, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	ours, err := labels.Parse(kube.LabelEngine)
	if err != nil {
		return nil, err
	}
	return manager.New(config, manager.Options{
		Scheme: scheme,
		Cache: cache.Options{
			DefaultTransform: cache.TransformStripManagedFields(),
			ByObject: map[client.Object]cache.ByObject{
				&corev1.Pod{}: {Label: ours}, &corev1.PersistentVolumeClaim{}: {Label: ours}, &corev1.Service{}: {Label: ours},
			},
		},
		Client:                        client.Options{FieldOwner: "theseus-operator"},
		LeaderElection:                options.LeaderElect,
		LeaderElectionID:              "theseus",
		LeaderElectionReleaseOnCancel: true,
		HealthProbeBindAddress:        options.HealthAddress,
		Metrics:                       metrics.Options{BindAddress: options.MetricsAddress},
	})
}

// watch goes by labels and not by owners, since claims have none.
func (r *Reconciler) watch(mgr manager.Manager) error {
	byLabel := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []reconcile.Request {
		if object.GetLabels()[kube.LabelEngine] != r.Engine.Name() {
			return nil
		}
		return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: object.GetNamespace(), Name: object.GetLabels()[kube.LabelCluster]}}}
	})
	return builder.ControllerManagedBy(mgr).
		For(r.Engine.New(), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&corev1.Pod{}, byLabel).
		Watches(&corev1.PersistentVolumeClaim{}, byLabel).
		Watches(&corev1.Service{}, byLabel).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: workers,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](shortestPoll, longestPoll),
			SkipNameValidation:      new(true),
		}).
		Complete(r)
}
