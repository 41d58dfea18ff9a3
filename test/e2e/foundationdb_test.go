//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/test/lab"
)

func runChanges(t *testing.T, changes ...change) {
	t.Helper()
	runTrialsOn(t, func() *database { return prepareDatabase(t).start() }, changes...)
}

func TestFoundationDBLifecycle(t *testing.T) {
	runChanges(t,
		change{"clients", (*database).admitClients},
		change{"status and shell", (*database).lookInside},
		change{"grow", (*database).grow},
		change{"shrink past a coordinator, with the operator killed", (*database).shrinkPastACoordinator},
		change{"restart by zone", (*database).restartByZone},
		change{"change a knob", (*database).changeAKnob},
		change{"an unknown knob", (*database).tryAnUnknownKnob},
		change{"rotate the certificate", (*database).rotateTheCertificate},
	)
}

func (d *database) lookInside() {
	status := d.theseus("status", name)
	d.t.Log("\n" + status)
	for _, words := range []string{"is Ready", "Redundancy: double", "Fault tolerance: 1 without losing data", "in motion", "coordinator", "commit_proxy", "worker-c"} {
		d.wantText("status", status, words)
	}
	d.wantText("kubectl get", d.kubectl("get", "foundationdb"), "7/7")
	d.wantText("a command", d.theseus("shell", name, "--", "--exec", "writemode on; set greeting hello"), "Committed")
	d.wantText("a piped shell", d.output("get greeting\n", "theseus", "shell", name, "--member", d.ofClass("stateless")[0]), "hello")
	d.wantEqual("the exit status of a failed command", d.run("", "theseus", "shell", name, "--", "--exec", "nonsense").status, 1)
}

func (d *database) grow() {
	pods := d.podUIDs()
	d.count(4, 3)
	d.wantEqual("members added", d.apply("the change").count("add"), 1)
	d.wantEqual("pods kept", kept(pods, d.podUIDs()), len(pods))
}

func (d *database) shrinkPastACoordinator() {
	d.count(4, 3)
	d.follow()
	before, pods := d.status(), d.podUIDs()

	d.count(3, 2)
	d.killOperatorAt("an exclusion", func() bool { return strings.Contains(d.cli(d.ctx(), "exclude"), "locality_instance_id:") })
	d.awaitWhole()
	now := d.podUIDs()
	d.wantEqual("pods kept", kept(pods, now), len(pods)-2)
	d.wantEqual("whether a coordinator left", slices.ContainsFunc(before.coordinators(), func(member string) bool { return now[member] == "" }), true)
	for member, p := range before.processes() {
		if now[member] == "" {
			d.t.Logf("%s left, of class %s with %d bytes", member, p.Class, p.stored())
		}
	}
	d.wantAsSpecified()

	d.count(3, 3)
	d.follow()
}

func (d *database) restartByZone() {
	pods, claims := d.podUIDs(), d.claimUIDs()
	zones := d.maintainedDuring(func() { d.theseus("restart", name, "--timeout", d.patience().String()) })
	d.wantEqual("zones seen in maintenance, each once", slices.Sorted(slices.Values(zones)), lab.Zones)
	d.wantEqual("pods kept", kept(pods, d.podUIDs()), 0)
	d.wantEqual("claims", d.claimUIDs(), claims)
	d.awaitWhole()
	d.wantText("maintenance afterwards", d.cli(d.ctx(), "maintenance"), "No ongoing maintenance")
}

func (d *database) changeAKnob() {
	pods, began := d.podUIDs(), time.Now()
	d.spec.Config = engine.Overlay(d.spec.Config, config(map[string]any{"max_trace_lines": 2_000_001}))
	d.wantEqual("restarts in the plan's first wave", len(d.plan().waves("restart")[0]), 1)
	d.follow()
	d.wantEqual("servers with the knob", d.withKnob("max_trace_lines=2000001"), keys(pods))
	d.wantEqual("restarts", slices.Sorted(slices.Values(d.membersOfSteps(began, "restart"))), keys(pods))
	d.wantStartedOnce()
	d.wantFirstAlone()
}

// withKnob lists the members whose servers have it on their command lines.
func (d *database) withKnob(knob string) []string {
	d.t.Helper()
	processes := d.status().processes()
	return slices.DeleteFunc(keys(processes), func(member string) bool {
		return !strings.Contains(strings.ReplaceAll(processes[member].CommandLine, "-", "_"), "knob_"+knob)
	})
}

func (c *cluster) membersOfSteps(began time.Time, action string) (members []string) {
	c.t.Helper()
	for _, s := range c.stepsSince(began) {
		if s.Action == action {
			members = append(members, s.Member)
		}
	}
	return members
}

// wantStartedOnce goes by the servers' own greeting, since an agent could restart one within its pod.
func (d *database) wantStartedOnce() {
	d.t.Helper()
	for member, pod := range d.pods() {
		d.wantEqual("starts of "+member, strings.Count(d.kubectl("logs", pod.Name), "FDBD joined cluster"), 1)
	}
}

// wantFirstAlone checks that the eldest pod's server was running before any other pod was made.
func (d *database) wantFirstAlone() {
	d.t.Helper()
	pods := d.pods()
	members := keys(pods)
	slices.SortFunc(members, func(a, b string) int { return pods[a].CreationTimestamp.Compare(pods[b].CreationTimestamp.Time) })
	lines := d.logOf(pods[members[0]])
	joined := lines[slices.IndexFunc(lines, func(line logLine) bool { return strings.Contains(line.text, "FDBD joined cluster") })].at
	if second := pods[members[1]].CreationTimestamp; second.Time.Before(joined.Truncate(time.Second)) {
		d.t.Errorf("%s got its new pod at %s, and %s joined only at %s", members[1], second, members[0], joined)
	}
}

func (d *database) tryAnUnknownKnob() {
	good, pods := d.spec.Config, d.podUIDs()
	d.spec.Config = engine.Overlay(good, config(map[string]any{"no_such_knob": 1}))
	d.submit()
	d.wantStalled("ConfigRefused", "spec.config.no_such_knob")
	d.await("the member to be back", func() bool {
		return len(d.withKnob("no_such_knob=1")) > 0 && len(d.resource().CommonStatus().Grants) == 0
	})
	d.wantEqual("servers with the knob", len(d.withKnob("no_such_knob=1")), 1)
	d.wantEqual("Available", string(d.condition(v1alpha1.ConditionAvailable).Status), "True")

	d.spec.Config = good
	d.submit()
	d.awaitReady()
	d.wantEqual("servers with the knob after the revert", len(d.withKnob("no_such_knob=1")), 0)
	d.wantEqual("pods kept", kept(pods, d.podUIDs()), len(pods)-1)
}
