package cli

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/plan"
)

// forecastHosts needs the operator for all but a first creation, since nothing else can read the hosts.
func (c *connection) forecastHosts(ctx context.Context, t target, live *unstructured.Unstructured) (plan.Forecast, error) {
	if live == nil {
		return c.forecastCreation(ctx, t)
	}
	from, err := c.snapshot(ctx, t)
	switch {
	case errors.Is(err, errNeverObserved):
		return unknownSteps("The operator has not seen this cluster yet"), nil
	case err != nil:
		return plan.Forecast{}, err
	}
	forecast, err := previewEdit(t, live, from)
	if err != nil {
		return forecast, err
	}
	return c.withEffects(ctx, t, forecast)
}

// previewEdit allows for the hosts having been read under the stored spec, which may be invalid.
func previewEdit(t target, live *unstructured.Unstructured, from engine.Snapshot) (plan.Forecast, error) {
	stored := t.engine.New()
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, stored); err != nil {
		return plan.Forecast{}, err
	}
	machines, _ := t.machines()
	from, err := machines.DropRefusals(stored, t.cluster, from)
	if err != nil {
		return plan.Forecast{}, err
	}
	return t.preview(from)
}

// forecastCreation looks for the control Secret, by which a new resource takes over the hosts of a deleted one.
func (c *connection) forecastCreation(ctx context.Context, t target) (plan.Forecast, error) {
	name, control := t.scope().ControlSecretName(), &corev1.Secret{}
	err := c.client.Get(ctx, t.scope().Key(name), control)
	forbidden := apierrors.IsForbidden(err)
	switch {
	case err == nil && t.scope().Includes(control):
		return unknownSteps("Secret " + name + " is left from an earlier cluster, which this resource takes over: hosts that it does not list are removed. The operator has yet to look"), nil
	case client.IgnoreNotFound(err) != nil && !forbidden:
		return plan.Forecast{}, err
	}
	forecast, err := t.previewOffline(nil)
	if forbidden {
		forecast.Notes = append(forecast.Notes, "You may not read Secret "+name+", so this assumes that no earlier cluster has left one.")
	}
	return forecast, err
}

func unknownSteps(why string) plan.Forecast {
	return plan.Forecast{
		Notes:   []string{why + ", so there is no snapshot of the hosts and the steps are unknown."},
		Waiting: "for the operator to look at the hosts",
	}
}
