package manifest_test

const oneRack = "storage: {size: 1Gi}, datacenters: [{name: dc1, racks: [{name: r1}]}]"

func withDatacenters(list string) string { return "storage: {size: 1Gi}, datacenters: [" + list + "]" }

var cassandraVerdicts = []verdict{
	{spec: oneRack},
	{spec: oneRack + ", config: {a: 1, b: {c: [d]}}, jvmOptions: ['-Da=b c'], tls: {}"},
	{spec: withDatacenters("{name: DC_1, config: {a: 1}, racks: [{name: r-1, zone: a, nodes: 500, storage: {size: 2Gi}}]}")},

	{spec: "datacenters: [{name: dc1, racks: [{name: r1}]}]", path: "spec.storage", hint: "give a size"},
	{spec: "storage: {size: 1Gi}", path: "spec.datacenters", hint: "Required"},
	{spec: oneRack + ", updates: {strategy: ReplaceTransactionSystem}", path: "spec.updates.strategy", hint: `"Restart", "Replace"`},
	{spec: oneRack + ", zones: [a]", path: "spec.zones", hint: "each rack"},
	{spec: oneRack + ", config: {cluster_name: x}", path: "spec.config.cluster_name", hint: "remove it"},
	{spec: oneRack + ", jvmOptions: [Xmx1G]", path: "spec.jvmOptions[0]"},
	{spec: oneRack + `, jvmOptions: ["-Da\nb"]`, path: "spec.jvmOptions[0]"},
	{spec: withDatacenters("{name: dc.1, racks: [{name: r1}]}"), path: "spec.datacenters[0].name"},
	{spec: withDatacenters("{name: dc1, racks: []}"), path: "spec.datacenters[0].racks"},
	{spec: withDatacenters("{name: dc1, racks: [{name: r1}, {name: r1}]}"), path: "spec.datacenters[0].racks[1]", hint: "Duplicate"},
	{spec: withDatacenters("{name: dc1, racks: [{name: r1, nodes: 0}]}"), path: "spec.datacenters[0].racks[0].nodes"},

	{old: oneRack, spec: withDatacenters("{name: dc2, racks: [{name: r1}]}, {name: dc1, racks: [{name: r2}, {name: r1}]}")},
	{old: withDatacenters("{name: dc1, racks: [{name: r1}, {name: r2}]}, {name: dc2, racks: [{name: r1}]}"), spec: oneRack},
	{old: oneRack, spec: withDatacenters("{name: east, racks: [{name: r1}]}"), path: "spec.datacenters", hint: "cannot be renamed"},
	{old: oneRack, spec: withDatacenters("{name: dc1, racks: [{name: left}]}"), path: "spec.datacenters[0].racks", hint: "cannot be renamed"},
	{old: oneRack, spec: oneRack + ", tls: {}", path: "spec.tls", hint: "cannot be added"},
}
