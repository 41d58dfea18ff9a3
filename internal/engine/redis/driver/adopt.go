package driver

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/engine/redis/wire"
)

const keyNoFailover = "cluster-replica-no-failover"

// describeAdoption adds what only an adoption needs to know.
func (d *Driver) describeAdoption(ctx context.Context, servers *planner.Servers, problem error) {
	if len(d.seeds) == 0 {
		return
	}
	servers.Old = &planner.OldCluster{}
	if problem != nil {
		servers.Old.Problem, _, _ = strings.Cut(problem.Error(), "\n")
	}
	var member, foreign *server
	for _, s := range d.seen.servers {
		if !s.foreign {
			member = s
			continue
		}
		if servers.Old.Nodes = append(servers.Old.Nodes, s.Member); s.self.primary {
			foreign = s
		}
	}
	_ = inParallel(d.seen.servers, func(s *server) error {
		if !s.foreign {
			servers.Answered[s.Member].Login = d.readLogin(ctx, s)
		}
		return nil
	})
	if member != nil && foreign != nil {
		compareUsers(ctx, foreign, member, servers.Old)
	}
}

func compareUsers(ctx context.Context, foreign, member *server, into *planner.OldCluster) {
	old, oldErr := foreign.readUsers(ctx)
	ours, oursErr := member.readUsers(ctx)
	if err := cmp.Or(oldErr, oursErr); err != nil {
		into.UsersProblem = err.Error()
		return
	}
	into.LockedOut = lockedOut(old, ours)
	into.WrongPassword = slices.Contains(into.LockedOut, wire.ClientUser) && len(old[wire.ClientUser]) > 0
}

func (d *Driver) readLogin(ctx context.Context, s *server) planner.Login {
	values, err := s.Do(ctx, "CONFIG", "GET", "masteruser", "masterauth", keyNoFailover).Fields()
	switch guest := d.guestLogin(""); {
	case err == nil && values["masterauth"] == d.options.ControlPassword:
		return planner.OwnLogin
	case err != nil || values["masteruser"] != guest.User || values["masterauth"] != guest.Password:
		return planner.StaleLogin
	case values[keyNoFailover] == "yes":
		return planner.GuestLogin
	default:
		return planner.HeirLogin
	}
}

// setLogin changes only the running server. One that restarts cannot reach an old primary, and so cannot be elected.
func (d *Driver) setLogin(ctx context.Context, step planner.SetLogin) error {
	s, err := d.seen.server(step.Member)
	if err != nil {
		return err
	}
	login, noFailover := d.guestLogin(""), "no"
	switch shardUser := wire.ShardUser(step.Member.Group); step.Login {
	case planner.OwnLogin:
		login.User, login.Password, noFailover = shardUser, d.options.ControlPassword, cmp.Or(step.Member.Pod.Settings[keyNoFailover], "no")
		err = s.Do(ctx, "ACL", "SETUSER", shardUser, "on").Err()
	case planner.GuestLogin:
		noFailover = "yes"
	}
	if err != nil {
		return err
	}
	return s.Do(ctx, "CONFIG", "SET", "masteruser", login.User, "masterauth", login.Password, keyNoFailover, noFailover).Err()
}

// readUsers returns the hashed passwords of each user that can log in.
func (s *server) readUsers(ctx context.Context) (map[string][]string, error) {
	lines, err := s.Do(ctx, "ACL", "LIST").Strings()
	users := map[string][]string{}
	for _, line := range lines {
		if words := strings.Fields(line); len(words) > 2 && slices.Contains(words[2:], "on") {
			users[words[1]] = slices.DeleteFunc(words[2:], func(word string) bool { return !strings.HasPrefix(word, "#") })
		}
	}
	return users, err
}

// lockedOut lists, in order, the old cluster's users of whose passwords the members take none. One with no password counts.
func lockedOut(old, ours map[string][]string) (names []string) {
	for name, hashes := range old {
		if !strings.HasPrefix(name, wire.ControlUser) && !slices.ContainsFunc(hashes, func(hash string) bool { return slices.Contains(ours[name], hash) }) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// release leaves the old server running, with its data. Some find their way back in, so it is first barred from elections.
func (d *Driver) release(ctx context.Context, step planner.Release) error {
	old, err := d.seen.server(step.Node)
	if err != nil {
		return err
	}
	if err := old.Do(ctx, "CONFIG", "SET", keyNoFailover, "yes").Err(); err != nil && !wire.IsReply(err) {
		return fmt.Errorf("barring it from elections: %w", err)
	}
	return forgetOn(ctx, slices.DeleteFunc(slices.Clone(d.seen.servers), func(s *server) bool { return s.foreign }), old.self.id)
}
