package cli

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/kube"
)

// gatherer fills an archive. A part that cannot be read is noted, and the rest goes on.
type gatherer struct {
	*connection
	options reportOptions
	archive *archive
	// pods holds, by folder, those whose logs are wanted.
	pods map[string][]corev1.Pod
	// unchecked is true once a Secret could not be read.
	unchecked bool
}

func (g *gatherer) gather(ctx context.Context, targets []target) {
	g.pods = map[string][]corev1.Pod{}
	g.gatherVersions(ctx)
	g.gatherNodes(ctx)
	g.gatherOperator(ctx, operatorNamespace(targets))
	for _, t := range targets {
		g.gatherCluster(ctx, t)
	}
	g.gatherLogs(ctx)
}

// had notes a part that could not be read.
func (g *gatherer) had(path string, err error) bool {
	if err != nil {
		g.archive.miss(path, g.explain(err))
	}
	return err == nil
}

// keep adds a part unless reading it failed, and returns the names of the Secrets that it refers to.
func keep[T any](g *gatherer, path string, part T, readErr error) (secrets []string) {
	data, err := json.Marshal(part)
	if !g.had(path, errors.Join(readErr, err)) {
		return nil
	}
	document, err := g.archive.addDocument(path, data)
	if !g.had(path, err) {
		return nil
	}
	return document.SecretNames()
}

func (g *gatherer) gatherVersions(ctx context.Context) {
	g.archive.addText("versions/cli.txt", "theseus "+release()+"\n")
	data, err := g.core.RESTClient().Get().AbsPath("/version").DoRaw(ctx)
	if g.had("versions/kubernetes.json", err) {
		g.archive.addText("versions/kubernetes.json", string(data))
	}
}

func (g *gatherer) gatherNodes(ctx context.Context) {
	var nodes corev1.NodeList
	err := g.client.List(ctx, &nodes)
	for i := range nodes.Items {
		// What other people run is none of our business.
		nodes.Items[i].Status.Images = nil
	}
	keep(g, "nodes.yaml", nodes.Items, err)
}

// operatorNamespace is empty, which searches all, if no cluster has been seen by an operator.
func operatorNamespace(targets []target) string {
	for _, t := range targets {
		if namespace, _, seen := strings.Cut(t.cluster.CommonStatus().SnapshotService, "/"); seen {
			return namespace
		}
	}
	return ""
}

func (g *gatherer) gatherOperator(ctx context.Context, namespace string) {
	var pods corev1.PodList
	err := g.client.List(ctx, &pods, client.InNamespace(namespace), client.MatchingLabels(kube.OperatorSelector()))
	if err == nil && len(pods.Items) == 0 {
		err = errors.New("the operator has no pod")
	}
	keep(g, "operator/pods.yaml", pods.Items, err)
	g.pods["operator"] = pods.Items
}

func (g *gatherer) gatherCluster(ctx context.Context, t target) {
	var (
		scope    = t.scope()
		folder   = scope.BaseName()
		pods     corev1.PodList
		claims   corev1.PersistentVolumeClaimList
		services corev1.ServiceList
		budgets  policyv1.PodDisruptionBudgetList
	)
	list := func(file string, into client.ObjectList) (secrets []string) {
		err := g.client.List(ctx, into, client.InNamespace(t.cluster.GetNamespace()), client.MatchingLabels(scope.Selector()))
		return keep(g, folder+"/"+file, into, err)
	}
	t.cluster.GetObjectKind().SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(t.engine.Kind()))
	secrets := append(keep(g, folder+"/resource.yaml", t.cluster, nil), scope.BaseName(), scope.ControlSecretName())
	if !t.hasHosts() {
		secrets = slices.Concat(secrets, list("pods.yaml", &pods), list("claims.yaml", &claims), list("services.yaml", &services), list("budgets.yaml", &budgets))
	}
	g.pods[folder] = pods.Items
	g.learnSecrets(ctx, t.cluster.GetNamespace(), secrets)

	operations, err := g.operationsOf(ctx, t)
	keep(g, folder+"/operations.yaml", operations, err)
	backups, err := g.backupsOf(ctx, t)
	keep(g, folder+"/backups.yaml", backups, err)
	events, err := g.eventsOf(ctx, scope, operations)
	keep(g, folder+"/events.yaml", events, err)
	snapshot, err := g.snapshot(ctx, t)
	keep(g, folder+"/snapshot.yaml", snapshot, err)
}

// learnSecrets reads Secrets only so as to find their values elsewhere.
func (g *gatherer) learnSecrets(ctx context.Context, namespace string, names []string) {
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if len(validation.IsDNS1123Subdomain(name)) > 0 {
			continue
		}
		var secret corev1.Secret
		err := g.client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &secret)
		if !g.had("the check for the values of Secret "+name, client.IgnoreNotFound(err)) {
			g.unchecked = true
		}
		g.archive.redactor.LearnSecret(secret.Data)
	}
}

func (g *gatherer) operationsOf(ctx context.Context, t target) ([]v1alpha1.Operation, error) {
	var list v1alpha1.OperationList
	err := g.client.List(ctx, &list, client.InNamespace(t.cluster.GetNamespace()))
	return slices.DeleteFunc(list.Items, func(o v1alpha1.Operation) bool { return o.Spec.Cluster != t.reference() }), err
}

func (g *gatherer) backupsOf(ctx context.Context, t target) ([]v1alpha1.Backup, error) {
	var list v1alpha1.BackupList
	err := g.client.List(ctx, &list, client.InNamespace(t.cluster.GetNamespace()))
	return slices.DeleteFunc(list.Items, func(b v1alpha1.Backup) bool { return b.Spec.Cluster != t.reference() }), err
}

// eventsOf goes by names, so that it has the events of members that are gone too.
func (g *gatherer) eventsOf(ctx context.Context, scope kube.Scope, operations []v1alpha1.Operation) ([]corev1.Event, error) {
	var list corev1.EventList
	err := g.client.List(ctx, &list, client.InNamespace(scope.Cluster.GetNamespace()))
	return slices.DeleteFunc(list.Items, func(event corev1.Event) bool {
		about := event.InvolvedObject
		ours := about.Kind == scope.Engine.Kind() && about.Name == scope.Cluster.GetName() ||
			strings.HasPrefix(about.Name+"-", scope.BaseName()+"-") ||
			slices.ContainsFunc(operations, func(o v1alpha1.Operation) bool { return o.UID == about.UID })
		return !ours
	}), err
}

// isUnreachable tells a failure that every other call would have too.
func isUnreachable(err error) bool {
	_, transport := errors.AsType[*url.Error](err)
	return transport || apierrors.IsUnauthorized(err)
}
