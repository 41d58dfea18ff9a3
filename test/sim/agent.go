package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

var errSilent = errors.New("timeout")

// Agent is the part of a Server that is the same wherever the operator speaks only to agents.
type Agent struct {
	Site                   Site
	Hostname               string
	Frozen, Hidden, Doomed bool
	Exit                   *Exit

	env *Env
}

// NewAgent returns one that has just started.
func NewAgent(env *Env, site Site) Agent {
	return Agent{env: env, Site: site, Hostname: site.Flag("hostname")}
}

// Flag returns the value of one of the command's flags.
func (s Site) Flag(name string) string {
	for _, argument := range s.Command {
		if value, found := strings.CutPrefix(argument, "--"+name+"="); found {
			return value
		}
	}
	return ""
}

// Ended implements Server.
func (a *Agent) Ended() *Exit { return a.Exit }

// Doom implements Server.
func (a *Agent) Doom() { a.Doomed = true }

// Freeze implements Server.
func (a *Agent) Freeze(frozen bool) {
	a.Frozen = frozen
	a.env.Changed()
}

// Hide implements Server.
func (a *Agent) Hide(hidden bool) {
	a.Hidden = hidden
	a.env.Changed()
}

func (a *Agent) agent() *Agent { return a }

// Agents is an operator's way to servers that embed an Agent.
type Agents[S interface{ agent() *Agent }] struct {
	Line Line
	// Running may change while a call is on its way.
	Running *[]S
}

func (a Agents[S]) at(ip string, do func(S) error) error {
	for _, s := range *a.Running {
		if agent := s.agent(); agent.Site.IP == ip && !agent.Frozen && !agent.Hidden && agent.Exit == nil {
			return do(s)
		}
	}
	return errSilent
}

// Ask reads from whichever agent has the address.
func (a Agents[S]) Ask(ip string, do func(S) error) (err error) {
	lost := a.Line.Read(func() { err = a.at(ip, do) })
	return cmp.Or(lost, err)
}

// Tell commands whichever agent has the address.
func (a Agents[S]) Tell(ip, what string, do func(S) error) error {
	return a.Line.Command(what+" at "+ip, func() error { return a.at(ip, do) })
}

// TellOnly is a Tell that an agent with another host name refuses.
func (a Agents[S]) TellOnly(ip, hostname, what string, do func(S) error) error {
	return a.Tell(ip, what, func(s S) error {
		if own := s.agent().Hostname; own != hostname {
			return fmt.Errorf("the order is for %q, and this is %s", hostname, own)
		}
		return do(s)
	})
}

// Filter returns the items for which keep is true, in their order.
func Filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
