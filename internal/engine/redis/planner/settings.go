package planner

import "slices"

// usuallyFixed lists the settings that stock servers cannot change while they run. It stands in
// for the servers' own lists where there are no servers to ask.
var usuallyFixed = []string{
	"always-show-logo", "aof-rewrite-cpulist", "aof_rewrite_cpulist", "bgsave-cpulist", "bgsave_cpulist",
	"bio-cpulist", "bio_cpulist", "cluster-databases", "databases", "disable-thp", "enable-debug-command",
	"enable-module-command", "enable-protected-configs", "io-threads", "io-threads-do-reads",
	"rdbchecksum", "server-cpulist", "server_cpulist", "set-proc-title", "socket-mark-id",
	"syslog-enabled", "syslog-facility", "syslog-ident", "tcp-backlog", "unixsocketperm",
}

// startOnly lists the directives that CONFIG does not know at all.
var startOnly = []string{"loadmodule"}

// CanConfigure implements plan.Planner.
func (p *planner) CanConfigure(keys []string) bool {
	fixed := p.servers.FixedSettings
	if fixed == nil {
		fixed = usuallyFixed
	}
	return !slices.ContainsFunc(keys, func(key string) bool {
		return slices.Contains(fixed, key) || slices.Contains(startOnly, key)
	})
}
