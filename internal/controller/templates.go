package controller

import (
	"encoding/json"
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/plan"
)

// templatesInUse keeps the inputs of every member's pod, in the order in which they came.
func (p *pass) templatesInUse() []v1alpha1.TemplateRecord {
	records := slices.Clone(p.status().Templates)
	used, groups := map[string]bool{}, map[string]bool{}
	for _, m := range p.cluster.Members {
		used[m.Template] = true
		known := slices.ContainsFunc(records, func(r v1alpha1.TemplateRecord) bool { return r.Name == m.Template })
		if !known && !groups[m.Group] {
			groups[m.Group] = true
			records = withTemplate(records, p.wantedTemplate(m.Group))
		}
	}
	return slices.DeleteFunc(records, func(r v1alpha1.TemplateRecord) bool { return !used[r.Name] })
}

func withTemplate(records []v1alpha1.TemplateRecord, t engine.Template) []v1alpha1.TemplateRecord {
	record := v1alpha1.TemplateRecord{Name: t.Name(), Inputs: t.JSON()}
	if slices.ContainsFunc(records, func(r v1alpha1.TemplateRecord) bool { return r.Name == record.Name }) {
		return records
	}
	return append(records, record)
}

func (p *pass) wantedTemplate(group string) engine.Template {
	return p.scope.Pods().Template(p.scope.Cluster, group)
}

// recordedTemplate returns the inputs on record for the member or, if they were lost, the wanted ones.
func (p *pass) recordedTemplate(m *plan.Member) engine.Template {
	for _, record := range p.status().Templates {
		var t engine.Template
		if record.Name == m.Template && json.Unmarshal([]byte(record.Inputs), &t) == nil {
			return t
		}
	}
	wanted := p.wantedTemplate(m.Group)
	running := plan.Filter(p.cluster.Members, func(m *plan.Member) bool { return m.In(plan.Running) })
	if len(running) > 0 && !slices.ContainsFunc(running, func(m *plan.Member) bool { return m.Pod.Image == wanted.Image }) {
		// A new image is for the planner to let in.
		wanted.Image = running[0].Pod.Image
	}
	return wanted
}
