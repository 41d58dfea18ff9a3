// Package e2e tests Theseus as it is installed: the chart and the CLI, on the lab's kubelets,
// with real servers. Run it with `make e2e RUN=regexp`.
package e2e
