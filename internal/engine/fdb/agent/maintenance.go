package fdbagent

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"theseus.dev/theseus/internal/engine/fdb/wire"
)

const (
	maintenanceKeys = management + "maintenance/"
	// markKey is a stored format. It holds DOMAIN@END, in Unix seconds, of the last maintenance that
	// an agent began, and is written in the same transaction.
	markKey = `\xff\x02/theseus/maintenance`
	// clockSlack allows for two nodes' clocks.
	clockSlack = 60
	// ignoreAll is what `datadistribution disable ssfailure` puts in place of a domain.
	ignoreAll = "IgnoreSSFailures"
)

func maintenanceCommands(order wire.Order, now time.Time) []string {
	changes := []string{"clear " + maintenanceKeys + order.Domain, "clear " + markKey}
	if order.Kind == wire.BeginMaintenance {
		changes = []string{
			fmt.Sprintf("set %s%s %d", maintenanceKeys, order.Domain, wire.MaintenanceSeconds),
			fmt.Sprintf("set %s %s@%d", markKey, order.Domain, now.Unix()+wire.MaintenanceSeconds),
		}
	}
	begin := []string{"writemode on", "option on ACCESS_SYSTEM_KEYS", "option on SPECIAL_KEY_SPACE_ENABLE_WRITES", "option on LOCK_AWARE", "begin"}
	return append(append(begin, changes...), "commit")
}

func (c cli) maintenance(ctx context.Context) (wire.Maintenance, error) {
	printed, err := c.run(ctx, readTime, "option on READ_SYSTEM_KEYS", "option on LOCK_AWARE", "begin", getRange("maintenance"), "get "+markKey)
	return parseMaintenance(printed, time.Now()), err
}

// parseMaintenance takes one for somebody else's if it outlasts the mark, which stays when ours runs out.
func parseMaintenance(printed string, now time.Time) wire.Maintenance {
	keys := parseKeys(printed)
	marked, until, _ := strings.Cut(keys[markKey], "@")
	end, _ := strconv.ParseInt(until, 10, 64) // with no mark, it ended long ago
	for key, value := range keys {
		domain, found := strings.CutPrefix(key, maintenanceKeys)
		if domain == ignoreAll {
			return wire.Maintenance{Domain: wire.AllDomains}
		}
		if seconds, err := strconv.ParseFloat(value, 64); found {
			left := int64(seconds)
			return wire.Maintenance{Domain: domain, SecondsLeft: left, Ours: err == nil && domain == marked && now.Unix()+left <= end+clockSlack}
		}
	}
	return wire.Maintenance{}
}
