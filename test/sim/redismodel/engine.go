package redismodel

import (
	"context"
	"encoding/json"
	"errors"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/redis"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/sim"
)

// simulated is the real engine with the model's driver.
type simulated struct {
	redis.Engine
	model *Model
	line  sim.Line
}

// Engine implements sim.Model.
func (m *Model) Engine(line sim.Line) engine.Engine { return simulated{model: m, line: line} }

func (e simulated) Connect(v1alpha1.Cluster, engine.Access) engine.Driver {
	return connection{e.model.NewDriver(e.line)}
}

// connection implements engine.Driver.
type connection struct{ *Driver }

func (n connection) Observe(_ context.Context, c v1alpha1.Cluster, cluster *plan.Cluster) engine.Model {
	addresses := map[string]string{}
	for _, m := range cluster.Members {
		if m.In(plan.Starting, plan.Running, plan.Stuck) && m.Pod.IP != "" {
			addresses[m.Name] = m.Pod.IP
		}
	}
	encoded, _ := json.Marshal(n.Driver.Observe(addresses)) // plain data always encodes
	model, err := redis.Engine{}.Model(c, encoded)
	if err != nil {
		panic(err)
	}
	return model
}

// Receipt is never needed, since the simulated user changes no credentials.
func (connection) Receipt(context.Context, *plan.Member) (credentials.Receipt, error) {
	return credentials.Receipt{}, errors.New("the model has no agents")
}

func (connection) Close() {}
