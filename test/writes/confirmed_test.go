package writes_test

import (
	"strings"
	"testing"

	"theseus.dev/theseus/test/writes"
)

func TestConfirmedCountsOnlyWhatTheReplicaHas(t *testing.T) {
	t.Parallel()
	for command, onDisk := range map[string]bool{"WAIT": false, "WAITAOF": true} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			primary := startServer(t, t.TempDir())
			replica := startReplica(t, primary)
			plain := writes.NewRedis(writes.At(primary.address(), replica.address()), password)
			t.Cleanup(plain.Close)
			confirmed, unconfirmed := writes.New(writes.Confirmed{Redis: plain, Replicas: 1, OnDisk: onDisk}), writes.New(plain)
			confirmed.Start(t.Context(), writes.Load{Timeout: 2 * writes.ConfirmTimeout})
			t.Cleanup(confirmed.Stop)
			await(t, "confirmed writes", func() bool { return confirmed.Progress().Acknowledged >= 8 })

			primary.cli("acl", "setuser", "default", "-psync", "-sync")
			primary.cli("client", "kill", "type", "replica")
			if err := unconfirmed.Fill(t.Context(), 10, 10); err != nil {
				t.Fatal(err)
			}
			await(t, "a write that is not confirmed", func() bool {
				err := confirmed.Progress().LastError
				return err != nil && strings.Contains(err.Error(), "0 of 1 replicas")
			})
			confirmed.Stop()
			primary.stop()
			replica.cli("cluster", "failover", "takeover")

			if report := verify(t, confirmed); report.Missing != 0 {
				t.Errorf("confirmed writes: %s", report)
			}
			if report := verify(t, unconfirmed); report.Missing != 10 {
				t.Errorf("want the crash to lose the 10 other writes, got: %s", report)
			}
		})
	}
}

// startReplica starts a server that has no slots, and has it copy the primary.
func startReplica(t *testing.T, primary *server) *server {
	t.Helper()
	replica := startEmptyServer(t, t.TempDir())
	primary.cli("config", "set", "repl-diskless-sync-delay", "0")
	replica.cli("config", "set", "masterauth", password)
	_, busPort, _ := strings.Cut(primary.cli("config", "get", "cluster-port"), "\n")
	replica.cli("cluster", "meet", "127.0.0.1", primary.port, busPort)
	await(t, "the servers to meet", func() bool { return replica.cli("cluster", "replicate", primary.cli("cluster", "myid")) == "OK" })
	await(t, "the first sync", func() bool { return strings.Contains(replica.cli("info", "replication"), "master_link_status:up") })
	return replica
}
