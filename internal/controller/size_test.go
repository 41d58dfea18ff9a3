package controller

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/internal/plan"
)

func TestStatusOf2000MembersIsFarBelowEtcdsLimit(t *testing.T) {
	const members, etcdLimit = 2000, 1536 << 10
	c := &v1alpha1.RedisCluster{}
	p := &pass{scope: kube.Scope{Cluster: c}, stored: &v1alpha1.RedisCluster{}, session: &session{}, cluster: &plan.Cluster{}, now: time.Now()}
	for i := range members {
		p.cluster.Members = append(p.cluster.Members, &plan.Member{
			Name: plan.MemberName("checkout-sessions-eu", i), Group: fmt.Sprint(i / 2), Zone: "eu-central-1a", Joined: true,
			Identity: strings.Repeat("f", 40), Template: strings.Repeat("f", 12), Pod: &plan.Pod{UID: strings.Repeat("f", 36)},
		})
	}
	wantUnder := func(state string, most int) {
		t.Helper()
		text, err := json.Marshal(c)
		t.Logf("%s: %d KiB", state, len(text)>>10)
		if err != nil || len(text) > most {
			t.Errorf("%s, status has %d bytes: %v", state, len(text), err)
		}
	}
	c.Status.Members = kube.Records(p.cluster.Members)
	wantUnder("at rest", etcdLimit/4)

	// No safe wave is larger than one member of each shard.
	for _, m := range p.cluster.Members[:members/2] {
		p.verdict.Steps = append(p.verdict.Steps, plan.Restart{Member: m, Reason: "image, resources and config changed"})
		c.Status.Grants = append(c.Status.Grants, v1alpha1.Grant{Member: m.Name, PodUID: m.Pod.UID})
	}
	p.recordWave()
	wantUnder("while half restart", etcdLimit/2)
}
