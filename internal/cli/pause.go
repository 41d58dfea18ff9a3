package cli

import (
	"context"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
)

// pauseManager differs from fieldManager, so that applying a file which is silent on paused keeps a pause.
const pauseManager = "theseus-pause"

func (a *app) pauseCommand() *cobra.Command {
	return a.editCommand("pause", "Stop all change to a cluster; a missing pod is still put back", (*connection).pause)
}

func (a *app) resumeCommand() *cobra.Command {
	return a.editCommand("resume", "Let a paused cluster go on", (*connection).resume)
}

func (a *app) editCommand(verb, short string, edit func(*connection, context.Context, target) error) *cobra.Command {
	return &cobra.Command{
		Use:               verb + " NAME",
		Short:             short,
		Example:           "  " + a.program + " " + verb + " cache",
		Args:              oneName,
		ValidArgsFunction: a.completeName,
		RunE: a.onCluster(func(cmd *cobra.Command, c *connection, t target) error {
			if err := edit(c, cmd.Context(), t); err != nil {
				return err
			}
			show(cmd.OutOrStdout(), t.String()+" "+verb+"d.")
			return nil
		}),
	}
}

// pause applies and does not patch, so that it owns the field even if a file has set it already.
func (c *connection) pause(ctx context.Context, t target) error {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(t.engine.Kind()))
	object.SetNamespace(t.cluster.GetNamespace())
	object.SetName(t.cluster.GetName())
	if err := unstructured.SetNestedField(object.Object, true, "spec", "paused"); err != nil {
		return err
	}
	return c.apply(ctx, object, pauseManager)
}

// resume removes the field, whoever set it.
func (c *connection) resume(ctx context.Context, t target) error {
	patch := client.RawPatch(types.MergePatchType, []byte(`{"spec": {"paused": null}}`))
	return c.client.Patch(ctx, t.cluster, patch, client.FieldOwner(pauseManager))
}
