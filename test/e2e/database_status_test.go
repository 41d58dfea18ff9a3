//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/kube"
)

// databaseStatus is `status json`. The agent's parser is not used, since it is under test.
type databaseStatus struct {
	Client struct {
		Coordinators struct{ Coordinators []struct{ Reachable bool } }
	}
	Cluster struct {
		ConnectionString string `json:"connection_string"`
		MaintenanceZone  string `json:"maintenance_zone"`
		Generation       int
		Configuration    struct {
			Redundancy string `json:"redundancy_mode"`
			Engine     string `json:"storage_engine"`
			Wiggle     int    `json:"perpetual_storage_wiggle"`
			Excluded   []any  `json:"excluded_servers"`
		}
		Recovery  struct{ Name string } `json:"recovery_state"`
		Data      struct{ State struct{ Healthy bool } }
		Processes map[string]process
	}
}

type process struct {
	Class       string `json:"class_type"`
	CommandLine string `json:"command_line"`
	Version     string
	Locality    struct {
		Member string `json:"instance_id"`
		Zone   string `json:"zoneid"`
	}
	Roles []struct {
		Role     string
		Stored   int64 `json:"stored_bytes"`
		Metadata struct {
			Engine string `json:"storage_engine"`
		} `json:"storage_metadata"`
	}
}

func (d *database) readStatus() (status databaseStatus, err error) {
	out := d.cli(d.ctx(), "status json")
	// A warning of the delay may come first.
	if err := json.NewDecoder(strings.NewReader(out[max(0, strings.Index(out, "{")):])).Decode(&status); err != nil {
		return status, fmt.Errorf("reading the status: %w: %.200s", err, out)
	}
	if len(status.Cluster.Processes) == 0 || status.Cluster.Configuration.Redundancy == "" {
		return status, errors.New("the status is incomplete")
	}
	return status, nil
}

func (d *database) status() (status databaseStatus) {
	d.t.Helper()
	d.await("a complete status", func() bool {
		var err error
		status, err = d.readStatus()
		return err == nil
	})
	return status
}

// processes are keyed by member.
func (s databaseStatus) processes() map[string]process {
	processes := map[string]process{}
	for _, p := range s.Cluster.Processes {
		processes[p.Locality.Member] = p
	}
	return processes
}

var coordinatorName = regexp.MustCompile(`[@,]` + databaseSecret + `(-\d+)\.`)

func (s databaseStatus) coordinators() (members []string) {
	for _, match := range coordinatorName.FindAllStringSubmatch(s.Cluster.ConnectionString, -1) {
		members = append(members, name+match[1])
	}
	return members
}

func (p process) stored() (bytes int64) {
	for _, role := range p.Roles {
		bytes += role.Stored
	}
	return bytes
}

// awaitWhole asks the database only once Theseus is content, since a status costs the servers much.
func (d *database) awaitWhole() {
	d.t.Helper()
	var flaw error
	defer func() {
		if flaw != nil {
			d.t.Log(flaw)
		}
	}()
	d.await("the database to be whole and Ready", func() bool {
		if !d.isSettled() {
			return false
		}
		flaw = d.findFlaw()
		return flaw == nil && d.isSettled()
	})
}

func (d *database) findFlaw() error {
	d.t.Helper()
	status, err := d.readStatus()
	if err != nil {
		return err
	}
	switch db := status.Cluster; {
	case db.Recovery.Name != "fully_recovered" || !db.Data.State.Healthy:
		return fmt.Errorf("its recovery is at %s, and its data is %+v", db.Recovery.Name, db.Data.State)
	case db.Configuration.Redundancy != string(d.spec.Redundancy):
		return fmt.Errorf("its redundancy is %s", db.Configuration.Redundancy)
	case len(db.Configuration.Excluded) > 0:
		return fmt.Errorf("it excludes %v", db.Configuration.Excluded)
	case db.MaintenanceZone != "":
		return fmt.Errorf("it has %s in maintenance", db.MaintenanceZone)
	case slices.ContainsFunc(status.Client.Coordinators.Coordinators, func(c struct{ Reachable bool }) bool { return !c.Reachable }):
		return errors.New("a coordinator cannot be reached")
	}
	return errors.Join(d.flawOfProcesses(status), d.flawOfCoordinators(status))
}

func (d *database) flawOfProcesses(status databaseStatus) error {
	d.t.Helper()
	pods, processes, counts := d.pods(), status.processes(), map[string]int32{}
	if !slices.Equal(keys(processes), keys(pods)) {
		return fmt.Errorf("its processes are %v, and the pods %v", keys(processes), keys(pods))
	}
	for member, p := range processes {
		domain := pods[member].Labels[kube.LabelZone]
		if d.spec.FaultDomain == v1alpha1.FaultDomainNode {
			domain = pods[member].Spec.NodeName
		}
		if counts[p.Class]++; p.Locality.Zone != domain || !strings.HasSuffix(d.spec.Image, ":"+p.Version) {
			return fmt.Errorf("%s runs %s in fault domain %s", member, p.Version, p.Locality.Zone)
		}
	}
	if wanted := d.spec.Processes; counts["storage"] != *wanted.Storage.Count || counts["log"] != *wanted.Log.Count || counts["stateless"] != *wanted.Stateless.Count {
		return fmt.Errorf("its classes are %v", counts)
	}
	return nil
}

func (d *database) flawOfCoordinators(status databaseStatus) error {
	domains := map[string]bool{}
	for _, member := range status.coordinators() {
		domains[status.processes()[member].Locality.Zone] = true
	}
	if wanted := map[v1alpha1.Redundancy]int{"single": 1, "double": 3}[d.spec.Redundancy]; len(domains) != wanted || len(status.coordinators()) != wanted {
		return fmt.Errorf("its coordinators are %v, in %v", status.coordinators(), keys(domains))
	}
	return nil
}

var maintenanceOf = regexp.MustCompile(`Maintenance for zone (\S+) will continue`)

// maintainedDuring returns the fault domains that were seen in maintenance, in order.
func (d *database) maintainedDuring(do func()) (domains []string) {
	ctx, cancel := context.WithCancel(d.ctx())
	var watching sync.WaitGroup
	defer watching.Wait()
	defer cancel()
	watching.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(pollEvery) {
			if match := maintenanceOf.FindStringSubmatch(d.cli(ctx, "maintenance")); match != nil {
				domains = slices.Compact(append(domains, match[1]))
			}
		}
	})
	do()
	cancel()
	watching.Wait()
	return domains
}
