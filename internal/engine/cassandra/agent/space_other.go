//go:build !unix

package cassandraagent

import "errors"

// space is never asked for here: the CLI links this package, but agents run only on Linux.
func (*volume) space() (free, size int64, err error) { return 0, 0, errors.ErrUnsupported }
