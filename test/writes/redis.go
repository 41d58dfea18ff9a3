package writes

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/valkey-io/valkey-go"

	"theseus.dev/theseus/internal/credentials"
)

// Seeds returns the current host:port of some members of a cluster.
type Seeds func(context.Context) ([]string, error)

// At returns seeds that never change.
func At(addresses ...string) Seeds {
	return func(context.Context) ([]string, error) { return addresses, nil }
}

// reseedAfter is how long the client may fail before it is replaced. It follows ordinary changes
// by itself, but is lost for good once every address that it knows has gone.
const reseedAfter = time.Second

// Redis is a [Store] for Redis and Valkey Cluster.
type Redis struct {
	seeds Seeds

	mu           sync.Mutex
	login        Login
	client       valkey.Client
	failingSince time.Time
}

// NewRedis returns a store that connects on first use, and asks seeds again whenever it is lost.
func NewRedis(seeds Seeds, password string) *Redis {
	return &Redis{seeds: seeds, login: Login{Password: password}}
}

// Put sends the entries in one pipeline for each primary.
func (r *Redis) Put(ctx context.Context, entries []Entry) error {
	return r.use(ctx, func(client valkey.Client) error {
		commands := make(valkey.Commands, len(entries))
		for i, e := range entries {
			commands[i] = client.B().Set().Key(e.Key).Value(e.Value).Build()
		}
		for i, reply := range client.DoMulti(ctx, commands...) {
			if err := reply.Error(); err != nil {
				return fmt.Errorf("SET %s: %w", entries[i].Key, err)
			}
		}
		return nil
	})
}

// Get reads from the primaries, in one pipeline for each.
func (r *Redis) Get(ctx context.Context, keys []string) (map[string]string, error) {
	values := make(map[string]string, len(keys))
	err := r.use(ctx, func(client valkey.Client) error {
		commands := make(valkey.Commands, len(keys))
		for i, key := range keys {
			commands[i] = client.B().Get().Key(key).Build()
		}
		for i, reply := range client.DoMulti(ctx, commands...) {
			switch value, err := reply.ToString(); {
			case err == nil:
				values[keys[i]] = value
			case !valkey.IsValkeyNil(err):
				return fmt.Errorf("GET %s: %w", keys[i], err)
			}
		}
		return nil
	})
	return values, err
}

// Close closes the store's connections.
func (r *Redis) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.client != nil {
		r.client.Close()
		r.client = nil
	}
}

func (r *Redis) use(ctx context.Context, do func(valkey.Client) error) error {
	client, err := r.connect(ctx)
	if err != nil {
		return err
	}
	err = do(client)
	r.note(client, err)
	return err
}

func (r *Redis) connect(ctx context.Context) (valkey.Client, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.client != nil {
		return r.client, nil
	}
	if err := ctx.Err(); err != nil { // spent waiting for another's attempt
		return nil, err
	}
	addresses, err := r.seeds(ctx)
	if err != nil {
		return nil, fmt.Errorf("finding the cluster: %w", err)
	}
	if len(addresses) == 0 {
		return nil, errors.New("the cluster has no members")
	}
	client, err := valkey.NewClient(valkey.ClientOption{
		InitAddress:      slices.Clone(addresses),
		Password:         r.login.Password,
		DialCtxFn:        r.login.Dial,
		TLSConfig:        credentials.ClientConfig(r.login.TrustedCAs, ""), // which tells the client to use the TLS ports
		Dialer:           net.Dialer{Timeout: time.Second},
		ConnWriteTimeout: attemptTimeout,
		DisableCache:     true, // a cached read would prove nothing
		DisableRetry:     true, // every failure is to be counted
	})
	if err != nil {
		return nil, fmt.Errorf("connecting: %w", err)
	}
	r.client, r.failingSince = client, time.Time{}
	return client, nil
}

// note drops a client that has done nothing but fail for a while.
func (r *Redis) note(client valkey.Client, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case client != r.client:
	case err == nil:
		r.failingSince = time.Time{}
	case r.failingSince.IsZero():
		r.failingSince = time.Now()
	case time.Since(r.failingSince) > reseedAfter:
		r.client = nil
		go client.Close() // it waits for servers that may be gone
	}
}
