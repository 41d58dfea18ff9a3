package wire

import (
	"fmt"
	"strconv"
	"strings"
)

// Fields are named values, in a server's own words.
type Fields map[string]string

// ParseInfo reads lines of name:value.
func ParseInfo(text string) Fields {
	fields := Fields{}
	for line := range strings.Lines(text) {
		if name, value, ok := strings.Cut(strings.TrimRight(line, "\r\n"), ":"); ok && !strings.HasPrefix(name, "#") {
			fields[name] = value
		}
	}
	return fields
}

// Int reads a number. A missing one is an error, never zero.
func (f Fields) Int(name string) (int64, error) {
	number, err := strconv.ParseInt(f[name], 10, 64)
	if err != nil {
		return 0, fmt.Errorf("the server gave %q for %s", f[name], name)
	}
	return number, nil
}

// Loading tells from INFO persistence whether the server is reading its data.
func (f Fields) Loading() bool { return f["loading"] == "1" || f["async_loading"] == "1" }

// Linked tells from INFO replication whether the server is a replica that has its primary's data
// and is receiving its writes.
func (f Fields) Linked() bool {
	return f["role"] == "slave" && f["master_link_status"] == "up" && f["master_sync_in_progress"] == "0"
}
