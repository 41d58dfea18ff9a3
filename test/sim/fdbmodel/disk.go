package fdbmodel

import (
	"slices"
	"time"

	"theseus.dev/theseus/internal/engine/fdb/wire"
)

// disk is a member's data folder, with what is known of the last server that ran on it.
type disk struct {
	name, member, class, domain, hostname string
	// protocol is that of the last agent's image, and format that of the last server that ran.
	protocol, format string
	server           *server
	starts           int

	file wire.Connection
	// coordinates is the ID under which it has the database's coordinated state.
	coordinates string
	// forwards has, by the ID that it once coordinated, the connection that came next.
	forwards map[string]wire.Connection
	// used is true once it has had a log or a storage server.
	used, erased bool
	// struckAt is when a fault last befell its server.
	struckAt time.Duration
}

// census says which disks have a server to count on.
type census func(*disk) bool

func (d *disk) runs() bool {
	s := d.server
	return s != nil && s.run != "" && !s.Frozen && s.Exit == nil
}

func (d *disk) isStateful() bool { return d.class != wire.Stateless }

func (d *disk) String() string { return d.member }

func countDomains(disks []*disk) int {
	var domains []string
	for _, d := range disks {
		if !slices.Contains(domains, d.domain) {
			domains = append(domains, d.domain)
		}
	}
	return len(domains)
}

func sharesDomain(d *disk, others []*disk) bool {
	return slices.ContainsFunc(others, func(other *disk) bool { return other.domain == d.domain })
}
