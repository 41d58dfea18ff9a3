package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// terminate sends SIGTERM to a process and its descendants: `go test` and `go run` do not pass
// it on. A process group would be simpler, but would take the command off the terminal.
func terminate(pid int) error {
	children := childrenOf(pid)
	err := syscall.Kill(pid, syscall.SIGTERM)
	for _, child := range children {
		_ = terminate(child) // it may have just ended
	}
	return err
}

// childrenOf leaves out those that lead a session, such as a machine that a test has powered on.
func childrenOf(pid int) []int {
	const parent, session = 1, 3 // counted from after the name, which may hold anything
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	var children []int
	for _, path := range paths {
		stat, err := os.ReadFile(path)
		if err != nil {
			continue
		}
		var child int
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		if _, err := fmt.Sscan(string(stat), &child); err == nil && fields[parent] == strconv.Itoa(pid) && fields[session] != strconv.Itoa(child) {
			children = append(children, child)
		}
	}
	return children
}
