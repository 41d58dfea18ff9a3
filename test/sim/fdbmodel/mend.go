package fdbmodel

import (
	"regexp"
	"slices"
	"strings"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/test/sim"
)

var (
	tooFewMembers = regexp.MustCompile(`spec\.processes\.(\w+)\.count`)
	otherImage    = regexp.MustCompile(`(?:make that one with|: use) (` + repository + `[\d.]+)`)
)

// Mend takes back what cannot work, and otherwise does only what status advises.
func (u *user) Mend(c v1alpha1.Cluster) {
	s, stall := &clusterOf(c).Spec, sim.Stall(c)
	for _, config := range []v1alpha1.Config{s.Config, s.Processes.Storage.Config, s.Processes.Log.Config, s.Processes.Stateless.Config} {
		delete(config, UnknownKnob)
		delete(config, fatalKnob)
	}
	switch {
	case !slices.Contains(images, s.Image):
		s.Image = u.lastGood
	case otherImage.MatchString(stall):
		s.Image = otherImage.FindStringSubmatch(stall)[1]
	case strings.Contains(stall, "use the newer image"):
		s.Image = NextImage
	case strings.Contains(stall, "allowDowntime accepts"):
		s.Updates.AllowDowntime = true
	case strings.Contains(stall, "clients would be cut off"):
		u.UpgradeClients()
	case strings.HasPrefix(stall, "spec.redundancy:"):
		s.Redundancy = redundancies[copiesOf(s)-2]
	case tooFewMembers.MatchString(stall):
		makeRoom(s, classOf(s, tooFewMembers.FindStringSubmatch(stall)[1]).Count)
	}
}

// makeRoom adds members and then zones, and in the end does with fewer copies.
func makeRoom(s *spec, count *int32) {
	switch {
	case *count < 2*int32(copiesOf(s)):
		*count++
	case len(s.Zones) > 0:
		s.Zones = nil
	case copiesOf(s) > 1:
		s.Redundancy = redundancies[copiesOf(s)-2]
	}
}
