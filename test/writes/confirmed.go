package writes

import (
	"context"
	"fmt"
	"time"

	"github.com/valkey-io/valkey-go"
)

// ConfirmTimeout is how long a server may take to confirm a write. It covers an fsync that comes
// every second, and a [Load] on a [Confirmed] store needs a longer Timeout.
const ConfirmTimeout = 2500 * time.Millisecond

// Confirmed is a [Store] for crashes. Redis replicates asynchronously, so its OK alone promises
// nothing there: a write counts only once WAIT or WAITAOF has confirmed it.
type Confirmed struct {
	*Redis
	// Replicas is how many of the shard's replicas must have the write.
	Replicas int
	// OnDisk asks that the primary and those replicas have synced it to their append-only files.
	OnDisk bool
}

// Put confirms the entries one by one.
func (c Confirmed) Put(ctx context.Context, entries []Entry) error {
	// A dedicated connection follows no redirection. This write does, and so mends the slot map.
	if err := c.Redis.Put(ctx, entries); err != nil {
		return err
	}
	return c.use(ctx, func(client valkey.Client) error {
		for _, e := range entries {
			if err := client.Dedicated(func(conn valkey.DedicatedClient) error { return c.confirm(ctx, conn, e) }); err != nil {
				return fmt.Errorf("confirming %s: %w", e.Key, err)
			}
		}
		return nil
	})
}

// confirm writes again, since WAIT speaks only of the writes of its own connection.
func (c Confirmed) confirm(ctx context.Context, conn valkey.DedicatedClient, e Entry) error {
	replicas, timeout := int64(c.Replicas), ConfirmTimeout.Milliseconds()
	wait := conn.B().Wait().Numreplicas(replicas).Timeout(timeout).Build()
	if c.OnDisk {
		wait = conn.B().Waitaof().Numlocal(1).Numreplicas(replicas).Timeout(timeout).Build()
	}
	replies := conn.DoMulti(ctx, conn.B().Set().Key(e.Key).Value(e.Value).Build(), wait)
	if err := replies[0].Error(); err != nil {
		return err
	}
	copies, err := c.copies(replies[1])
	if err == nil && copies < replicas {
		return fmt.Errorf("%d of %d replicas have it", copies, replicas)
	}
	return err
}

// copies reads how many replicas have confirmed.
func (c Confirmed) copies(reply valkey.ValkeyResult) (int64, error) {
	if !c.OnDisk {
		return reply.AsInt64()
	}
	counts, err := reply.AsIntSlice()
	if err != nil {
		return 0, err
	}
	if len(counts) != 2 || counts[0] == 0 {
		return 0, fmt.Errorf("the primary has not synced it: WAITAOF answered %v", counts)
	}
	return counts[1], nil
}
