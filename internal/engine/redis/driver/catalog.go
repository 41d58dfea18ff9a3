package driver

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/engine/redis/wire"
)

// catalogRetry keeps agents that cannot be reached from slowing every observation.
const catalogRetry = 2 * time.Second

// catalogs holds what the agents have said of each build's settings.
type catalogs struct {
	password string
	// After a failure, no observation asks before retryAt, and then it asks another agent.
	retryAt  time.Time
	failures int

	mu    sync.Mutex
	known map[planner.Software]*wire.Catalog
}

func newCatalogs(password string) *catalogs {
	return &catalogs{password: password, known: map[planner.Software]*wire.Catalog{}}
}

func (c *catalogs) fetch(ctx context.Context, target Target) (*wire.Catalog, error) {
	catalog, err := agent.Get[wire.Catalog](ctx, target.agentAddress(), wire.CatalogPath, c.password)
	if err != nil {
		return nil, fmt.Errorf("asking the agent of %s about settings: %w", target.Member, err)
	}
	return &catalog, nil
}

func (c *catalogs) of(ctx context.Context, s *server) (*wire.Catalog, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if catalog := c.known[s.software]; catalog != nil {
		return catalog, nil
	}
	catalog, err := c.fetch(ctx, s.Target)
	if err == nil {
		c.known[s.software] = catalog
	}
	return catalog, err
}

// fixedSettings returns nil unless the catalog of every server is known.
func (c *catalogs) fixedSettings(ctx context.Context, servers []*server) []string {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	var fixed []string
	counted := map[planner.Software]bool{}
	for i := range servers {
		s := servers[(i+c.failures)%len(servers)]
		if counted[s.software] {
			continue
		}
		catalog := c.sparingly(ctx, s)
		if catalog == nil {
			return nil
		}
		counted[s.software], fixed = true, append(fixed, catalog.Fixed...)
	}
	slices.Sort(fixed)
	return slices.Compact(fixed)
}

func (c *catalogs) sparingly(ctx context.Context, s *server) *wire.Catalog {
	if c.known[s.software] == nil && time.Now().Before(c.retryAt) {
		return nil
	}
	catalog, err := c.of(ctx, s)
	if err != nil {
		c.retryAt, c.failures = time.Now().Add(catalogRetry), c.failures+1
	}
	return catalog
}
