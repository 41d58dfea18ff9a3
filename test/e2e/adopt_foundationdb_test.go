//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/test/writes"
)

// startOldDatabase starts three processes with no class, in pods, and returns the connection string.
func (d *database) startOldDatabase() string {
	d.t.Helper()
	script := `cd /tmp && until [ -s fdb.cluster ]; do sleep 1; done && exec fdbserver -C fdb.cluster -p $IP:4600 -d data --locality-zoneid $HOSTNAME`
	for knob, value := range knobs() {
		script += " --knob-" + knob + "=" + string(value.Raw)
	}
	var coordinators []string
	for i := range 3 {
		coordinators = append(coordinators, d.startByHand(fmt.Sprint("old-", i), corev1.Container{Image: d.spec.Image, Command: []string{"sh", "-c", script}})+":4600")
	}
	connection := "old:abc@" + strings.Join(coordinators, ",")
	for i := range 3 {
		d.kubectl("exec", fmt.Sprint("old-", i), "--", "sh", "-c", "echo "+connection+" >/tmp/fdb.cluster")
	}
	d.askOld("configure new double ssd")
	return connection
}

func (d *database) askOld(command string) string {
	d.t.Helper()
	return d.kubectl("exec", "old-0", "--", "fdbcli", "-C", "/tmp/fdb.cluster", "--timeout", "60", "--exec", command)
}

func TestAdoptFoundationDB(t *testing.T) {
	d := prepareDatabase(t)
	d.spec.TLS.Disabled = true
	d.count(2, 2)
	d.spec.Adopt = &v1alpha1.FoundationDBAdoption{ConnectionString: d.startOldDatabase()}
	d.stage("follow", d.follow)
	d.connect()
	d.load = loadOn(d.cluster, d.store, writes.Load{Writers: 2, Rate: 10, Timeout: 4 * time.Second})

	d.spec.Adopt.Intent = v1alpha1.IntentAbandon
	d.stage("abandon", d.follow)
	d.wantEqual("pods", len(d.pods()), 0)
	d.wantText("the exclusions", d.askOld("exclude"), "There are currently no servers or localities excluded")

	d.spec.Adopt.Intent = v1alpha1.IntentFollow
	d.stage("follow again", d.follow)
	d.spec.Adopt.Intent = v1alpha1.IntentTakeOver
	d.wantEqual("exclusions in the plan", d.plan().count("exclude"), 3)
	d.stage("take over", d.follow)
	d.stage("delete the old pods", func() {
		d.kubectl("delete", "pods", "-l", "old")
		d.awaitReady()
	})
	d.wantAsSpecified()
}
