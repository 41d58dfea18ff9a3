package driver

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"theseus.dev/theseus/internal/engine/redis/wire"
)

// keysPerMigrate bounds how long one command blocks both servers.
const keysPerMigrate = 256

// pace is how MIGRATEs are sent. Each blocks the source, so a target that hangs can block it for
// depth times timeout.
type pace struct {
	depth   int
	timeout time.Duration
	// replace is right while the source owns the slot: clients are served its copy of a key.
	replace bool
}

var briskly = pace{depth: 4, timeout: time.Second, replace: true}

// patiently is for slots that were left open, perhaps by a key too large to move briskly.
// It stops short of blocking the source for so long that its peers would replace it.
func patiently(nodeTimeout time.Duration) pace {
	return pace{depth: 1, timeout: max(briskly.timeout, nodeTimeout*4/5), replace: true}
}

// drain moves keys until the slots are empty, the time is up or a MIGRATE fails. It returns the
// slots in which the source has been seen to hold no key.
func (m classicMove) drain(ctx context.Context, slots []int, p pace) (emptied []int, err error) {
	for round := 0; len(slots) > 0; round++ {
		keys, listErr := m.from.keysIn(ctx, slots, min(keysPerMigrate, max(1, 2*batchKeys/len(slots))))
		if listErr != nil {
			return emptied, fmt.Errorf("listing keys on %s: %w", m.from.Member, listErr)
		}
		var left []int
		var migrations []wire.Command
		for i, slot := range slots {
			if len(keys[i]) == 0 {
				emptied = append(emptied, slot)
			} else {
				left, migrations = append(left, slot), append(migrations, m.migrate(keys[i], p))
			}
		}
		if err != nil || round > 0 && time.Now().After(m.deadline) {
			break
		}
		slots, err = left, m.send(ctx, migrations, p)
	}
	return emptied, err
}

func (m classicMove) migrate(keys []string, p pace) wire.Command {
	command := wire.Command{"MIGRATE", m.to.IP, strconv.Itoa(m.to.at().port), "", "0", strconv.FormatInt(p.timeout.Milliseconds(), 10)}
	if p.replace {
		command = append(command, "REPLACE")
	}
	return slices.Concat(command, []string{"AUTH2", wire.ControlUser, m.password, "KEYS"}, keys)
}

func (m classicMove) send(ctx context.Context, migrations []wire.Command, p pace) error {
	for chunk := range slices.Chunk(migrations, p.depth) {
		replies := m.from.Pipeline(ctx, wire.Patience+time.Duration(p.depth)*p.timeout, chunk...)
		if err := wire.FirstError(replies); err != nil {
			return fmt.Errorf("moving keys from %s: %w", m.from.Member, err)
		}
	}
	return nil
}
