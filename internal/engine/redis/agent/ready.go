package redisagent

import (
	"context"
	"errors"

	"theseus.dev/theseus/internal/engine/redis/wire"
)

func (a *Agent) ready(ctx context.Context) error {
	conn, err := wire.Dial(ctx, a.login())
	if err != nil {
		return err
	}
	defer conn.Close()
	info, err := conn.Do(ctx, "INFO", "persistence", "replication").Info()
	if err != nil {
		return err
	}
	if err := checkData(info); err != nil {
		return err
	}
	cluster, err := conn.Do(ctx, "CLUSTER", "INFO").Info()
	if err != nil {
		return err
	}
	return checkJoined(cluster)
}

// checkData passes a replica that has lost its primary: it has the data, and may soon take over.
func checkData(info wire.Fields) error {
	if info.Loading() {
		return errors.New("loading its data")
	}
	neverLinked := info["master_link_down_since_seconds"] == "-1"
	if neverLinked || info["master_sync_in_progress"] == "1" {
		return errors.New("copying its primary's data")
	}
	return nil
}

// checkJoined does not ask for a healthy cluster, or one lost shard would hide all the others.
func checkJoined(cluster wire.Fields) error {
	slots, err := cluster.Int("cluster_slots_assigned")
	if err == nil && slots == 0 {
		return errors.New("not yet in a cluster that has slots")
	}
	return err
}
