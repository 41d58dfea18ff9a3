package fdb

import (
	"strconv"

	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/internal/plan"
)

type gauge struct {
	name, help string
	labels     []string
}

// The names and labels are a public interface, which docs/monitoring.md lists.
var (
	faultTolerance = gauge{"fault_tolerance", "Fault domains that could fail without the loss of data, or of availability.", []string{"of"}}
	fewestCopies   = gauge{"copies", "The fewest copies that any data has.", nil}
	wantedCopies   = gauge{"copies_configured", "The copies that the database's redundancy keeps.", nil}
	maintenance    = gauge{"maintenance", "1 for the fault domain that is in maintenance mode.", []string{"domain", "ours"}}
	dataBytes      = gauge{"data_bytes", "The size of one copy of all keys and values.", nil}
	movingBytes    = gauge{"moving_bytes", "Data that is being moved, or is queued for that.", nil}
	probeLatency   = gauge{"probe_latency_seconds", "How long the database's own probe took.", []string{"operation"}}
	worstLag       = gauge{"worst_lag_seconds", "How far the worst storage server is behind the logs, or its disk behind it.", []string{"of"}}
	worstQueue     = gauge{"worst_queue_bytes", "The longest queue of any storage server, or of any log.", []string{"role"}}
	generation     = gauge{"generation", "A number that rises with each recovery.", nil}

	memberLabels = []string{"member", "group", "zone"}
	memberLag    = gauge{"member_lag_seconds", "How far the member's storage server is behind.", memberLabels}
	volumeFree   = gauge{"volume_free_bytes", "The room that is left on the member's volume.", memberLabels}
	volumeSize   = gauge{"volume_size_bytes", "The size of the member's volume.", memberLabels}
)

type figures []engine.Figure

func (all *figures) add(g gauge, value *float64, labelValues ...string) {
	if value == nil {
		return
	}
	labels := map[string]string{}
	for i, text := range labelValues {
		labels[g.labels[i]] = text
	}
	*all = append(*all, engine.Figure{Name: name + "_" + g.name, Help: g.help, Labels: labels, Value: *value})
}

// Figures implements engine.Measurer. It does not ask that the database be available: a full disk may be why it is not.
func (m model) Figures(cluster *plan.Cluster) []engine.Figure {
	var all figures
	all.addDatabase(m.servers.Database)
	for _, member := range cluster.Members {
		if process, reports := m.processOf(member); reports && member.Group != wire.Stateless {
			all.addMember(member, process)
		}
	}
	return all
}

func (all *figures) addDatabase(db wire.Database) {
	f := db.Figures
	all.add(faultTolerance, f.ToleranceForData, "data")
	all.add(faultTolerance, f.ToleranceForAvailability, "availability")
	all.add(dataBytes, f.StoredBytes)
	all.add(movingBytes, f.MovingBytes)
	all.add(probeLatency, f.StartSeconds, "start")
	all.add(probeLatency, f.ReadSeconds, "read")
	all.add(probeLatency, f.CommitSeconds, "commit")
	all.add(worstLag, f.DataLagSeconds, "data")
	all.add(worstLag, f.DurabilityLagSeconds, "durability")
	all.add(worstQueue, f.StorageQueueBytes, wire.Storage)
	all.add(worstQueue, f.LogQueueBytes, wire.Log)
	all.add(generation, f.Generation)
	if db.Copies != nil {
		all.add(fewestCopies, new(float64(*db.Copies)))
	}
	if copies := db.Configuration.Copies(); copies > 0 {
		all.add(wantedCopies, new(float64(copies)))
	}
	if db.Maintenance.Domain != "" {
		all.add(maintenance, new(1.0), db.Maintenance.Domain, strconv.FormatBool(db.Maintenance.Ours))
	}
}

func (all *figures) addMember(m *plan.Member, process wire.Process) {
	all.add(memberLag, process.LagSeconds, m.Name, m.Group, m.Zone)
	// No free bytes is a figure too, so the size tells whether they are known.
	if process.TotalBytes > 0 {
		all.add(volumeFree, new(float64(process.FreeBytes)), m.Name, m.Group, m.Zone)
		all.add(volumeSize, new(float64(process.TotalBytes)), m.Name, m.Group, m.Zone)
	}
}
