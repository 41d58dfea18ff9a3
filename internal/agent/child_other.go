//go:build !linux

package agent

import "syscall"

// diesWithParent can be had only on Linux, where agents run.
func diesWithParent() *syscall.SysProcAttr { return nil }
