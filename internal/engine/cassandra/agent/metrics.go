package cassandraagent

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"theseus.dev/theseus/internal/engine/cassandra/agent/jolokia"
)

// family is one of Prometheus's.
type family struct {
	name, kind, help string
	samples          []sample
}

type sample struct {
	labels string
	// mbean and attribute say where the server keeps it, in units of which perUnit make one of ours.
	mbean, attribute string
	perUnit          float64
	// value is nil if it could not be read.
	value *float64
}

func (m *member) metrics() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		_, _ = w.Write(exposition(m.families(r.Context())))
	})
	return mux
}

func (m *member) families(ctx context.Context) []family {
	var families []family
	gauge := func(name, help string, value int64) {
		families = append(families, family{name, "gauge", help, []sample{{value: new(float64(value))}}})
	}
	up := int64(0)
	if read, ok := m.readFamilies(ctx); ok {
		families, up = read, 1
	}
	gauge("cassandra_up", "Whether the server answers and takes clients.", up)
	if free, size, err := m.volume.space(); err == nil {
		gauge("cassandra_volume_free_bytes", "Room left on the volume.", free)
		gauge("cassandra_volume_size_bytes", "Size of the volume.", size)
	}
	if k := m.volume.read(); k.wasNormal() {
		gauge("cassandra_last_repair_timestamp_seconds", "When the last whole repair ended, or else when the member joined.", cmp.Or(k.Repaired, k.Normal))
	}
	return families
}

func (m *member) readFamilies(ctx context.Context) ([]family, bool) {
	if p, err := m.pulse(ctx); err != nil || !p.serving {
		return nil, false
	}
	families := serverFamilies()
	var (
		unreachable []string
		requests    = []jolokia.Request{jolokia.Read(&unreachable, storageService, "UnreachableNodesWithPort")}
	)
	for _, f := range families {
		for i := range f.samples {
			s := &f.samples[i]
			requests = append(requests, jolokia.Read(&s.value, metricsOf+s.mbean, s.attribute).Optional())
		}
	}
	err := m.ask(ctx, requests...)
	down := family{"cassandra_nodes_down", "gauge", "Nodes that this one cannot reach.", []sample{{value: new(float64(len(unreachable)))}}}
	return append(families, down), err == nil
}

func serverFamilies() []family {
	var latencies, failures []sample
	for _, operation := range []string{"Read", "Write"} {
		label, mbean := `operation="`+strings.ToLower(operation)+`"`, "ClientRequest,scope="+operation+",name="
		for _, percent := range []int{50, 95, 99} {
			latencies = append(latencies, sample{
				labels: fmt.Sprintf(`{%s,quantile="%g"}`, label, float64(percent)/100),
				mbean:  mbean + "Latency", attribute: fmt.Sprintf("%dthPercentile", percent), perUnit: 1e6,
			})
		}
		for _, cause := range []string{"Timeouts", "Unavailables", "Failures"} {
			failures = append(failures, sample{labels: fmt.Sprintf(`{%s,cause=%q}`, label, strings.ToLower(cause)), mbean: mbean + cause, attribute: "Count"})
		}
	}
	one := func(mbean, attribute string) []sample { return []sample{{mbean: mbean, attribute: attribute}} }
	return []family{
		{"cassandra_client_request_latency_seconds", "gauge", "Recent latency of the requests that this node coordinates.", latencies},
		{"cassandra_client_request_failures_total", "counter", "Requests that this node could not serve.", failures},
		{"cassandra_data_bytes", "gauge", "Size of the live sstables.", one("Storage,name=Load", "Count")},
		{"cassandra_compactions_pending", "gauge", "Estimate of the compactions left to do.", one("Compaction,name=PendingTasks", "Value")},
		{"cassandra_hints_written_total", "counter", "Writes kept for nodes that missed them.", one("Storage,name=TotalHints", "Count")},
		{"cassandra_hints_in_progress", "gauge", "Hints that are being written.", one("Storage,name=TotalHintsInProgress", "Count")},
	}
}

func exposition(families []family) []byte {
	var text bytes.Buffer
	for _, f := range families {
		fmt.Fprintf(&text, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", f.name, f.help, f.kind)
		for _, s := range f.samples {
			if s.value != nil {
				fmt.Fprintf(&text, "%s%s %s\n", f.name, s.labels, strconv.FormatFloat(*s.value/cmp.Or(s.perUnit, 1), 'f', -1, 64))
			}
		}
	}
	return text.Bytes()
}
