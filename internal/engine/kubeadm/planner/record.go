package planner

import (
	"cmp"
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/safety"
)

// Record is all that cannot be observed. Its JSON is a stored format.
type Record struct {
	Hosts []*Host `json:"hosts,omitempty"`
	// Founder is the host that is to start the cluster. Formed is true once it has, and then stays so.
	Founder string `json:"founder,omitempty"`
	Formed  bool   `json:"formed,omitempty"`
	// Seed is what the founder starts etcd from. A Founder of a cluster that has formed is recovering it.
	Seed Seed `json:"seed,omitzero"`
	// Restored is the spec.restore that the cluster began with, and RestoredFrom the URL of the last backup that it took.
	Restored     string `json:"restored,omitempty"`
	RestoredFrom string `json:"restoredFrom,omitempty"`
	// Version is what the API servers run, or are being upgraded to.
	Version string `json:"version,omitempty"`
	// Snapshot names the etcd snapshot that the next upgrade waits for.
	Snapshot string `json:"snapshot,omitempty"`
	// Endpoint is the API's host:port. Former lists earlier ones that something may still use.
	Endpoint string        `json:"endpoint,omitempty"`
	Former   []string      `json:"former,omitempty"`
	Bastion  Pin           `json:"bastion,omitzero"`
	Ledger   safety.Ledger `json:"ledger,omitempty"`

	// Machines are those that Theseus makes, from the decision for one until it is destroyed.
	Machines []*Machine `json:"machines,omitempty"`
	// LastMachine is the highest number that one has had.
	LastMachine int `json:"lastMachine,omitempty"`
	// Shares says how many machines each zone of a pool is to have.
	Shares map[v1alpha1.PoolName]map[string]int `json:"shares,omitempty"`
}

// Seed is empty for a cluster that began with nothing, and has never been recovered.
type Seed struct {
	// ID is what spec.restore asks for, or the run of a Recover.
	ID string `json:"id"`
	// Origin names a backup. Without one, the founder takes its own data.
	Origin string `json:"origin,omitempty"`
	// Backup is the one that a Recover names.
	Backup string `json:"backup,omitempty"`
	// Keyed is the host from whose copy of the backup the cluster has taken its keys.
	Keyed string `json:"keyed,omitempty"`
	// Sown is set before the founder's etcd is touched.
	Sown bool `json:"sown,omitempty"`
}

// Machine is one that Theseus makes. Once it has an address it counts as a listed host, until it is to go.
type Machine struct {
	// Name is its pool's, with its Number.
	Name     string            `json:"name"`
	Number   int               `json:"number"`
	Pool     v1alpha1.PoolName `json:"pool"`
	Role     v1alpha1.PoolRole `json:"role"`
	Revision string            `json:"revision"`
	// Credentials names the Secret that it is made and destroyed with.
	Credentials string `json:"credentials,omitempty"`
	// Host has its zone and the Secret of its key from the start, and the rest from MadeAt, in Unix seconds.
	v1alpha1.Host
	MadeAt int64 `json:"madeAt,omitempty"`
	// Node is the name under which it has joined.
	Node string `json:"node,omitempty"`

	// Ordered is set once its state has been seen, and Settled once it is made and its pod is gone.
	Ordered bool `json:"ordered,omitempty"`
	Settled bool `json:"settled,omitempty"`
	// Going says why it is to go. That can be called off, and Destroying cannot.
	Going        string `json:"going,omitempty"`
	Destroying   bool   `json:"destroying,omitempty"`
	Destroyed    bool   `json:"destroyed,omitempty"`
	FailingSince int64  `json:"failingSince,omitempty"`
}

// AtRest tells a machine whose Run is of no interest.
func (m *Machine) AtRest() bool { return m.Settled && m.Going == "" }

// Pin is the key that an address has shown.
type Pin struct {
	Address string `json:"address"`
	HostKey string `json:"hostKey"`
}

// Host is a machine that is listed in the spec, or was and has yet to be removed.
type Host struct {
	// Host is as the spec last had it.
	v1alpha1.Host
	Pool v1alpha1.PoolName `json:"pool"`
	Role v1alpha1.PoolRole `json:"role"`
	// Machine is empty for a host that Theseus has not made.
	Machine string `json:"machine,omitempty"`
	// Pinned is the host key that it last showed.
	Pinned string `json:"pinned,omitempty"`
	// Node is the name under which it joins.
	Node string `json:"node,omitempty"`
	// Version is that of its API server, Serves lists the endpoints that it balances, and Forwards
	// the API servers behind those, as last seen.
	Version  string   `json:"version,omitempty"`
	Serves   []string `json:"serves,omitempty"`
	Forwards []string `json:"forwards,omitempty"`

	// Begun is set before anything on it is touched, and Joined once it has been healthy.
	Begun  bool `json:"begun,omitempty"`
	Joined bool `json:"joined,omitempty"`
	// Draining empties it for a restart, and Retiring for good. Either can be called off, and Leaving cannot.
	Draining bool `json:"draining,omitempty"`
	Retiring bool `json:"retiring,omitempty"`
	Leaving  bool `json:"leaving,omitempty"`
	// Superseded is the recovery that has left its etcd behind. That is not believed until the host has joined again.
	Superseded string `json:"superseded,omitempty"`
	// Drained is set with Leaving, except for a broken member of etcd, which is expelled first.
	Drained bool `json:"drained,omitempty"`
	// These are, in Unix seconds, when it ceased to answer, ceased to be healthy, and began to fail its job.
	SilentSince  int64 `json:"silentSince,omitempty"`
	DownSince    int64 `json:"downSince,omitempty"`
	FailingSince int64 `json:"failingSince,omitempty"`
}

func (h *Host) isControl() bool  { return h.Role == v1alpha1.RoleControlPlane }
func (h *Host) isWorker() bool   { return h.Role == v1alpha1.RoleWorker }
func (h *Host) isBalancer() bool { return h.Role == v1alpha1.RoleLoadBalancer }
func (h *Host) isNode() bool     { return !h.isBalancer() }

// Name is what plans and status call the host.
func (h *Host) Name() string { return cmp.Or(h.Machine, h.Address) }

// Host returns nil for an address that is not on record.
func (r *Record) Host(address string) *Host {
	return first(r.Hosts, func(h *Host) bool { return h.Address == address })
}

// Enrol returns a copy of the record that has every host of the spec.
func (r *Record) Enrol(spec Spec) Record { return r.enrol(spec.withMachines(r)) }

func (r *Record) enrol(spec Spec) Record {
	next := *r
	next.Hosts, next.Machines, next.Former, next.Ledger = nil, nil, slices.Clone(r.Former), slices.Clone(r.Ledger)
	for _, m := range r.Machines {
		next.Machines = append(next.Machines, new(*m))
	}
	known := make(map[string]bool, len(r.Hosts))
	for _, h := range r.Hosts {
		if _, listed := spec.listed[h.Address]; listed || h.Begun {
			next.Hosts, known[h.Address] = append(next.Hosts, spec.refresh(*h)), true
		}
	}
	for _, address := range spec.order {
		if !known[address] {
			next.Hosts = append(next.Hosts, spec.refresh(Host{Host: v1alpha1.Host{Address: address}}))
		}
	}
	return next
}

// refresh takes over what the spec says of a host. Another role has to wait until it has left its old one.
func (s Spec) refresh(h Host) *Host {
	if l, listed := s.listed[h.Address]; listed {
		h.Host, h.Machine = l.host, l.machine
		if !h.Begun || h.Role == l.pool.Role {
			h.Pool, h.Role = l.pool.Name, l.pool.Role
		}
	}
	return &h
}
