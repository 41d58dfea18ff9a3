package sim

import (
	"fmt"
	"slices"
)

// addresses hands out pod IPs.
type addresses struct {
	issued int
	free   []lease
}

// lease is an address with the pod that last had it.
type lease struct{ ip, pod string }

// takeAddress now and then gives a pod the address of its predecessor, or of another pod.
func (w *world) takeAddress(pod string) string {
	a := &w.addresses
	if w.Chance(w.climate.ipReuse) {
		i := slices.IndexFunc(a.free, func(l lease) bool { return l.pod == pod })
		if len(a.free) > 0 && w.Chance(0.5) {
			i = w.IntN(len(a.free))
		}
		if i >= 0 {
			ip := a.free[i].ip
			a.free = slices.Delete(a.free, i, i+1)
			return ip
		}
	}
	a.issued++
	return fmt.Sprintf("10.0.%d.%d", a.issued/256, a.issued%256)
}

func (w *world) freeAddress(pod, ip string) {
	if ip != "" {
		w.addresses.free = slices.Insert(w.addresses.free, 0, lease{ip, pod})
	}
}
