package wire

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Connection is a connection string: description:ID@coordinator,coordinator.
type Connection struct {
	// Description names the database for life. The ID changes with its coordinators.
	Description string `json:"description"`
	ID          string `json:"id"`
	// Coordinators are written as Address writes them.
	Coordinators []string `json:"coordinators"`
}

var connectionString = regexp.MustCompile(`^(\w+):([A-Za-z0-9]+)@([-\w.:\[\]]+(?:,[-\w.:\[\]]+)*)$`)

// ParseConnection reads a cluster file, which may have comments.
func ParseConnection(file string) (Connection, error) {
	var text strings.Builder
	for line := range strings.Lines(file) {
		line, _, _ = strings.Cut(line, "#")
		text.WriteString(strings.TrimSpace(line))
	}
	parts := connectionString.FindStringSubmatch(text.String())
	if parts == nil {
		return Connection{}, fmt.Errorf("%.200q is not a connection string", text.String())
	}
	return Connection{Description: parts[1], ID: parts[2], Coordinators: strings.Split(parts[3], ",")}, nil
}

func (c Connection) String() string {
	return c.Description + ":" + c.ID + "@" + strings.Join(c.Coordinators, ",")
}

// IsZero tells that there is no cluster file.
func (c Connection) IsZero() bool { return c.Description == "" }

// Equal tells that both are the same string.
func (c Connection) Equal(other Connection) bool {
	return c.Description == other.Description && c.ID == other.ID && slices.Equal(c.Coordinators, other.Coordinators)
}

// Address names a coordinator by its pod's DNS name.
func Address(hostname string, tls bool) string {
	if tls {
		return fmt.Sprintf("%s:%d:tls", hostname, Port)
	}
	return fmt.Sprintf("%s:%d", hostname, Port)
}

// Hostname is the inverse of Address.
func Hostname(address string) string {
	hostname, _, _ := strings.Cut(address, ":")
	return hostname
}
