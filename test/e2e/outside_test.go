//go:build e2e

package e2e

import (
	"archive/zip"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"theseus.dev/theseus/test/lab"
)

func TestOutsideMetricsAndReport(t *testing.T) {
	t.Parallel()
	c := create(t, onVolumes(valkey91, 1, 1))
	c.awaitMetrics(map[string]float64{"theseus_members_healthy": 2, "theseus_tolerance_left": 1, "theseus_slots_moved_total": 0})

	c.spec.Shards = 2
	c.apply("add a shard")
	c.awaitMetrics(map[string]float64{
		"theseus_members": 4, "theseus_members_healthy": 4, "theseus_grants": 0, "theseus_tolerance_left": 1,
		"theseus_slots_moved_total": 8192, `theseus_steps_started_total action="add"`: 4,
		`theseus_condition condition="Ready" status="true"`: 1,
	})
	if waited := c.metrics()[`theseus_wait_seconds_total reason="Progressing" state="reconciling"`]; waited <= 0 {
		t.Errorf("the work is said to have taken %g seconds", waited)
	}
	c.wantEqual("leaders, as the alert counts them", strings.Count(c.scrape(), `leader_election_master_status{name="theseus"} 1`), 1)
	c.theseus("restart", name, "--member", c.withRole("replica")[0].Name, "--timeout", patience.String())
	c.awaitMetrics(map[string]float64{`theseus_steps_started_total action="restart"`: 1, "theseus_slots_moved_total": 8192})
	c.wantReport()

	c.load.wantNothingMissing()
	c.dropLoad()
	c.kubectl("delete", "redis", name)
	c.await("the cluster's series to end", func() bool { return len(c.metrics()) == 0 })
}

func (c *cluster) awaitMetrics(want map[string]float64) {
	c.t.Helper()
	var got map[string]float64
	defer func() { c.t.Log("metrics:", got) }()
	c.await("the metrics to show the cluster as it is", func() bool {
		got = c.metrics()
		for series, value := range want {
			if found, ok := got[series]; !ok || found != value {
				return false
			}
		}
		return true
	})
}

// metrics returns the cluster's series from all replicas, each by its name and its further labels.
func (c *cluster) metrics() map[string]float64 {
	c.t.Helper()
	own := strings.NewReplacer(`cluster="`+name+`"`, "", `kind="RedisCluster"`, "", `namespace="`+c.Namespace+`"`, "", "{", " ", "}", " ", ",", " ")
	values := map[string]float64{}
	for line := range strings.Lines(c.scrape()) {
		if strings.HasPrefix(line, "theseus_") && strings.Contains(line, `namespace="`+c.Namespace+`"`) {
			fields := strings.Fields(own.Replace(line))
			value, err := strconv.ParseFloat(fields[len(fields)-1], 64)
			c.must(err)
			values[strings.Join(fields[:len(fields)-1], " ")] += value
		}
	}
	return values
}

func (c *cluster) scrape() (text string) {
	c.t.Helper()
	for _, pod := range c.operatorPods() {
		text += c.kubectl("get", "--raw", "/api/v1/namespaces/"+lab.Namespace+"/pods/"+pod.Name+":8080/proxy/metrics") + "\n"
	}
	return text
}

func (c *cluster) wantReport() {
	c.t.Helper()
	file := filepath.Join(c.t.TempDir(), "report.zip")
	c.theseus("report", name, "--file", file)
	archive, err := zip.OpenReader(file)
	c.must(err)
	defer archive.Close()
	texts := map[string]string{}
	for _, entry := range archive.File {
		text, err := fs.ReadFile(archive, entry.Name)
		c.must(err)
		texts[entry.Name] = string(text)
		c.wantNoPasswordIn(entry.Name, string(text))
	}
	c.wantEqual("what is missing", texts["missing.txt"], "")
	for path, words := range map[string]string{
		base + "/resource.yaml":                                       "shards: 2",
		base + "/snapshot.yaml":                                       name + "-3",
		base + "/operations.yaml":                                     "phase: Succeeded",
		base + "/events.yaml":                                         "WaveStarted",
		base + "/claims.yaml":                                         base + "-3",
		base + "/logs/" + base + "-0/redis.log":                       "Ready to accept connections",
		"operator/logs/" + c.operatorPods()[0].Name + "/operator.log": "lease",
	} {
		if !strings.Contains(texts[path], words) {
			c.t.Errorf("%s of the report lacks %q:\n%.2000s", path, words, texts[path])
		}
	}
}
