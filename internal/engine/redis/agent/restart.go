package redisagent

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"theseus.dev/theseus/internal/agent"
)

// checkSafeToStart stops a primary that lost its data with its container from coming back under
// its old identity: its replicas would copy the emptiness.
func (a *Agent) checkSafeToStart() error {
	if !a.Ephemeral {
		return nil
	}
	nodes, err := os.ReadFile(filepath.Join(a.DataDir, nodesFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !ownsSlots(string(nodes)) {
		return nil
	}
	return &agent.ExitError{
		Status:  agent.ExitNeedsNewPod,
		Message: "this primary has no volume and lost its data when it stopped; starting it again would empty its replicas",
	}
}

func ownsSlots(nodes string) bool {
	const flagsField, firstSlotField = 2, 8
	for line := range strings.Lines(nodes) {
		if fields := strings.Fields(line); len(fields) > firstSlotField {
			flags := strings.Split(fields[flagsField], ",")
			if slices.Contains(flags, "myself") && slices.Contains(flags, "master") {
				return true
			}
		}
	}
	return false
}

func (a *Agent) hasRunBefore() bool {
	_, err := os.Stat(filepath.Join(a.DataDir, nodesFile))
	return err == nil
}
