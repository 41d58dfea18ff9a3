package redisagent

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"

	"theseus.dev/theseus/internal/engine/redis/wire"
)

// Try starts the server with the settings, reads what it is and stops it.
func (a *Agent) Try(ctx context.Context) (wire.Software, error) {
	// Asked first, since an old server would fail on our configuration with a less helpful error.
	// The entry point is left out: it would add arguments, and --version must come alone.
	banner, err := exec.CommandContext(ctx, a.Command[len(a.Command)-1], "--version").Output()
	if err != nil {
		return wire.Software{}, fmt.Errorf("asking the server for its version: %w", err)
	}
	if err := checkSupported(string(banner)); err != nil {
		return wire.Software{}, err
	}
	server, err := a.prepare()
	if err != nil {
		return wire.Software{}, err
	}
	return visit(ctx, server, a.login(), wire.ReadSoftware)
}

// Valkey 7 is the only server whose banner does not begin with its name.
var bannerPattern = regexp.MustCompile(`^(Redis s|Valkey s|S)erver v=((\d+)\.(\d+)\S*)`)

// checkSupported reads the output of --version.
func checkSupported(banner string) error {
	match := bannerPattern.FindStringSubmatch(banner)
	if match == nil {
		return fmt.Errorf("the server is neither Redis nor Valkey: it calls itself %.80q", banner)
	}
	product, oldest := wire.Valkey, []int{8, 0}
	if match[1] == "Redis s" {
		product, oldest = wire.Redis, []int{7, 2}
	}
	major, _ := strconv.Atoi(match[3])
	minor, _ := strconv.Atoi(match[4])
	if slices.Compare([]int{major, minor}, oldest) < 0 {
		return fmt.Errorf("%s %s is too old: Theseus needs Redis 7.2, Valkey 8 or later", product, match[2])
	}
	return nil
}
