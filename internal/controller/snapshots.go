package controller

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"net/http"
	"net/url"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/kube"
)

// parallelSnapshots bounds the work that readers can cause.
const parallelSnapshots = 4

// Snapshots serves each cluster's engine.Snapshot. It only reads, so every replica runs it.
//
// The API server's proxy does not pass on who is asking. A caller shows instead that it knows
// the resource's UID, which only readers of that namespace can.
func Snapshots(reconcilers ...*Reconciler) http.Handler {
	mux := http.NewServeMux()
	turns := make(chan struct{}, parallelSnapshots)
	for _, r := range reconcilers {
		mux.HandleFunc("GET /snapshots/"+r.Engine.Name()+"/{namespace}/{name}/{uid}", func(w http.ResponseWriter, req *http.Request) {
			c := r.Engine.New()
			err := r.Client.Get(req.Context(), client.ObjectKey{Namespace: req.PathValue("namespace"), Name: req.PathValue("name")}, c)
			if err != nil || subtle.ConstantTimeCompare([]byte(c.GetUID()), []byte(req.PathValue("uid"))) != 1 {
				http.NotFound(w, req)
				return
			}
			select {
			case turns <- struct{}{}:
				defer func() { <-turns }()
				r.serveSnapshot(req.Context(), w, c, req.URL.Query())
			case <-req.Context().Done():
			}
		})
	}
	return mux
}

func (r *Reconciler) serveSnapshot(ctx context.Context, w http.ResponseWriter, c v1alpha1.Cluster, query url.Values) {
	snapshot, err := r.answer(ctx, c, query)
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(snapshot); err != nil {
		log.FromContext(ctx).V(1).Info("sending a snapshot", "error", err)
	}
}

func (r *Reconciler) answer(ctx context.Context, c v1alpha1.Cluster, query url.Values) (engine.Snapshot, error) {
	if machines, ok := r.Engine.(engine.Machines); ok {
		return r.snapshotMachines(ctx, c, machines, query)
	}
	snapshot, err := r.snapshot(ctx, c)
	stops, asked := engine.ParseTenancyQuery(query)
	if err != nil || !asked {
		return snapshot, err
	}
	tenant, err := engine.TenantOf(kube.Scope{Engine: r.Engine}.Pods(), c, snapshot, stops)
	return engine.Snapshot{Version: engine.SnapshotVersion, Tenants: []engine.Tenant{tenant}}, err
}

// snapshot observes a cluster of pods afresh, over connections of its own.
func (r *Reconciler) snapshot(ctx context.Context, c v1alpha1.Cluster) (engine.Snapshot, error) {
	scope, control := kube.Scope{Engine: r.Engine, Cluster: c}, &corev1.Secret{}
	inventory, err := scope.List(ctx, r.API)
	if err != nil {
		return engine.Snapshot{}, err
	}
	cluster := scope.Members(inventory, r.Clock.Now())
	if _, err := r.locate(ctx, c, cluster, inventory); err != nil {
		return engine.Snapshot{}, err
	}
	snapshot := engine.Snapshot{Version: engine.SnapshotVersion, Cluster: cluster}
	err = r.API.Get(ctx, scope.Key(scope.ControlSecretName()), control)
	if err != nil || !scope.Includes(control) {
		// Without its password, a cluster's servers are unknown.
		return snapshot, client.IgnoreNotFound(err)
	}
	cluster.NextNumber = max(cluster.NextNumber, keptNextNumber(control))
	cluster.Adopted = keptAdoption(control).ignoresSpec(scope)
	set, _ := credentials.Parse(control.Data[kube.CredentialsKey]) // with none, there is no TLS
	driver := scope.Pods().Connect(c, scope.Access(string(control.Data[kube.PasswordKey]), set))
	defer driver.Close()
	snapshot.Servers, err = driver.Observe(ctx, c, cluster).Servers()
	return snapshot, err
}
