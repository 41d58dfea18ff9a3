package planner

import (
	"maps"
	"slices"

	"theseus.dev/theseus/internal/plan"
)

// Preview runs the planner over the worlds that its own steps predict, until it has nothing left
// to do. It leaves the world in its predicted end state.
func Preview(spec Spec, w *World) plan.Forecast {
	f := plan.Forecast{Waves: []plan.Wave{}}
	shown := map[string]string{}
	w.assume(spec)
	for range plan.MaxPasses {
		w.probe()
		outcome := Next(spec, *w)
		if w.Record = outcome.Record; len(outcome.Steps)+len(outcome.Upkeep) == 0 {
			f.End(outcome.Wait)
			f.Room = read(spec, *w).room()
			return f
		}
		f.Add(slices.DeleteFunc(slices.Clone(outcome.Steps), func(step plan.Step) bool {
			// A drain or a removal takes several passes, and shows once.
			s := step.Summary()
			again := shown[s.Member] == s.Action && slices.Contains([]string{plan.ActionRemove, plan.ActionDrain, plan.ActionRetire}, s.Action)
			shown[s.Member] = s.Action
			return again
		}))
		if slices.ContainsFunc(outcome.Steps, w.interruptsAPI) {
			f.Notes = []string{HostOf(w.Record.Endpoint) + " alone is the API's endpoint, so clients wait while it restarts; balancers with a virtualIP or a hostname avoid that"}
		}
		for _, step := range slices.Concat(outcome.Upkeep, outcome.Steps) {
			w.predict(spec, step)
		}
		if len(outcome.Steps) == 1 && restartsWorker(outcome.Steps[0]) {
			w.restartOtherWorkers(spec, &f)
		}
	}
	f.Blocked = plan.Endless
	return f
}

func restartsWorker(step plan.Step) bool {
	job, ok := step.(Job)
	return ok && job.Kind == Restart && job.Host.isWorker()
}

// restartOtherWorkers is a short cut for workers that go one at a time, where each would cost passes over all hosts.
func (w *World) restartOtherWorkers(spec Spec, f *plan.Forecast) {
	p := read(spec, *w)
	due := p.withinCanary(p.dueHosts())
	for ; len(p.Record.Ledger) == 0 && len(due) > 0 && due[0].isWorker() && p.up(due[0]) && len(p.batchOf(due)) == 1; due = due[1:] {
		job := p.restartJob(due[0])
		f.Add([]plan.Step{Drain{Host: job.Host, Reason: job.Reason}})
		f.Add([]plan.Step{job})
		w.predictJob(spec, job)
	}
}

// assume takes a host that nobody has asked yet for a blank one, and one that is silent to stay so.
// A job that runs is planned again, except a join, which would otherwise look like one that failed.
func (w *World) assume(spec Spec) {
	if w.Facts == nil {
		w.Facts = map[string]*Facts{}
	}
	if w.API != nil && w.API.Nodes == nil {
		w.API.Nodes = map[string]*Node{}
	}
	w.Record = read(spec, *w).Record
	w.Time += patienceSeconds
	w.assumeMachines()
	for _, h := range w.Record.Hosts {
		facts := w.Facts[h.Address]
		if _, silent := w.Silent[h.Address]; facts == nil && !silent {
			w.Facts[h.Address] = &Facts{Hostname: h.Address}
		} else if facts != nil && facts.Job.Running {
			if facts.Job.Running = false; facts.Job.Kind == Join && w.API != nil && w.Etcd != nil {
				w.predictJob(spec, Job{Kind: Join, Host: h, Version: w.API.Version, Kubelet: w.API.Version, Settings: spec.Settings, Endpoint: w.Record.Endpoint})
			}
			facts.Job = LastJob{}
		}
	}
}

// assumeMachines takes every run to succeed when it is planned again, and the databases to finish what they have begun.
func (w *World) assumeMachines() {
	runs := map[string]Run{}
	for _, m := range w.Record.Machines {
		run := w.Runs[m.Name]
		runs[m.Name] = Run{Ordered: run.Ordered || m.AtRest(), Unsure: run.Unsure, Damage: run.Damage, Made: run.Made, Destroyed: run.Destroyed}
		if run.Made != nil && m.Address == "" && w.Record.Host(run.Made.Address) == nil {
			w.Facts[run.Made.Address] = &Facts{Hostname: m.Name}
		} else if h := w.Record.Host(m.Address); h != nil && !h.Begun && w.Time-m.MadeAt < bootSeconds {
			delete(w.Silent, m.Address)
		}
	}
	if w.Runs = runs; w.API != nil {
		for name := range w.API.Nodes {
			w.predictFree(name)
		}
	}
}

// probe takes an endpoint to work once a balancer has it and a target for it.
func (w *World) probe() {
	w.Probes = map[string]string{}
	for facts := range maps.Values(w.Facts) {
		balancing := facts.Marks.Balancing
		for _, endpoint := range balancing.Endpoints {
			if len(balancing.apiServers()) > 0 {
				w.Probes[endpoint] = ""
			}
		}
	}
}

// interruptsAPI is false for the restart of a kubelet, under which the API server runs on.
func (w *World) interruptsAPI(step plan.Step) bool {
	job, ok := step.(Job)
	return ok && job.Host.Address == HostOf(w.Record.Endpoint) && (job.Kind == Upgrade || job.Task.ID != "")
}
