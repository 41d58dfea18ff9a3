package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/api/v1alpha1"
)

// Overlay returns a new map, in which over's values take the place of base's.
func Overlay[M ~map[K]V, K comparable, V any](base, over M) M {
	merged := M{}
	maps.Copy(merged, base)
	maps.Copy(merged, over)
	return merged
}

// OverrideResources replaces those of the same name.
func OverrideResources(base, over corev1.ResourceRequirements) corev1.ResourceRequirements {
	return corev1.ResourceRequirements{
		Limits: Overlay(base.Limits, over.Limits), Requests: Overlay(base.Requests, over.Requests), Claims: slices.Concat(base.Claims, over.Claims),
	}
}

// OverrideStorage keeps base's class unless over names one.
func OverrideStorage(base, over *v1alpha1.Storage) *v1alpha1.Storage {
	if over == nil {
		return base
	}
	return &v1alpha1.Storage{Size: over.Size, StorageClassName: cmp.Or(over.StorageClassName, cmp.Or(base, over).StorageClassName)}
}

// Memory is what a container can count on, in bytes. It is 0 if it names none.
func Memory(resources corev1.ResourceRequirements) int64 {
	return cmp.Or(resources.Limits.Memory().Value(), resources.Requests.Memory().Value())
}

// maxSettingsBytes keeps a member's settings within what an environment variable can hold.
const maxSettingsBytes = 32 << 10

// ValidateMerged judges what a group gets from all levels of the spec, which the schema cannot.
func ValidateMerged(at, settingsFields string, t Template, leastMemoryMiB int64) error {
	size := 0
	for key, value := range t.Settings {
		size += len(key) + len(value)
	}
	if size > maxSettingsBytes {
		return fmt.Errorf("%s: its %s hold %d bytes, and the limit is %d", at, settingsFields, size, maxSettingsBytes)
	}
	if limit, limited := t.Resources.Limits[corev1.ResourceMemory]; limited && limit.Value() < leastMemoryMiB<<20 {
		return fmt.Errorf("%s: its resources.limits.memory is %s: give it at least %dMi", at, limit.String(), leastMemoryMiB)
	}
	if t.Storage != nil && t.Storage.Size.Sign() <= 0 {
		return fmt.Errorf("%s: its storage.size must be above zero, written like 10Gi", at)
	}
	for _, resource := range slices.Sorted(maps.Keys(t.Resources.Requests)) {
		request := t.Resources.Requests[resource]
		if limit, limited := t.Resources.Limits[resource]; limited && request.Cmp(limit) > 0 {
			return fmt.Errorf("%s: its resources.requests.%s is above the limit: lower the request, or raise the limit", at, resource)
		}
	}
	return nil
}
