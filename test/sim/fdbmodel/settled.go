package fdbmodel

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/fdb"
	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/test/sim"
)

// Unmet implements sim.Model.
func (m *Model) Unmet(c v1alpha1.Cluster, members []sim.Member) string {
	db, cluster := m.db, clusterOf(c)
	if db == nil {
		return "there is no database"
	}
	counts := map[string]int32{}
	for _, member := range members {
		s, _ := member.Server.(*server)
		if !db.works(s.disk) || s.job != nil || !maps.Equal(s.Site.Settings, fdb.Engine{}.Template(c, s.disk.class).Settings) {
			return s.disk.member + " is not at rest in the database, or has old settings"
		}
		counts[s.disk.class]++
	}
	for _, class := range classes {
		if counts[class] != ptr.Deref(classOf(&cluster.Spec, class).Count, int32(2*copiesOf(&cluster.Spec)-1)) {
			return fmt.Sprintf("class %s has %d members", class, counts[class])
		}
	}
	if cluster.Status.ConnectionString != db.connection.String() {
		return "status has the connection string " + cluster.Status.ConnectionString
	}
	return cmp.Or(db.unwhole(), db.unmetConfiguration(&cluster.Spec), db.unmetCoordinators(), db.leftover())
}

func (db *database) unwhole() string {
	switch {
	case !db.isAvailable() || len(db.generations) > 1:
		return "the database has not fully recovered"
	case db.fewestCopies(func(s *storage) bool { return db.works(s.disk) }) < db.copies():
		return "a shard lacks copies"
	case len(db.coordinators(db.connection, db.protocol, (*disk).runs)) < len(db.connection.Coordinators):
		return "a coordinator is down"
	default:
		return ""
	}
}

func (db *database) unmetConfiguration(spec *v1alpha1.FoundationDBClusterSpec) string {
	have := db.configuration
	if have.Redundancy != string(spec.Redundancy) || strings.TrimSuffix(have.Engine, "-2") != spec.StorageEngine || have.Migrating ||
		have.Resolvers != int(cmp.Or(spec.Roles.Resolvers, 1)) {
		return fmt.Sprint("the configuration is ", have)
	}
	if i := slices.IndexFunc(db.storage, func(s *storage) bool { return s.engine != have.Engine }); i >= 0 {
		return db.storage[i].member + " has the engine " + db.storage[i].engine
	}
	return ""
}

func (db *database) unmetCoordinators() string {
	coordinators := sim.Filter(db.workers(), db.isCoordinator)
	domains := countDomains(sim.Filter(db.workers(), (*disk).isStateful))
	if wanted := 2*db.copies() - 1; len(coordinators) != wanted || countDomains(coordinators) < min(wanted, domains) {
		return fmt.Sprint("the coordinators are ", coordinators)
	}
	return ""
}

func (db *database) leftover() string {
	switch {
	case len(db.excluded) > 0:
		return fmt.Sprint("the exclusion of ", db.excluded, " is left behind")
	case db.maintenance.ours:
		return "the maintenance of " + db.maintenance.domain + " is left behind"
	default:
		return ""
	}
}

// Configuration implements sim.Configured.
func (m *Model) Configuration() string {
	if m.db == nil {
		return ""
	}
	return fmt.Sprintf("%+v", m.db.configuration)
}

// Describe implements sim.Model.
func (m *Model) Describe() (lines []string) {
	db := m.db
	if db != nil {
		lines = append(lines, fmt.Sprintf("%v at %s%v, excluded %v, maintenance of %q, lacks %q", db.configuration,
			db.connection.ID, short(db.connection.Coordinators), db.excluded, db.maintenance.domain, db.lack((*disk).runs)))
		for _, g := range db.generations {
			lines = append(lines, fmt.Sprint("logs: ", g.logs))
		}
		for _, sh := range db.shards {
			lines = append(lines, fmt.Sprint("shard: ", sh.copies, " to ", sh.target))
		}
	}
	for _, s := range m.servers {
		d := s.disk
		lines = append(lines, fmt.Sprintf("%s: %s in %s, %s at %s, file %q, works %t", d, d.class, d.domain, s.release, s.Site.IP, d.file.ID, db != nil && db.works(d)))
	}
	return lines
}

var classes = []string{wire.Storage, wire.Log, wire.Stateless}

func clusterOf(c v1alpha1.Cluster) *v1alpha1.FoundationDBCluster {
	return c.(*v1alpha1.FoundationDBCluster) //nolint:forcetypeassert // a model is given only its own kind
}

func classOf(spec *v1alpha1.FoundationDBClusterSpec, class string) *v1alpha1.ProcessClass {
	p := &spec.Processes
	return map[string]*v1alpha1.ProcessClass{wire.Storage: &p.Storage.ProcessClass, wire.Log: &p.Log.ProcessClass, wire.Stateless: &p.Stateless}[class]
}
