package fdbagent

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"theseus.dev/theseus/internal/engine/fdb/wire"
)

const (
	orderTime = time.Minute
	// failureShownFor is also how soon the operator gives an order again.
	failureShownFor = 10 * time.Second
)

// orders remembers the one that is running, and how the last ended.
type orders struct {
	mu      sync.Mutex
	busy    wire.OrderKind
	failure string
	ended   time.Time
}

func (o *orders) progress() (busy wire.OrderKind, failure string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if time.Since(o.ended) > failureShownFor {
		return o.busy, ""
	}
	return o.busy, o.failure
}

func (o *orders) begin(kind wire.OrderKind) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.busy != "" {
		return fmt.Errorf("%s is still running", o.busy)
	}
	o.busy, o.failure = kind, ""
	return nil
}

func (o *orders) end(err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if err != nil {
		o.failure = fmt.Sprintf("%s failed: %v", o.busy, err)
	}
	o.busy, o.ended = "", time.Now()
}

func (m *member) take(_ context.Context, order wire.Order) error {
	if order.For != m.Hostname {
		return m.notForMe(order.For)
	}
	commands, err := commandsFor(order, time.Now())
	if err != nil {
		return err
	}
	if err := m.orders.begin(order.Kind); err != nil {
		return err
	}
	m.say("fdbcli: %s", strings.Join(commands, "; "))
	go func() {
		err := m.carryOut(m.life, order.Kind, commands)
		m.readings.void()
		m.orders.end(err)
	}()
	return nil
}

func (m *member) carryOut(ctx context.Context, kind wire.OrderKind, commands []string) error {
	switch kind {
	case wire.Create:
		if used, err := m.volume.isUsed(); used || err != nil {
			return errors.Join(err, errors.New("this member's volume has data"))
		}
	case wire.BeginMaintenance, wire.EndMaintenance:
		// The server lets a second maintenance silently replace the first.
		if present, err := m.cli.maintenance(ctx); err != nil {
			return err
		} else if present.Domain != "" && !present.Ours {
			return fmt.Errorf("somebody else has %s in maintenance", present.Domain)
		}
	}
	_, err := m.cli.run(ctx, orderTime, commands...)
	if err != nil && kind == wire.Create && strings.HasPrefix(err.Error(), "Database already exists") {
		return nil
	}
	return err
}

// word is text that fdbcli can take only as one argument.
var word = regexp.MustCompile(`^[A-Za-z0-9][-\w.:]*$`)

func commandsFor(order wire.Order, now time.Time) ([]string, error) {
	c := order.Configuration
	var words, commands []string
	switch order.Kind {
	case wire.Create, wire.Reconfigure:
		if c.Copies() == 0 || !strings.Contains(c.Engine, "-") {
			return nil, fmt.Errorf("%q on %q is no configuration", c.Redundancy, c.Engine)
		}
		words, commands = []string{c.Engine}, []string{configure(order)}
	case wire.ChangeCoordinators:
		words, commands = order.Coordinators, []string{"coordinators " + strings.Join(order.Coordinators, " ")}
	case wire.Exclude:
		words, commands = slices.Concat(order.Members, order.Processes), []string{"exclude no_wait " + localities(order)}
	case wire.Include:
		words, commands = order.Members, []string{"include " + localities(order)}
	case wire.BeginMaintenance, wire.EndMaintenance:
		words, commands = []string{order.Domain}, maintenanceCommands(order, now)
	}
	if len(words) == 0 || slices.ContainsFunc(words, func(w string) bool { return !word.MatchString(w) }) {
		return nil, fmt.Errorf("%q with %.200q is no order", order.Kind, words)
	}
	return commands, nil
}

func configure(order wire.Order) string {
	c := order.Configuration
	settings := fmt.Sprintf("%s %s logs=%d commit_proxies=%d grv_proxies=%d resolvers=%d", c.Redundancy, c.Engine, c.Logs, c.CommitProxies, c.GRVProxies, c.Resolvers)
	switch {
	case order.Kind == wire.Create:
		return "configure new " + settings
	case c.Migrating:
		return "configure " + settings + " storage_migration_type=gradual perpetual_storage_wiggle=1"
	default:
		return "configure " + settings + " storage_migration_type=disabled perpetual_storage_wiggle=0"
	}
}

func localities(order wire.Order) string {
	var words []string
	for _, member := range order.Members {
		words = append(words, byInstance+member)
	}
	for _, id := range order.Processes {
		words = append(words, "locality_processid:"+id)
	}
	return strings.Join(words, " ")
}
