package cli

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
)

// followBackup reports on a Backup until it has a result, and leaves that in b.
func (f follower) followBackup(ctx context.Context, b *v1alpha1.Backup) error {
	view, began, reached := newProgress(f.out), time.Now(), time.Now()
	for {
		view.show(backupHeadline(b), nil)
		switch {
		case b.Status.Phase == v1alpha1.PhaseFailed:
			return fmt.Errorf("the Backup %s failed: %s", b.Name, b.Status.Message)
		case b.Finished():
			return nil
		case b.Status.Phase == "" && f.timeout == 0 && time.Since(began) > operatorPatience:
			return fmt.Errorf("the operator has not taken up Backup %s for %s: check that it is running, and the status of %s", b.Name, operatorPatience, b.Spec.Cluster.Name)
		}
		select {
		case <-ctx.Done():
		case <-time.After(operationPoll):
		}
		now := &v1alpha1.Backup{}
		switch err := f.client.Get(ctx, client.ObjectKeyFromObject(b), now); {
		case ctx.Err() != nil:
			return fmt.Errorf("the Backup %s has no result after %s, and goes on", b.Name, f.timeout)
		case apierrors.IsNotFound(err) || err == nil && now.UID != b.UID:
			return fmt.Errorf("the Backup %s was deleted", b.Name)
		case err == nil:
			*b, reached = *now, time.Now()
		case !isPassing(err) || time.Since(reached) > time.Minute:
			return err
		}
	}
}

func backupHeadline(b *v1alpha1.Backup) string {
	name := strong.Render("Backup " + b.Name)
	switch status := b.Status; status.Phase {
	case "":
		return name + " waits for the operator to see it"
	case v1alpha1.PhaseFailed:
		return name + " " + bad.Render("failed") + ": " + status.Message
	case v1alpha1.PhaseSucceeded:
		return fmt.Sprintf("%s %s, with %s in %s: %s", name, good.Render("succeeded"), status.Size, status.Duration, status.Message)
	default:
		return name + " " + status.Message
	}
}
