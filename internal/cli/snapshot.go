package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"theseus.dev/theseus/internal/engine"
)

var errNeverObserved = errors.New("the operator has not seen this cluster yet: check that it is running")

// snapshot has the operator observe the cluster afresh, through the API server's service proxy.
func (c *connection) snapshot(ctx context.Context, t target) (engine.Snapshot, error) {
	return c.ask(ctx, t, nil)
}

func (c *connection) ask(ctx context.Context, t target, query url.Values) (engine.Snapshot, error) {
	service := t.cluster.CommonStatus().SnapshotService
	if service == "" {
		return engine.Snapshot{}, errNeverObserved
	}
	namespace, nameAndPort, _ := strings.Cut(service, "/")
	core := c.core
	if t.hasHosts() {
		core = c.patient
	}
	request := core.RESTClient().Get().Namespace(namespace).Resource("services").Name(nameAndPort).
		SubResource("proxy").Suffix(engine.SnapshotPath(t.engine, t.cluster))
	result := engine.WithQuery(request, query).Do(ctx)
	data, err := result.Raw()
	if err != nil {
		return engine.Snapshot{}, snapshotFailure(service, result.Error())
	}
	return decodeSnapshot(data)
}

func snapshotFailure(service string, err error) error {
	// The API server fails with a Status, and the operator in plain text.
	answer, fromOperator := apierrors.StatusCause(err, metav1.CauseTypeUnexpectedServerResponse)
	switch {
	case apierrors.IsForbidden(err):
		return fmt.Errorf("you may not ask the operator for a snapshot: %w", err)
	case fromOperator:
		return fmt.Errorf("the operator gave no snapshot: %.500s", oneLine(answer.Message))
	}
	// Not wrapped: the API server has just answered, so it is the operator that is out of reach.
	return fmt.Errorf("the operator (Service %s) gave no snapshot, check that it is running: %s", service, oneLine(err.Error()))
}

func decodeSnapshot(data []byte) (snapshot engine.Snapshot, err error) {
	// A newer version may not decode, but its number still does.
	err = json.Unmarshal(data, &snapshot)
	switch {
	case snapshot.Version > engine.SnapshotVersion:
		return snapshot, fmt.Errorf("the operator's snapshots have version %d and this program reads up to %d: upgrade the CLI", snapshot.Version, engine.SnapshotVersion)
	case err != nil:
		return snapshot, fmt.Errorf("reading the operator's snapshot: %w", err)
	case snapshot.Cluster == nil:
		return snapshot, errors.New("the operator's snapshot is empty")
	}
	return snapshot, nil
}
