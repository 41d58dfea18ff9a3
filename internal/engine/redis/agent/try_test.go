package redisagent

import (
	"fmt"
	"strings"
	"testing"
)

func TestOldServersAreRefused(t *testing.T) {
	for banner, want := range map[string]string{
		"Redis server v=7.2.0 sha=00000000:0":  "<nil>",
		"Redis server v=10.0.1 sha=00000000:0": "<nil>",
		"Valkey server v=8.0.1 sha=00000000:0": "<nil>",
		"Redis server v=7.0.15 sha=00000000:0": "Redis 7.0.15 is too old",
		"Server v=7.2.5 sha=00000000:0":        "Valkey 7.2.5 is too old",
		"KeyDB server v=6.3.4":                 "neither Redis nor Valkey",
	} {
		if got := fmt.Sprint(checkSupported(banner)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", banner, got, want)
		}
	}
}
