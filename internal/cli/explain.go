package cli

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
)

// explain rewrites the failures that any call to the API server can have as one line with the cure.
func (c *connection) explain(err error) error {
	if transport, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach the Kubernetes API server at %s: %s", c.streams.Host, transportCause(transport))
	}
	switch {
	case meta.IsNoMatchError(err):
		return fmt.Errorf("the CRDs of Theseus are not installed at %s: install its Helm chart first", c.streams.Host)
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("the Kubernetes API server at %s refused your credentials: log in again", c.streams.Host)
	}
	return err
}

func transportCause(err *url.Error) string {
	if err.Timeout() {
		return "no answer in time"
	}
	return err.Err.Error()
}

// fieldProblems gives one line for each field that the API server refused.
func fieldProblems(err error) error {
	refusal, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || refusal.ErrStatus.Details == nil || len(refusal.ErrStatus.Details.Causes) == 0 {
		return err
	}
	var lines []string
	for _, cause := range refusal.ErrStatus.Details.Causes {
		lines = append(lines, cause.Field+": "+cause.Message)
	}
	return errors.New(strings.Join(lines, "\n"))
}
