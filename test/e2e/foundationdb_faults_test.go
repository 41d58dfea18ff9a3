//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestFoundationDBFaults(t *testing.T) {
	runChanges(t,
		change{"a disk is gone", (*database).loseADisk},
		change{"drain", (*database).drainANode},
		change{"restart everything on new addresses", (*database).restartOnNewAddresses},
		change{"delete, and create again over the volumes", (*database).deleteAndCreateAgain},
	)
}

// loseADisk takes that of the fullest storage member, and then that of a log that is a coordinator.
func (d *database) loseADisk() {
	var fullest string
	// A storage server reports its size only every few seconds.
	d.await("a storage member to show data", func() bool {
		processes := d.status().processes()
		fullest = slices.MaxFunc(d.ofClass("storage"), func(a, b string) int { return cmp.Compare(processes[a].stored(), processes[b].stored()) })
		return processes[fullest].stored() > 0
	})
	for _, member := range []string{fullest, d.status().coordinators()[0]} {
		pods := d.podUIDs()
		d.kubectl("delete", "pvc,pod", d.pods()[member].Name, "--wait=false")
		d.await(member+" to be replaced", func() bool { return len(d.pods()) == len(pods) && d.podUIDs()[member] == "" })
		d.awaitWhole()
		d.wantEqual("pods kept", kept(pods, d.podUIDs()), len(pods)-1)
	}
}

func (d *database) drainANode() {
	const node = "worker-b"
	pods, claims, drained := d.podUIDs(), d.claimUIDs(), d.membersOn(node)
	for _, class := range []string{"log", "storage"} {
		d.wantEqual("whether the node has a member of class "+class,
			slices.ContainsFunc(d.ofClass(class), func(member string) bool { return slices.Contains(drained, member) }), true)
	}
	d.t.Cleanup(func() { d.kubectl("uncordon", node) })
	zones := d.maintainedDuring(func() {
		d.wantText("the drain", d.drain(node), "FoundationDBCluster cache is not ready to lose")
	})
	d.wantEqual("zones seen in maintenance", zones, []string{"b"})
	d.wantEqual("members on the node", d.membersOn(node), []string{})
	d.load.during(func() {}) // two zones go on serving

	other := d.pods()[d.membersOn("worker-c")[0]]
	refusal := d.evict(other)
	d.wantEqual("whether another zone's eviction is refused", strings.Contains(fmt.Sprint(refusal), "is not ready to lose"), true)

	d.kubectl("uncordon", node)
	d.awaitWhole()
	d.wantEqual("pods kept", kept(pods, d.podUIDs()), len(pods)-len(drained))
	d.wantEqual("claims", d.claimUIDs(), claims)
}

// restartOnNewAddresses keeps the client's processes, which must look the coordinators up again.
func (d *database) restartOnNewAddresses() {
	before, claims := d.pods(), d.claimUIDs()
	d.withoutPods(keys(before), func() {})
	d.awaitWhole()
	for member, pod := range d.pods() {
		d.wantEqual(member+" has its old address", pod.Status.PodIP == before[member].Status.PodIP, false)
	}
	d.wantEqual("claims", d.claimUIDs(), claims)
}

func (d *database) deleteAndCreateAgain() {
	claims, began := d.claimUIDs(), time.Now()
	d.kubectl("delete", "foundationdb", name)
	d.await("the pods to go", func() bool { return len(d.pods()) == 0 })
	d.follow()
	d.wantEqual("claims", d.claimUIDs(), claims)
	d.wantEqual("members that were told to create a database", d.membersOfSteps(began, "create-database"), []string(nil))
}

func TestFoundationDBMachinesGo(t *testing.T) {
	const node = "worker-a"
	d := prepareDatabase(t).start()
	spare, count := d.addWorker("spare", "a"), len(d.membersOn(node))

	t.Cleanup(func() { d.run("", "theseus", "retire", node, "--cancel") })
	d.stage("retire a machine", func() { d.theseus("retire", node, "--timeout", d.patience().String()) })
	d.awaitWhole()
	d.wantEqual("members on the node, and on the spare", []int{len(d.membersOn(node)), len(d.membersOn("spare"))}, []int{0, count})
	d.theseus("retire", node, "--cancel")
	d.wantAsSpecified()

	d.spec.Disruptions.ReplaceAfterSeconds = 30
	d.follow()
	d.stage("lose a machine for good", func() {
		d.must(spare.PowerOff(d.ctx()))
		d.await("its members to be replaced", func() bool { return len(d.membersOn("spare")) == 0 })
		d.awaitWhole()
	})
	d.wantAsSpecified()
}
