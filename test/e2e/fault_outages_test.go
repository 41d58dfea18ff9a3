//go:build e2e

package e2e

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/test/lab"
	"theseus.dev/theseus/test/writes"
)

// These tests run alone, since they take machines from every test. Each zone has one worker.

func TestFaultPowerCut(t *testing.T) {
	runTrials(t, outageSpec(),
		trial{"a node", func(c *cluster) {
			_, others := c.workersByLeader()
			c.outage(c.powerOff(others[0]), c.awaitService)
		}},
		trial{"the zone of the leader", func(c *cluster) {
			leaders, _ := c.workersByLeader()
			c.outage(c.powerOff(leaders), func() {
				c.awaitService()
				c.awaitCondition(v1alpha1.ConditionReady, "MemberDown", "its whole zone is down")
			})
		}},
	)
}

func TestFaultBlackout(t *testing.T) {
	runTrials(t, outageSpec(), trial{"every machine", func(c *cluster) {
		machines, err := c.Lab.Machines()
		c.must(err)
		c.outage(c.powerOff(machines...), func() {})
	}})
}

func TestFaultPartition(t *testing.T) {
	runTrials(t, outageSpec(),
		trial{"the leader is with the majority", func(c *cluster) {
			leaders, others := c.workersByLeader()
			c.outage(c.cutOff(others[0], others[1], leaders), func() { c.awaitTakeover(others[0]) })
		}},
		trial{"the leader is cut off", func(c *cluster) {
			leaders, others := c.workersByLeader()
			c.outage(c.cutOff(leaders, others...), func() { c.awaitTakeover(leaders) })
		}},
	)
}

// outageSpec is eager to replace members, which must not happen while a whole zone is away.
func outageSpec() v1alpha1.RedisClusterSpec {
	spec := onVolumes(valkey91, 3, 1)
	spec.Disruptions.ReplaceAfterSeconds = 10
	return spec
}

// A disaster has a beginning and an end. Its end is safe to repeat.
type disaster struct{ begin, end func(context.Context) error }

func (c *cluster) outage(d disaster, meanwhile func()) {
	c.t.Helper()
	c.expectCrashes()
	c.await("confirmed writes", func() bool { return c.load.current().Progress().Acknowledged > 10 })
	claims, t := c.claimUIDs(), c.t
	t.Cleanup(func() {
		if err := d.end(c.ctx()); err != nil {
			t.Errorf("restoring the lab: %v", err)
		}
	})
	c.must(d.begin(c.ctx()))
	meanwhile()
	c.must(d.end(c.ctx()))
	c.kubectl("rollout", "status", "deployment/theseus", "-n", lab.Namespace, "--timeout", c.patience().String())
	c.awaitWhole()
	c.wantEqual("claims", c.claimUIDs(), claims)
}

func (c *cluster) powerOff(machines ...*lab.Machine) disaster {
	return disaster{
		begin: func(ctx context.Context) error { return onEach(ctx, machines, (*lab.Machine).PowerOff) },
		end: func(ctx context.Context) error {
			off := slices.DeleteFunc(slices.Clone(machines), (*lab.Machine).IsOn)
			return errors.Join(onEach(ctx, off, (*lab.Machine).PowerOn), onEach(ctx, off, (*lab.Machine).AwaitReady))
		},
	}
}

// cutOff leaves both sides their link to the control plane, so no node looks lost.
func (c *cluster) cutOff(worker *lab.Machine, from ...*lab.Machine) disaster {
	return disaster{
		begin: func(ctx context.Context) error { return c.Lab.Partition(ctx, []*lab.Machine{worker}, from) },
		end:   c.Lab.Heal,
	}
}

func onEach(ctx context.Context, machines []*lab.Machine, do func(*lab.Machine, context.Context) error) error {
	errs := make([]error, len(machines))
	var all sync.WaitGroup
	for i, machine := range machines {
		all.Go(func() { errs[i] = do(machine, ctx) })
	}
	all.Wait()
	return errors.Join(errs...)
}

func (c *cluster) workersByLeader() (leaders *lab.Machine, others []*lab.Machine) {
	c.t.Helper()
	node := c.leader().Spec.NodeName
	for _, zone := range lab.Zones {
		machine, err := c.Lab.Machine("worker-" + zone)
		c.must(err)
		if machine.Name == node {
			leaders = machine
		} else {
			others = append(others, machine)
		}
	}
	return leaders, others
}

// awaitTakeover waits until the primary on a worker has given up, and its successor serves.
func (c *cluster) awaitTakeover(worker *lab.Machine) {
	c.t.Helper()
	for _, member := range c.membersOn(worker.Name) {
		c.await(member+" to refuse clients", func() bool { return !c.serves(member) })
	}
	c.awaitService()
	c.awaitCondition(v1alpha1.ConditionReady, "MemberDown", "")
}

// awaitService writes to every shard. No replica may be there to confirm, but the primaries that
// serve now must keep those writes when the others return.
func (c *cluster) awaitService() {
	c.t.Helper()
	checker := writes.New(c.load.store)
	c.load.checkers = slices.Insert(c.load.checkers, 0, checker)
	c.must(checker.Fill(c.ctx(), 100, valueSize))
}
