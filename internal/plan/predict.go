package plan

import (
	"cmp"
	"slices"
)

// predictor changes a snapshot as steps will, if all goes well.
type predictor struct {
	cluster *Cluster
	engine  Engine
	groups  map[string]Group
	halted  bool
}

// finishStarted assumes that pods on their way in or out arrive.
func (p *predictor) finishStarted() {
	var started []Step
	for _, m := range p.cluster.Members {
		_, granted := p.cluster.Ledger.Find(m.Name)
		if m.Claim != nil && m.Claim.Problem == "" {
			m.Claim.Growing = false
		}
		switch {
		case m.Leaving && m.vanishing():
			started = append(started, Remove{Member: m})
		case p.halted && (m.Pod == nil || m.In(Terminating)):
			m.Pod = nil
		case m.In(Starting, Terminating) && !m.Lingers(), m.Pod == nil && granted:
			started = append(started, PutBack{Member: m})
		case m.In(Running):
			m.Pod.Ready = true
		}
	}
	p.apply(started)
	p.engine.Settle(p.cluster)
}

func (p *predictor) apply(steps []Step) {
	removed := map[*Member]bool{}
	for _, step := range steps {
		switch s := step.(type) {
		case Add:
			p.startPod(s.Member)
		case Restart:
			p.startPod(s.Member)
		case PutBack:
			p.startPod(s.Member)
		case Evict:
			s.Member.Pod.Evicting, s.Member.Node.Drain = false, 0
			p.startPod(s.Member)
		case Configure:
			s.Member.Pod.Settings, s.Member.Pod.Unsettled = s.Settings, nil
		case Halt:
			s.Member.Pod = nil
		case Expand:
			s.Member.Claim.Bytes = s.Bytes
		case Stage:
			s.Member.Pod.Staged = Staged{Image: s.Image, Ready: true}
		case EndAdoption:
			p.cluster.Adopted = true
		case Remove:
			removed[s.Member] = true
		}
	}
	p.cluster.Members = slices.DeleteFunc(p.cluster.Members, func(m *Member) bool { return removed[m] })
	p.engine.Predict(p.cluster, steps)
}

// startPod gives the member a running pod. Of other inputs than the wanted ones, it knows only
// what some pod shows.
func (p *predictor) startPod(m *Member) {
	target := p.groups[m.Group].Target
	pod := Pod{Image: target.Image, Revision: target.Revision, Settings: target.Settings}
	if m.Template != target.Template && m.Template != "" {
		pod.Revision = ""
		if i := slices.IndexFunc(p.cluster.Members, func(like *Member) bool { return like.Template == m.Template && like.In(Running, Starting) }); i >= 0 {
			like := p.cluster.Members[i].Pod
			pod = Pod{Image: like.Image, Revision: like.Revision, Settings: like.Settings}
		}
	}
	pod.UID, pod.Phase, pod.Ready = "next:"+cmp.Or(m.podUID(), m.Name), Running, true
	if m.Pod != nil {
		pod.Node = m.Pod.Node
	}
	m.Pod = &pod
	if m.Claim == nil && target.Volume != nil && m.Pod.Revision != "" {
		m.Claim = &Claim{Volume: *target.Volume}
	}
}
