package sim

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"reflect"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/internal/kube"
)

// apiClient is an operator's client.Client. A call that it does not implement panics.
type apiClient struct {
	client.Client
	cached   reader
	operator *operator
	world    *world
}

func (c apiClient) Get(ctx context.Context, key client.ObjectKey, into client.Object, opts ...client.GetOption) error {
	err := c.cached.Get(ctx, key, into, opts...)
	if pod, ok := into.(*corev1.Pod); ok && err == nil {
		kube.Slim(pod)
	}
	return err
}

func (c apiClient) List(ctx context.Context, into client.ObjectList, opts ...client.ListOption) error {
	err := c.cached.List(ctx, into, opts...)
	if pods, ok := into.(*corev1.PodList); ok {
		for i := range pods.Items {
			kube.Slim(&pods.Items[i])
		}
	}
	return err
}

// write hands the stored object back only if the reply arrives.
func (c apiClient) write(verb string, object client.Object, do func() (client.Object, error)) error {
	var reply client.Object
	err := c.operator.Command(verb+" "+kindOf(object)+" "+object.GetName(), func() (err error) {
		reply, err = do()
		return err
	})
	if err == nil && reply != nil {
		assign(object, reply)
	}
	return err
}

func (c apiClient) Create(_ context.Context, object client.Object, opts ...client.CreateOption) error {
	verb, dry := "create", len((&client.CreateOptions{}).ApplyOptions(opts).DryRun) > 0
	if dry {
		verb = "dry-run"
	}
	return c.write(verb, object, func() (client.Object, error) {
		if c.world.store.find(object) != nil {
			return nil, apierrors.NewAlreadyExists(resourceOf(object), object.GetName())
		}
		created := clone(object)
		if !dry {
			c.world.store.add(created)
			c.world.judgeCreation(created)
		}
		return created, nil
	})
}

func (c apiClient) Delete(_ context.Context, object client.Object, opts ...client.DeleteOption) error {
	options := (&client.DeleteOptions{}).ApplyOptions(opts)
	return c.write("delete", object, func() (client.Object, error) {
		stored, err := c.current(object, "")
		if err != nil {
			return nil, err
		}
		if p := options.Preconditions; p != nil && (differs(p.UID, stored.GetUID()) || differs(p.ResourceVersion, stored.GetResourceVersion())) {
			return nil, conflict(object)
		}
		c.world.judgeDeletion(stored, c.operator, c.operator.lastPass)
		c.world.delete(stored)
		if c.world.onDeletion != nil {
			c.world.onDeletion(stored, c.operator)
		}
		if force := options.GracePeriodSeconds; force != nil && *force == 0 {
			c.world.abandon(stored)
		}
		return nil, nil
	})
}

func differs[T comparable](wanted *T, actual T) bool { return wanted != nil && *wanted != actual }

func (c apiClient) Patch(_ context.Context, object client.Object, patch client.Patch, _ ...client.PatchOption) error {
	data, err := patch.Data(object)
	if err != nil || patch.Type() != types.MergePatchType {
		return errors.Join(err, errors.New("only merge patches are simulated"))
	}
	return c.write("patch", object, func() (client.Object, error) {
		stored, err := c.current(object, "")
		if err != nil {
			return nil, err
		}
		patched, err := merge(stored, data)
		if err != nil {
			return nil, err
		}
		if patched.GetResourceVersion() != stored.GetResourceVersion() {
			return nil, conflict(object)
		}
		c.world.store.put(patched)
		return patched, nil
	})
}

func merge(object client.Object, patch []byte) (client.Object, error) {
	if pod, ok := object.(*corev1.Pod); ok && !bytes.Contains(patch, []byte(`"spec"`)) && len(pod.Spec.Containers) > 0 {
		// Encoding whole pods would take a tenth of a run.
		patched, err := merge(&corev1.Pod{ObjectMeta: pod.ObjectMeta, Status: pod.Status}, patch)
		if err == nil {
			field(patched, "Spec").Set(field(pod, "Spec"))
		}
		return patched, err
	}
	encoded, _ := json.Marshal(object) // API types always encode
	merged, err := jsonpatch.MergePatch(encoded, patch)
	if err != nil {
		return nil, err
	}
	patched, _ := reflect.New(reflect.TypeOf(object).Elem()).Interface().(client.Object)
	return patched, json.Unmarshal(merged, patched)
}

// current returns the stored object, provided that it has that version, if one is given.
func (c apiClient) current(like client.Object, version string) (client.Object, error) {
	switch stored := c.world.store.find(like); {
	case stored == nil:
		return nil, apierrors.NewNotFound(resourceOf(like), like.GetName())
	case version != "" && version != stored.GetResourceVersion():
		return nil, conflict(like)
	default:
		return stored, nil
	}
}

func conflict(object client.Object) error {
	return apierrors.NewConflict(resourceOf(object), object.GetName(), errors.New("it has been modified"))
}

func (c apiClient) Status() client.SubResourceWriter { return statusWriter{client: c} }

type statusWriter struct {
	client.SubResourceWriter
	client apiClient
}

func (s statusWriter) Update(_ context.Context, object client.Object, _ ...client.SubResourceUpdateOption) error {
	return s.client.write("status", object, func() (client.Object, error) {
		stored, err := s.client.current(object, object.GetResourceVersion())
		if err != nil {
			return nil, err
		}
		updated := clone(stored)
		field(updated, "Status").Set(field(clone(object), "Status"))
		s.client.world.store.put(updated)
		if s.client.world.judgeStatus(stored, updated); s.client.world.archive != nil {
			s.client.world.judgeArchive(stored, updated, s.client.operator.lastPass)
		}
		return updated, nil
	})
}
