//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/test/tools"
)

func TestFoundationDBUpgrade(t *testing.T) {
	next := tools.NextFoundationDB(t)
	runChanges(t, change{"across protocols, with the operator killed", func(d *database) {
		old, pods, claims := d.spec.Image, d.podUIDs(), d.claimUIDs()
		d.useRelease(next)
		d.submit()
		d.wantStalled("Unsafe", "spec.updates.allowDowntime")

		d.spec.Updates.AllowDowntime = true
		d.submit()
		d.wantStalled("IncompatibleImage", d.client.Status.PodIP)
		d.wantEqual("pods while the upgrade is refused", d.podUIDs(), pods)

		// fdbcli speaks one protocol, so the load waits from here until the switch.
		staged := map[string]bool{}
		d.renewClient()
		d.killOperatorAt("a first pod to go", func() (going bool) {
			for member, pod := range d.pods() {
				staged[member] = staged[member] || slices.ContainsFunc(pod.Status.EphemeralContainerStatuses, hasSucceeded)
				going = going || pod.DeletionTimestamp != nil
			}
			return going
		})
		for member := range pods {
			d.wantEqual("whether the image was tried beside "+member, staged[member], true)
		}
		d.awaitWhole()
		d.wantEqual("claims", d.claimUIDs(), claims)

		pods = d.podUIDs()
		d.spec.Image = old
		d.submit()
		d.wantStalled("IncompatibleImage", "a downgrade")
		d.wantEqual("pods after a refused downgrade", d.podUIDs(), pods)
		d.useRelease(next)
		d.submit()
	}})
}

func hasSucceeded(status corev1.ContainerStatus) bool {
	return status.State.Terminated != nil && status.State.Terminated.ExitCode == 0
}

func TestFoundationDBReplacesTheTransactionSystem(t *testing.T) {
	runChanges(t, change{"more memory", func(d *database) {
		storage, claims, pods, generation := d.ofClass("storage"), d.claimUIDs(), d.podUIDs(), d.status().Cluster.Generation
		d.spec.Updates.Strategy, d.spec.Resources.Limits = v1alpha1.StrategyReplaceTransactionSystem, memory("1100Mi")
		d.follow()
		d.wantEqual("pods kept", kept(pods, d.podUIDs()), 0)
		d.wantEqual("members kept", slices.DeleteFunc(keys(d.pods()), func(member string) bool { return pods[member] == "" }), storage)
		d.wantEqual("claims kept", kept(claims, d.claimUIDs()), len(storage))
		d.t.Logf("the generation went from %d to %d", generation, d.status().Cluster.Generation)
	}})
}

// TestFoundationDBConfiguration has nodes for fault domains.
func TestFoundationDBConfiguration(t *testing.T) {
	runTrialsOn(t, func() *database {
		d := prepareDatabase(t)
		d.spec.FaultDomain, d.spec.Redundancy = v1alpha1.FaultDomainNode, "single"
		d.count(1, 1)
		return d.start()
	},
		change{"from single to double", (*database).double},
		change{"another storage engine", func(d *database) {
			const engine = "ssd-redwood-1"
			d.double()
			d.spec.StorageEngine = engine
			d.follow()
			status := d.status()
			d.wantEqual("the engine, and whether storage is still refilled", []any{status.Cluster.Configuration.Engine, status.Cluster.Configuration.Wiggle}, []any{engine, 0})
			for member, p := range status.processes() {
				for _, role := range p.Roles {
					d.wantEqual("whether "+member+" has the old engine", role.Role == "storage" && !strings.HasPrefix(role.Metadata.Engine, engine), false)
				}
			}
		}},
	)
}

func (d *database) double() {
	d.spec.Redundancy = "double"
	d.count(3, 3)
	d.follow()
}
