package fdbagent

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"theseus.dev/theseus/internal/engine/fdb/wire"
)

func (c cli) proof(ctx context.Context) (wire.Proof, error) {
	printed, err := c.run(ctx, readTime, "option on LOCK_AWARE", "begin", getRange("excluded_locality"), getRange("in_progress_exclusion"))
	if err != nil {
		return wire.Proof{}, err
	}
	return parseProof(printed)
}

// byInstance is how a member is named in an exclusion.
const byInstance = "locality_instance_id:"

func parseProof(printed string) (proof wire.Proof, err error) {
	// No key is the very answer that lets a volume go, so it must be seen that both ranges were read.
	if strings.Count(printed, "\nRange limited to ") != 2 {
		return proof, fmt.Errorf("fdbcli printed %.200q", printed)
	}
	for _, key := range slices.Sorted(maps.Keys(parseKeys(printed))) {
		if member, ok := strings.CutPrefix(key, management+"excluded_locality/"+byInstance); ok {
			proof.Excluded = append(proof.Excluded, member)
		}
	}
	proof.Draining = strings.Contains(printed, "\n`"+management+"in_progress_exclusion/")
	return proof, nil
}
