package kube

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestOnlyARemovedMemberIsLeftToItsFinalizers(t *testing.T) {
	deleted := metav1.NewTime(time.Unix(1000, 0))
	for name, c := range map[string]struct {
		change func(*corev1.Pod, *corev1.PersistentVolumeClaim)
		kept   bool
	}{
		"removed":         {func(*corev1.Pod, *corev1.PersistentVolumeClaim) {}, false},
		"not leaving":     {func(p *corev1.Pod, _ *corev1.PersistentVolumeClaim) { p.Annotations = nil }, true},
		"still stopping":  {func(p *corev1.Pod, _ *corev1.PersistentVolumeClaim) { *p.DeletionGracePeriodSeconds = 30 }, true},
		"claim is intact": {func(_ *corev1.Pod, c *corev1.PersistentVolumeClaim) { c.DeletionTimestamp = nil }, true},
	} {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
			DeletionTimestamp: &deleted, DeletionGracePeriodSeconds: new(int64(0)),
			Finalizers: []string{"example.com/held"}, Annotations: map[string]string{AnnotationLeaving: "true"},
		}}
		claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{DeletionTimestamp: &deleted}}
		c.change(pod, claim)
		inv := Inventory{Pods: map[string]*corev1.Pod{"c-0": pod}, Claims: map[string]*corev1.PersistentVolumeClaim{"c-0": claim}}
		inv.dropRemoved()
		if kept := len(inv.Objects("c-0")) == 2; kept != c.kept {
			t.Errorf("%s: kept is %t, want %t", name, kept, c.kept)
		}
	}
}
