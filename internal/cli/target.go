package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/kube"
)

// target is a resource with its engine.
type target struct {
	engine  engine.Kind
	cluster v1alpha1.Cluster
}

func (t target) String() string { return t.engine.Kind() + " " + t.cluster.GetName() }

func (t target) scope() kube.Scope { return kube.Scope{Engine: t.engine, Cluster: t.cluster} }

func (t target) reference() v1alpha1.ClusterReference {
	return v1alpha1.ClusterReference{Kind: t.engine.Kind(), Name: t.cluster.GetName()}
}

// qualified is the form of NAME that is never ambiguous.
func (t target) qualified() string { return t.engine.Name() + "/" + t.cluster.GetName() }

func (c *connection) get(ctx context.Context, e engine.Kind, key client.ObjectKey) (target, error) {
	t := target{e, e.New()}
	return t, c.client.Get(ctx, key, t.cluster)
}

// reread returns the target as it is now.
func (c *connection) reread(ctx context.Context, t target) (target, error) {
	now, err := c.get(ctx, t.engine, client.ObjectKeyFromObject(t.cluster))
	if apierrors.IsNotFound(err) {
		return t, fmt.Errorf("%s was deleted", t)
	}
	return now, err
}

// find resolves NAME or KIND/NAME.
func (c *connection) find(ctx context.Context, argument string) (target, error) {
	engines, name, err := c.parseName(argument)
	if err != nil {
		return target{}, err
	}
	found, err := collect(engines, func(e engine.Kind) ([]target, error) {
		t, err := c.get(ctx, e, client.ObjectKey{Namespace: c.namespace, Name: name})
		if err != nil {
			return nil, ignoreMissingObject(err)
		}
		return []target{t}, nil
	})
	switch {
	case err != nil:
		return target{}, err
	case len(found) == 0:
		return target{}, fmt.Errorf("no cluster named %q in namespace %s: `status -A` lists them all", argument, c.namespace)
	case len(found) > 1:
		return target{}, fmt.Errorf("several clusters are named %q: write %s or %s", name, found[0].qualified(), found[1].qualified())
	}
	return found[0], nil
}

// ignoreMissingObject keeps a missing CRD, which can look like a missing object.
func ignoreMissingObject(err error) error {
	if meta.IsNoMatchError(err) {
		return err
	}
	return client.IgnoreNotFound(err)
}

func (c *connection) parseName(argument string) (engines []engine.Kind, name string, err error) {
	kind, name, qualified := strings.Cut(argument, "/")
	if !qualified {
		return c.engines, argument, nil
	}
	kind = strings.TrimSuffix(strings.ToLower(kind), "."+v1alpha1.GroupVersion.Group)
	var known []string
	for _, e := range c.engines {
		if singular := strings.ToLower(e.Kind()); slices.Contains([]string{e.Name(), singular, singular + "s"}, kind) {
			return []engine.Kind{e}, name, nil
		}
		known = append(known, e.Name())
	}
	return nil, "", fmt.Errorf("unknown kind %q: write %s", kind, strings.Join(known, " or "))
}

// collect asks for each kind. One that is not installed or not permitted fails only if all do,
// or if nothing was found and it may have been among the forbidden.
func collect(engines []engine.Kind, ask func(engine.Kind) ([]target, error)) (all []target, failure error) {
	var missing []error
	for _, e := range engines {
		found, err := ask(e)
		switch {
		case meta.IsNoMatchError(err):
			missing = append(missing, err)
		case apierrors.IsForbidden(err):
			failure = err
		case err != nil:
			return nil, err
		}
		all = append(all, found...)
	}
	if len(all) > 0 {
		return all, nil
	}
	if len(missing) == len(engines) {
		return nil, missing[0]
	}
	return nil, failure
}

// list returns the clusters of every kind in a namespace, or with an empty one in all.
func (c *connection) list(ctx context.Context, namespace string) ([]target, error) {
	return collect(c.engines, func(e engine.Kind) (found []target, err error) {
		list, err := c.newList(e)
		if err != nil {
			return nil, err
		}
		if err := c.client.List(ctx, list, client.InNamespace(namespace)); err != nil {
			return nil, err
		}
		err = meta.EachListItem(list, func(item runtime.Object) error {
			found = append(found, target{e, item.(v1alpha1.Cluster)}) //nolint:forcetypeassert // every engine's kind is one
			return nil
		})
		return found, err
	})
}

func (c *connection) newList(e engine.Kind) (client.ObjectList, error) {
	list, err := c.client.Scheme().New(v1alpha1.GroupVersion.WithKind(e.Kind() + "List"))
	if err != nil {
		return nil, err
	}
	return list.(client.ObjectList), nil //nolint:forcetypeassert // a generated list always is one
}

// completeName offers nothing if the cluster cannot be asked: a shell has no place for the error.
func (a *app) completeName(cmd *cobra.Command, args []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	c, err := a.connect()
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	targets, _ := c.list(cmd.Context(), c.namespace)
	for _, t := range targets {
		name := t.cluster.GetName()
		if strings.Contains(typed, "/") {
			name = t.qualified()
		}
		if strings.HasPrefix(name, typed) {
			names = append(names, cobra.CompletionWithDesc(name, t.engine.Kind()))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
