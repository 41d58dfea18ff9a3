package sim

import (
	"context"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// reader implements client.Reader, over the store or over a cache.
type reader func(kind string) (objects, error)

func resourceOf(object any) schema.GroupResource {
	return schema.GroupResource{Resource: kindOf(object)}
}

func (read reader) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	all, err := read(kindOf(into))
	switch {
	case err != nil:
		return err
	case all[key.Name] == nil:
		return apierrors.NewNotFound(resourceOf(into), key.Name)
	}
	assign(into, all[key.Name])
	return nil
}

func (read reader) List(_ context.Context, into client.ObjectList, opts ...client.ListOption) error {
	all, err := read(strings.TrimSuffix(kindOf(into), "List"))
	if err != nil {
		return err
	}
	options := (&client.ListOptions{}).ApplyOptions(opts)
	shared := options.UnsafeDisableDeepCopy != nil && *options.UnsafeDisableDeepCopy
	list := reflect.ValueOf(into).Elem().FieldByName("Items")
	items := reflect.MakeSlice(list.Type(), 0, len(all))
	for _, name := range all.names() {
		object := all[name]
		if options.LabelSelector != nil && !options.LabelSelector.Matches(labels.Set(object.GetLabels())) {
			continue
		}
		if !shared && kindOf(object) != kindPod {
			object = clone(object)
		}
		items = reflect.Append(items, reflect.ValueOf(object).Elem())
	}
	list.Set(items)
	if pods, ok := into.(*corev1.PodList); ok {
		// Copying whole pods would take a fifth of a run, and only their metadata can be edited.
		for i := range pods.Items {
			pods.Items[i].ObjectMeta = *pods.Items[i].ObjectMeta.DeepCopy()
		}
	}
	return nil
}
