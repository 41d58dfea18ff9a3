package planner

import (
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
)

func filter[T any](all []*T, tests ...func(*T) bool) (passed []*T) {
	for _, one := range all {
		if passes(one, tests) {
			passed = append(passed, one)
		}
	}
	return passed
}

func first[T any](all []*T, tests ...func(*T) bool) *T {
	if i := slices.IndexFunc(all, func(one *T) bool { return passes(one, tests) }); i >= 0 {
		return all[i]
	}
	return nil
}

func passes[T any](one *T, tests []func(*T) bool) bool {
	return !slices.ContainsFunc(tests, func(test func(*T) bool) bool { return !test(one) })
}

func not[T any](test func(*T) bool) func(*T) bool { return func(one *T) bool { return !test(one) } }

func begun(h *Host) bool  { return h.Begun }
func joined(h *Host) bool { return h.Joined }

func inPool(pool v1alpha1.PoolName) func(*Host) bool {
	return func(h *Host) bool { return h.Pool == pool }
}

func addresses(hosts []*Host) (all []string) {
	for _, h := range hosts {
		all = append(all, h.Address)
	}
	return all
}
