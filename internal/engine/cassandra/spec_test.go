package cassandra_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/cassandra"
	"theseus.dev/theseus/test/scenario"
)

func TestInputsMergeFromClusterToRack(t *testing.T) {
	c := &v1alpha1.CassandraCluster{}
	scenario.Patch(t, &c.Spec, `
image: cassandra:5.0.9
config: {a: 1, b: 1, c: {x: 1}, big: 9007199254740993}
jvmOptions: [-Da]
resources: {limits: {memory: 2Gi, cpu: 1}}
storage: {size: 1Gi, storageClassName: fast}
datacenters:
  - name: dc1
    config: {b: two, c: {z: [2]}}
    jvmOptions: [-Db]
    storage: {size: 2Gi}
    racks:
      - {name: r1, config: {b: false}, jvmOptions: ["-Dc=x y"], resources: {limits: {memory: 100Gi}}}
      - {name: r2}`)
	for group, want := range map[string]string{
		"dc1.r1": `{"image":"cassandra:5.0.9","resources":{"limits":{"cpu":"1","memory":"100Gi"}},"storage":{"size":"2Gi","storageClassName":"fast"},` +
			`"settings":{"a":"1","b":"false","big":"9007199254740993","c":"{\"z\":[2]}","heapMiB":"31744","jvmOptions":"[\"-Da\",\"-Db\",\"-Dc=x y\"]"}}`,
		"dc1.r2": `{"image":"cassandra:5.0.9","resources":{"limits":{"cpu":"1","memory":"2Gi"}},"storage":{"size":"2Gi","storageClassName":"fast"},` +
			`"settings":{"a":"1","b":"\"two\"","big":"9007199254740993","c":"{\"z\":[2]}","heapMiB":"1024","jvmOptions":"[\"-Da\",\"-Db\"]"}}`,
	} {
		if diff := cmp.Diff(want, (cassandra.Engine{}).Template(c, group).JSON()); diff != "" {
			t.Errorf("%s: -want +got:\n%s", group, diff)
		}
	}
}

func TestOptionsThatChangeJoiningAreRefused(t *testing.T) {
	for option, want := range map[string]string{
		"-Dcassandra.auto_bootstrap=false":           "spec.datacenters[0].jvmOptions[1]: Theseus manages -Dcassandra.auto_bootstrap: remove it",
		"-Dcassandra.replace_address_first_boot=::1": "spec.datacenters[0].jvmOptions[1]: Theseus manages -Dcassandra.replace_address_first_boot: remove it",
		"-Dcassandra.jmx.remote.port=7199":           "spec.datacenters[0].jvmOptions[1]: Theseus manages -Dcassandra.jmx.remote.port: remove it",
		"-Dcassandra.ring_delay_ms=1":                "<nil>",
	} {
		c := &v1alpha1.CassandraCluster{}
		scenario.Patch(t, &c.Spec, `{image: "cassandra:5.0.9", datacenters: [{name: dc1, jvmOptions: [-Da, "`+option+`"]}]}`)
		if got := fmt.Sprint(cassandra.Engine{}.Validate(c)); got != want {
			t.Errorf("%s: got %s, want %s", option, got, want)
		}
	}
}
