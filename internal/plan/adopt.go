package plan

// EndAdoption is upkeep: it records that the cluster has been taken over, after which spec.adopt is ignored.
type EndAdoption struct{}

// Summary implements Step.
func (EndAdoption) Summary() Summary { return Summary{Action: "end-adoption"} }

// TakenOver decides that nothing of the old cluster is needed any more.
func TakenOver() Decision {
	d := Await("the old servers have been let go")
	d.Upkeep = []Step{EndAdoption{}}
	return d
}

// AwaitConsent holds an adoption whose members follow the old cluster.
func AwaitConsent() Decision {
	return WaitFor(Held, ReasonFollowing, "the members have joined the old cluster: set spec.adopt.intent to TakeOver, or to Abandon")
}

// Abandoned holds an adoption of which nothing is left.
func Abandoned() Decision {
	return WaitFor(Held, ReasonAbandoned, "the members have left the old cluster: delete this resource")
}

// AwaitOldCluster waits for what only its owner can mend.
func AwaitOldCluster(message string) Decision {
	return WaitFor(Trouble, ReasonCannotAdopt, "spec.adopt: "+message)
}

// RefuseAdoption decides that the spec or the old cluster must change first.
func RefuseAdoption(message string) Decision { return Block(ReasonCannotAdopt, "spec.adopt: "+message) }
