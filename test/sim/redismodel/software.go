package redismodel

import "theseus.dev/theseus/internal/engine/redis/planner"

const (
	// brokenImage can be pulled, but its server exits at once.
	brokenImage = "redis:broken"

	liveSetting  = "maxmemory-policy"
	fixedSetting = "io-threads"
	// refusedValue is one that no setting takes.
	refusedValue = "nonsense"
)

// releases holds what each image says of itself.
var releases = map[string]planner.Software{
	"redis:7.2.11":        {Product: planner.Redis, Version: "7.2.11", Format: 11},
	"redis:7.4.7":         {Product: planner.Redis, Version: "7.4.7", Format: 12},
	"redis:8.8.0":         {Product: planner.Redis, Version: "8.8.0", Format: 14, Migration: planner.AtomicImport},
	"valkey/valkey:8.1.4": {Product: planner.Valkey, Version: "8.1.4", Format: 11},
	"valkey/valkey:9.0.3": {Product: planner.Valkey, Version: "9.0.3", Format: 80, Migration: planner.AtomicExport},
	"valkey/valkey:9.1.0": {Product: planner.Valkey, Version: "9.1.0", Format: 80, Migration: planner.AtomicExport},
}

// lineages lists the images of each product, oldest first.
var lineages = [][]string{
	{"redis:7.2.11", "redis:7.4.7", "redis:8.8.0"},
	{"valkey/valkey:8.1.4", "valkey/valkey:9.0.3", "valkey/valkey:9.1.0"},
}

// reads goes by the format alone, so that it does not share a mistake with the planner.
func reads(reader, writer planner.Software) bool {
	const lastShared = 11
	return writer.Format <= lastShared || (reader.Product == writer.Product && writer.Format <= reader.Format)
}
