package wire

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
)

// Software is a build of the server. Its JSON and its values are those of the planner's Software,
// which the agent cannot import.
type Software struct {
	Product   string `json:"product,omitempty"`
	Version   string `json:"version,omitempty"`
	Format    int    `json:"format,omitempty"`
	Migration string `json:"migration,omitempty"`
}

// The products.
const (
	Redis  = "Redis"
	Valkey = "Valkey"
)

// Release reads the product and its version from INFO server.
// Valkey also gives a redis_version, which never changes.
func Release(info Fields) (product, version string) {
	if version, ok := info["valkey_version"]; ok {
		return Valkey, version
	}
	return Redis, info["redis_version"]
}

// formatOfRedis6 cannot be asked for. Such a server is only ever adopted.
const formatOfRedis6 = 9

// ReadSoftware asks a server what it is and what it can do.
func ReadSoftware(ctx context.Context, c *Conn) (Software, error) {
	replies := c.Pipeline(ctx, Patience,
		Command{"INFO", "server"},
		Command{"FUNCTION", "DUMP"},
		Command{"COMMAND", "INFO", "cluster|migration", "cluster|migrateslots"})
	info, infoErr := replies[0].Info()
	if strings.HasPrefix(info["redis_version"], "6.") {
		return Software{Product: Redis, Version: info["redis_version"], Format: formatOfRedis6}, nil
	}
	if err := FirstError(replies); err != nil {
		return Software{}, err
	}
	format, formatErr := dumpFormat(replies[1])
	migration, migrationErr := migrationProtocol(replies[2])
	product, version := Release(info)
	return Software{product, strings.Clone(version), format, migration}, errors.Join(infoErr, formatErr, migrationErr)
}

// dumpFormat reads the tail of a dump: two bytes of RDB version, then eight of checksum.
func dumpFormat(reply Reply) (int, error) {
	const tail = 10
	dump, err := reply.Text()
	if err != nil {
		return 0, err
	}
	if len(dump) < tail {
		return 0, fmt.Errorf("a dump of %d bytes names no format", len(dump))
	}
	return int(binary.LittleEndian.Uint16([]byte(dump[len(dump)-tail:]))), nil
}

func migrationProtocol(reply Reply) (string, error) {
	commands, err := reply.items()
	switch {
	case err != nil:
		return "", err
	case len(commands) != 2:
		return "", fmt.Errorf("asked about 2 commands and heard of %d", len(commands))
	case !commands[0].IsNil():
		return "import", nil
	case !commands[1].IsNil():
		return "export", nil
	}
	return "", nil
}
