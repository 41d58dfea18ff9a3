package credentials

import (
	"slices"
	"time"
)

// Wanted is what the spec and its Secrets ask for. What could not be read is left empty, and
// stays as it is.
type Wanted struct {
	Password string
	Users    []WantedUser
	// TLS is nil for none.
	TLS *Certificate
	// Overlap is how long clients get to take up a new password or CA.
	Overlap time.Duration
	Closed  bool
	// Guest and RoleSuffix are as in a Set.
	Guest      Login
	RoleSuffix string
}

// WantedUser is a User as the spec asks for it.
type WantedUser struct{ Name, Password, Rules string }

// Next takes one step towards what is wanted. The set gets the given edition if the servers must
// act on the step. Clients must have been told of a delivered set first, since their time starts here.
func (s Set) Next(wanted Wanted, now time.Time, edition string) Set {
	r := rotation{now: now, overlap: wanted.Overlap, delivered: s.Delivered}
	next := Set{Edition: s.Edition, Delivered: s.Delivered, Closed: wanted.Closed, Passwordless: s.Passwordless, Guest: wanted.Guest, RoleSuffix: wanted.RoleSuffix}
	next.Client, next.TLS = r.passwords(s.Client, wanted.Password), r.tls(s.TLS, wanted.TLS)
	for _, w := range wanted.Users {
		if user := r.user(s.user(w.Name), w); len(user.Passwords) > 0 {
			next.Users = append(next.Users, user)
		}
	}
	if !next.servesLike(s) {
		next.Edition, next.Delivered = edition, false
	}
	return next
}

func (s Set) user(name string) User {
	if i := slices.IndexFunc(s.Users, func(u User) bool { return u.Name == name }); i >= 0 {
		return s.Users[i]
	}
	return User{}
}

// servesLike leaves out the deadlines, which are the operator's business.
func (s Set) servesLike(other Set) bool {
	sameUser := func(a, b User) bool {
		return a.Name == b.Name && a.Rules == b.Rules && slices.Equal(a.Passwords.Hashes(), b.Passwords.Hashes())
	}
	sameTLS := s.TLS == other.TLS || s.TLS != nil && other.TLS != nil && s.TLS.Certificate == other.TLS.Certificate
	return sameTLS && s.Closed == other.Closed && s.Guest == other.Guest &&
		slices.Equal(s.Client.Hashes(), other.Client.Hashes()) && slices.EqualFunc(s.Users, other.Users, sameUser)
}

type rotation struct {
	now       time.Time
	overlap   time.Duration
	delivered bool
}

func (r rotation) user(have User, wanted WantedUser) User {
	if r.delivered {
		have.ProvenRules = have.Rules
	}
	return User{Name: wanted.Name, Passwords: r.passwords(have.Passwords, wanted.Password), Rules: wanted.Rules, ProvenRules: have.ProvenRules}
}

// passwords adds the wanted one at once. The others go an overlap after it works everywhere.
func (r rotation) passwords(have Passwords, plain string) Passwords {
	if plain == "" {
		return have
	}
	wanted, known := NewPassword(plain), have.Accept(plain)
	var next Passwords
	for _, p := range have {
		switch {
		case p.SHA256 == wanted.SHA256:
			p = wanted
		case p.Until.IsZero() && known && r.delivered:
			p.Until = r.now.Add(r.overlap)
		case !p.Until.IsZero() && !r.now.Before(p.Until):
			continue
		}
		next = append(next, p)
	}
	if !known {
		next = append(next, wanted)
	}
	return next
}

// tls renews at once under the same CA. Another CA is first trusted by members and clients, then
// used, and only then is the old one dropped.
func (r rotation) tls(have *TLS, wanted *Certificate) *TLS {
	switch {
	case wanted == nil:
		return nil
	case *wanted == Certificate{}:
		return have
	case have == nil, have.Chain == wanted.Chain && r.delivered:
		return &TLS{Certificate: *wanted}
	}
	both := mergeCAs(have.CA, wanted.CA)
	switched := &TLS{Certificate: Certificate{Chain: wanted.Chain, Key: wanted.Key, CA: both}}
	next := &TLS{Certificate: Certificate{Chain: have.Chain, Key: have.Key, CA: both}, SwitchAt: have.SwitchAt}
	switch old, err := have.verify(r.now); {
	case err != nil, wanted.comesFrom(old.root, r.now):
		return switched // With one that has expired, there is no client left to spare.
	case both != have.CA:
		next.SwitchAt = time.Time{}
	case !r.delivered:
	case have.SwitchAt.IsZero():
		next.SwitchAt = r.now.Add(min(r.overlap, old.leaf.NotAfter.Sub(r.now)/2))
	case !r.now.Before(have.SwitchAt):
		return switched
	}
	return next
}
