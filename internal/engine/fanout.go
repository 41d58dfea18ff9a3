package engine

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"theseus.dev/theseus/internal/plan"
)

// ParallelAgents bounds the questions that one cluster has in flight.
const ParallelAgents = 64

// AskAll returns answers and errors by member. It asks pods that are starting too: an agent
// answers sooner than its kubelet reports it.
func AskAll[T any](members []*plan.Member, parallel int, ask func(*plan.Member) (T, error)) (answers map[string]T, silent map[string]string) {
	var (
		asking errgroup.Group
		mu     sync.Mutex
	)
	answers, silent = map[string]T{}, map[string]string{}
	asking.SetLimit(parallel)
	for _, m := range plan.Filter(members, (*plan.Member).Askable) {
		asking.Go(func() error {
			answer, err := ask(m)
			mu.Lock()
			defer mu.Unlock()
			if err != nil {
				silent[m.Name] = err.Error()
			} else {
				answers[m.Name] = answer
			}
			return nil
		})
	}
	_ = asking.Wait()
	return answers, silent
}

// StartAll starts every step, even if some fail.
func StartAll(steps []plan.Step, parallel int, start func(plan.Step) error) error {
	errs := make([]error, len(steps))
	var starting errgroup.Group
	starting.SetLimit(parallel)
	for i, step := range steps {
		starting.Go(func() error {
			if err := start(step); err != nil {
				errs[i] = fmt.Errorf("%s %s: %w", step.Summary().Action, step.Summary().Member, err)
			}
			return nil
		})
	}
	return cmp.Or(starting.Wait(), errors.Join(errs...))
}
