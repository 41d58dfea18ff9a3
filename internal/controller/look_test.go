package controller

import (
	"context"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/backup"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/plan"
)

// glancer notes how it was asked.
type glancer struct {
	engine.Driver
	asked string
}

func (g *glancer) Observe(context.Context, v1alpha1.Cluster, *plan.Cluster) engine.Model {
	g.asked = "observe"
	return nil
}

func (g *glancer) Glance(context.Context, v1alpha1.Cluster, *plan.Cluster) engine.Model {
	g.asked = "glance"
	return nil
}

func TestSourcesAreNotChosenOnAGlance(t *testing.T) {
	var cache struct{ client.Reader }
	for _, c := range []struct {
		attempt *v1alpha1.Attempt
		want    string
	}{
		{nil, "glance"},
		{&v1alpha1.Attempt{Task: string(backup.Sweep)}, "glance"},
		{&v1alpha1.Attempt{Task: string(backup.Copy)}, "observe"},
		{&v1alpha1.Attempt{Task: string(backup.Copy), Sources: []v1alpha1.BackupSource{{Member: "cache-0"}}}, "glance"},
	} {
		driver := &glancer{}
		p := &pass{Reconciler: &Reconciler{}, reader: cache, session: &session{driver: driver, settled: true}}
		p.archive.current = &v1alpha1.Backup{Status: v1alpha1.BackupStatus{Attempt: c.attempt}}
		if p.observe(t.Context(), nil); driver.asked != c.want {
			t.Errorf("with the attempt %+v: asked to %s, want %s", c.attempt, driver.asked, c.want)
		}
	}
}
