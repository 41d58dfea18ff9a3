//go:build unix

package cassandraagent

import "syscall"

// space is in bytes.
func (v *volume) space() (free, size int64, err error) {
	var stat syscall.Statfs_t
	err = syscall.Statfs(v.dir, &stat)
	return int64(stat.Bavail) * int64(stat.Bsize), int64(stat.Blocks) * int64(stat.Bsize), err //nolint:gosec,unconvert // no volume is that large, and the types vary by system
}
