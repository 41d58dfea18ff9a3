package controller

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// serve has every replica answer the API server: evictions, and snapshots for the CLI.
func serve(ctx context.Context, mgr manager.Manager, address string, id identity, reconcilers []*Reconciler) error {
	certificate, err := id.certificate(ctx)
	if err != nil {
		return err
	}
	listener, err := tls.Listen("tcp", address, &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS13})
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("/snapshots/", Snapshots(reconcilers...))
	mux.Handle("/evictions", &admission.Webhook{Handler: Evictions(reconcilers...)})
	return errors.Join(
		mgr.Add(&manager.Server{Name: "service", Listener: listener, Server: &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}}),
		mgr.Add(onEveryReplica(func(ctx context.Context) { id.keepTrusted(ctx, certificate) })),
	)
}

type onEveryReplica func(ctx context.Context)

func (run onEveryReplica) Start(ctx context.Context) error {
	run(ctx)
	return nil
}

func (onEveryReplica) NeedLeaderElection() bool { return false }
