package driver

import (
	"context"
	"slices"
	"strings"

	"theseus.dev/theseus/internal/engine/redis/wire"
	"theseus.dev/theseus/internal/plan"
)

// bufferLimits is set class by class, so a value leaves the classes that it does not name alone.
const bufferLimits = "client-output-buffer-limit"

// configure changes all the keys or none.
func (d *Driver) configure(ctx context.Context, step plan.Configure) error {
	s, err := d.seen.server(step.Member)
	if err != nil {
		return err
	}
	changes, err := d.changes(ctx, s, step)
	if err != nil || len(changes) == 0 {
		return err
	}
	err = s.Do(ctx, append(wire.Command{"CONFIG", "SET"}, changes...)...).Err()
	if wire.Said(err, "CONFIG SET") { // A server that is only busy does not name the command.
		return refuseConfig(s.Member + " refused a setting: " + err.Error())
	}
	return err
}

// changes lists keys and values. Resets come first, in case a key is another name of one being set.
func (d *Driver) changes(ctx context.Context, s *server, step plan.Configure) ([]string, error) {
	var resets, sets []string
	for _, key := range step.Keys {
		value, wanted := step.Settings[key]
		if wanted && !strings.EqualFold(key, bufferLimits) {
			sets = append(sets, key, value)
			continue
		}
		initial, exists, err := d.defaultOf(ctx, s, key)
		switch {
		case err != nil:
			return nil, err
		case wanted:
			sets = append(sets, key, initial+" "+value)
		case exists:
			resets = append(resets, key, initial)
		}
	}
	return slices.Concat(resets, sets), nil
}

// defaultOf finds that a key does not exist when a mistyped one, which was refused, is taken out again.
func (d *Driver) defaultOf(ctx context.Context, s *server, key string) (value string, exists bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, wire.Patience)
	defer cancel()
	catalog, err := d.catalogs.of(ctx, s)
	if err != nil {
		return "", false, err
	}
	if value, exists = catalog.Defaults[strings.ToLower(key)]; exists {
		return value, true, nil
	}
	hidden, err := s.Do(ctx, "CONFIG", "GET", key).Fields()
	if len(hidden) > 0 {
		err = refuseConfig(s.Member + " does not tell the default of " + key + ": set it to the value that you want")
	}
	return "", false, err
}

func refuseConfig(message string) error {
	return &plan.RefusedError{Reason: plan.ReasonBadConfig, Message: message}
}
