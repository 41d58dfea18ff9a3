package metrics_test

import (
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/metrics"
)

var cache = metrics.Key{Kind: "RedisCluster", Namespace: "shop", Name: "cache"}

// scrape leaves out the labels that name the cluster.
func scrape(t *testing.T, all *metrics.Clusters) string {
	t.Helper()
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(all)
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(&text, family); err != nil {
			t.Fatal(err)
		}
	}
	short := strings.NewReplacer(`cluster="cache",`, "", `kind="RedisCluster",namespace="shop"`, "").Replace(text.String())
	return strings.NewReplacer("{}", "", "{,", "{", ",}", "}", ",,", ",").Replace(short)
}

func want(t *testing.T, all *metrics.Clusters, lines ...string) {
	t.Helper()
	text := scrape(t, all)
	for _, line := range lines {
		if start, absent := strings.CutPrefix(line, "no "); absent && strings.Contains(text, "\n"+start) || !absent && !strings.Contains(text, "\n"+line+"\n") {
			t.Errorf("want %s in:\n%s", line, text)
		}
	}
}

func notReady(reason string, also ...string) []metav1.Condition {
	conditions := []metav1.Condition{{Type: "Ready", Status: metav1.ConditionFalse, Reason: reason}}
	for _, kind := range also {
		conditions = append(conditions, metav1.Condition{Type: kind, Status: metav1.ConditionTrue, Reason: reason})
	}
	return conditions
}

func TestTimeGoesToTheWaitThatWasInForce(t *testing.T) {
	all := &metrics.Clusters{}
	all.Record(cache, metrics.Pass{Time: time.Unix(100, 0), Conditions: notReady("MemberDown", "Reconciling")})
	all.Record(cache, metrics.Pass{Time: time.Unix(160, 0), Conditions: notReady("MemberDown", "Stalled")})
	want(t, all, `theseus_waiting{reason="MemberDown",state="stalled"} 1`, `no theseus_waiting{reason="MemberDown",state="reconciling"}`)
	all.Record(cache, metrics.Pass{Time: time.Unix(165, 0), Conditions: notReady("Paused")})
	all.Record(cache, metrics.Pass{Time: time.Unix(167, 0), Conditions: []metav1.Condition{{Type: "Ready", Status: metav1.ConditionTrue}}})
	want(t, all,
		`theseus_wait_seconds_total{reason="MemberDown",state="reconciling"} 60`,
		`theseus_wait_seconds_total{reason="MemberDown",state="stalled"} 5`,
		`theseus_wait_seconds_total{reason="Paused",state="held"} 2`,
		`theseus_condition{condition="Ready",status="true"} 1`,
		`theseus_last_pass_timestamp_seconds 167`,
		"no theseus_waiting")
}

func TestSlotsAreCountedAcrossAnUnknownOwner(t *testing.T) {
	all := &metrics.Clusters{}
	for _, slots := range []map[string]int{nil, {"0": 12}, {"0": 9, "1": 3}, nil, {"0": 6, "1": 6}, {"0": 6, "1": 6}, {"0": 12}} {
		all.Record(cache, metrics.Pass{Members: &metrics.Members{Slots: slots}})
	}
	want(t, all, "theseus_slots_moved_total 12")
}

func TestUnseenMembersHaveNoFigures(t *testing.T) {
	all := &metrics.Clusters{}
	all.Record(cache, metrics.Pass{Members: &metrics.Members{Total: 6, Healthy: 5, Granted: 1, Spare: new(0)}, Begun: []string{"restart"}})
	want(t, all, "theseus_members 6", "theseus_members_healthy 5", "theseus_grants 1", "theseus_tolerance_left 0", "no theseus_slots")
	all.Record(cache, metrics.Pass{})
	want(t, all, "no theseus_members", "no theseus_tolerance_left", `theseus_steps_started_total{action="restart"} 1`)
}

func TestADatabasesFiguresLastOnePass(t *testing.T) {
	all := &metrics.Clusters{}
	lag := func(member string, seconds float64) engine.Figure {
		return engine.Figure{Name: "db_lag_seconds", Help: "Lag.", Labels: map[string]string{"zone": "a", "role": member}, Value: seconds}
	}
	all.Record(cache, metrics.Pass{Figures: []engine.Figure{lag("first", 0), lag("second", 2.5)}})
	want(t, all, `db_lag_seconds{role="first",zone="a"} 0`, `db_lag_seconds{role="second",zone="a"} 2.5`)
	all.Record(cache, metrics.Pass{})
	want(t, all, "no db_lag_seconds")
}

func TestSeriesEndWithTheirCluster(t *testing.T) {
	all := &metrics.Clusters{}
	all.Record(cache, metrics.Pass{UID: "first", Begun: []string{"add", "add"}})
	want(t, all, `theseus_steps_started_total{action="add"} 2`)
	all.Record(cache, metrics.Pass{UID: "second"})
	want(t, all, `theseus_steps_started_total{action="add"} 0`)
	all.Forget(cache)
	want(t, all, "no theseus_")
}
