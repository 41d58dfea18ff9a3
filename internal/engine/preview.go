package engine

import (
	"fmt"
	"strings"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

// Preview forecasts the way from a snapshot to the spec. It uses the snapshot up.
func Preview(e Engine, c v1alpha1.Cluster, from Snapshot) (plan.Forecast, error) {
	model, err := e.Model(c, from.Servers)
	if err != nil {
		return plan.Forecast{}, err
	}
	return plan.Preview(from.Cluster, model), nil
}

// PreviewOffline forecasts the way from old, taken to be settled and healthy, to wanted.
// With a nil old, it forecasts a first creation.
func PreviewOffline(e Engine, old, wanted v1alpha1.Cluster) (plan.Forecast, error) {
	zones, assumptions := assumeZones(old, wanted)
	if model, err := e.Model(wanted, nil); err == nil && model.Spec(&plan.Cluster{}).Pinned() {
		assumptions = nil
	}
	from := Snapshot{Version: SnapshotVersion, Cluster: &plan.Cluster{Name: wanted.GetName(), Zones: zones}}
	if old != nil {
		assumptions = append(assumptions, "assumes that the cluster is settled on the old manifest, and healthy")
		if err := settle(e, old, &from); err != nil {
			return plan.Forecast{}, fmt.Errorf("the old manifest: %w", err)
		}
		if !from.Cluster.Formed {
			assumptions = append(assumptions, "the old manifest is scaled to zero and does not say which volumes are kept: this plan assumes none")
		}
	}
	forecast, err := Preview(e, wanted, from)
	forecast.Notes = append(append(assumptions, "assumes enough room and disk in every zone"), forecast.Notes...)
	return forecast, err
}

// assumeZones supposes that nodes exist in the zones that either manifest names.
func assumeZones(old, wanted v1alpha1.Cluster) (zones, assumptions []string) {
	if zones := wanted.CommonSpec().Zones; len(zones) > 0 {
		return zones, nil
	}
	zones = []string{"a", "b", "c"}
	if old != nil && len(old.CommonSpec().Zones) > 0 {
		zones = old.CommonSpec().Zones
	}
	return zones, []string{fmt.Sprintf("assumes %s (%s), since the spec names none", plan.Count(len(zones), "zone"), strings.Join(zones, ", "))}
}

// settle brings an empty snapshot to where the spec would have left it.
func settle(e Engine, c v1alpha1.Cluster, snapshot *Snapshot) error {
	unpaused, _ := c.DeepCopyObject().(v1alpha1.Cluster) // a copy has its original's type
	unpaused.CommonSpec().Paused = false
	model, err := e.Model(unpaused, nil)
	if err != nil {
		return err
	}
	plan.Preview(snapshot.Cluster, model)
	snapshot.Cluster.Formed = len(snapshot.Cluster.Members) > 0
	snapshot.Servers, err = model.Servers()
	return err
}
