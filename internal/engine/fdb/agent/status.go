package fdbagent

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"theseus.dev/theseus/internal/engine/fdb/wire"
)

// gaps are the messages with which a status leaves out something that safety depends on.
var gaps = []string{"unreadable_configuration", "full_replication_timeout", "storage_servers_error", "log_servers_error"}

func parseStatus(printed string) (wire.Database, error) {
	var s status
	if err := json.Unmarshal([]byte(printed), &s); err != nil {
		return wire.Database{}, err
	}
	c := s.Cluster
	db := wire.Database{Problem: s.problem(), Answered: c.RecoveryState != nil, Processes: c.processes(), Clients: c.clients(), Figures: c.figures()}
	db.Available = db.Problem == ""
	db.Connection, _ = wire.ParseConnection(c.ConnectionString) // problem has judged it
	for _, coordinator := range s.Client.Coordinators.Coordinators {
		if !coordinator.Reachable {
			db.Unreachable = append(db.Unreachable, coordinator.Address)
		}
	}
	if r := c.RecoveryState; r != nil {
		db.NeverCreated = r.Name == "configuration_never_created"
		db.Recovered, db.SecondsSinceRecovery = r.Name == "fully_recovered" && r.ActiveGenerations == 1, int64(r.SecondsSinceLastRecovered)
	}
	if c.Configuration != nil {
		db.Configuration, db.Excluded = c.Configuration.own(), c.Configuration.excluded()
	}
	if db.Maintenance.Domain = c.MaintenanceZone; c.IgnoresStorageFailures {
		db.Maintenance.Domain = wire.AllDomains
	}
	db.LogsWhole = c.logsAreWhole()
	// A tracker of a remote region can appear where there is none.
	for _, tracker := range c.Data.TeamTrackers {
		if tracker.Primary {
			db.Copies, db.DataState, db.DataHealthy = tracker.State.Replicas, tracker.State.Name, tracker.State.Healthy
		}
	}
	return db, nil
}

func (s status) problem() string {
	c := s.Cluster
	_, badConnection := wire.ParseConnection(c.ConnectionString)
	gap := slices.IndexFunc(c.Messages, func(m message) bool { return slices.Contains(gaps, m.Name) })
	switch {
	case !s.Client.DatabaseStatus.Available && c.RecoveryState != nil && c.RecoveryState.Name != "fully_recovered":
		return "its recovery is at " + cmp.Or(c.RecoveryState.Name, "an unknown stage")
	case !s.Client.DatabaseStatus.Available:
		return slices.Concat(s.Client.Messages, c.Messages, []message{{Description: "It takes no commits."}})[0].text()
	case gap >= 0:
		return c.Messages[gap].text()
	case c.Configuration == nil || c.RecoveryState == nil || len(c.Processes) == 0 || badConnection != nil:
		return "its status is incomplete"
	default:
		return ""
	}
}

func (m message) text() string {
	return cmp.Or(strings.TrimSuffix(strings.ToLower(m.Description), "."), m.Name, "it gives no reason")
}

func (c configuration) own() wire.Configuration {
	return wire.Configuration{
		Redundancy: c.Redundancy, Engine: engineName(c.Engine), Logs: c.Logs, CommitProxies: c.CommitProxies, GRVProxies: c.GRVProxies, Resolvers: c.Resolvers,
		Migrating: c.Migration == "gradual" && c.Wiggle == 1,
	}
}

// engineName settles on one of the two that the database has for an engine.
func engineName(name string) string {
	if name == "memory" {
		return "memory-2"
	}
	return name
}

func (c configuration) excluded() (members []string) {
	for _, exclusion := range c.Excluded {
		if member, ok := strings.CutPrefix(exclusion.Locality, byInstance); ok {
			members = append(members, member)
		}
	}
	return members
}

func (c clusterStatus) processes() (processes []wire.Process) {
	for _, id := range slices.Sorted(maps.Keys(c.Processes)) {
		p := c.Processes[id]
		process := wire.Process{
			Member: cmp.Or(p.Locality.Member, p.Address), Run: p.Locality.Run, Domain: p.Locality.Domain, Excluded: p.Excluded,
			ID: p.Locality.ID, Class: strings.TrimPrefix(p.Class, "unset"), FreeBytes: p.Disk.Free, TotalBytes: p.Disk.Total,
		}
		var lags []*float64
		for _, r := range p.Roles {
			if process.Roles = append(process.Roles, r.Role); r.Role == wire.Storage {
				lags, process.StoredBytes = append(lags, r.DataLag.Seconds, r.DurabilityLag.Seconds), process.StoredBytes+r.StoredBytes
			}
			if r.Metadata.Engine != "" {
				process.Engines = append(process.Engines, engineName(r.Metadata.Engine))
			}
		}
		if len(lags) > 0 && !slices.Contains(lags, nil) {
			process.LagSeconds = slices.MaxFunc(lags, func(a, b *float64) int { return cmp.Compare(*a, *b) })
		}
		processes = append(processes, process)
	}
	slices.SortStableFunc(processes, func(a, b wire.Process) int { return cmp.Compare(a.Member, b.Member) })
	return processes
}

// logsAreWhole also finds each log among the roles, so that a member with no role has none.
func (c clusterStatus) logsAreWhole() bool {
	placed := map[string]bool{}
	for _, p := range c.Processes {
		for _, r := range p.Roles {
			placed[r.ID] = placed[r.ID] || (r.Role == wire.Log && p.Locality.Member+p.Locality.ID != "")
		}
	}
	for _, generation := range c.Logs {
		if generation.FaultTolerance == nil || *generation.FaultTolerance < generation.ReplicationFactor-1 || len(generation.Interfaces) == 0 {
			return false
		}
		for _, log := range generation.Interfaces {
			if !log.Healthy || !placed[log.ID] {
				return false
			}
		}
	}
	return len(c.Logs) > 0
}

func (c clusterStatus) clients() (clients []wire.Client) {
	for _, version := range c.Clients.SupportedVersions {
		for _, client := range version.Clients {
			if client.LogGroup != ownLogGroup && version.Release != "Unknown" {
				clients = append(clients, wire.Client{Address: client.Address, Release: version.Release})
			}
		}
	}
	return clients
}

func (c clusterStatus) figures() wire.Figures {
	figures := wire.Figures{
		ToleranceForData: c.FaultTolerance.Data, ToleranceForAvailability: c.FaultTolerance.Availability, StoredBytes: c.Data.StoredBytes,
		StartSeconds: c.LatencyProbe.Start, ReadSeconds: c.LatencyProbe.Read, CommitSeconds: c.LatencyProbe.Commit,
		DataLagSeconds: c.QoS.DataLag.Seconds, DurabilityLagSeconds: c.QoS.DurabilityLag.Seconds,
		StorageQueueBytes: c.QoS.StorageQueue, LogQueueBytes: c.QoS.LogQueue, Generation: c.Generation,
	}
	if moving := c.Data.MovingData; moving != nil {
		figures.MovingBytes = new(moving.InFlight + moving.InQueue)
	}
	return figures
}
