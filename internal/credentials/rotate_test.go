package credentials

import (
	"strconv"
	"strings"
	"testing"
	"time"
)

var (
	start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	names = []string{"db.shop.svc", "*.db-members.shop.svc"}
)

func issue(t *testing.T, a Authority, current *TLS, now time.Time) (Authority, *Certificate) {
	t.Helper()
	a, err := a.Renewed(now)
	if err != nil {
		t.Fatal(err)
	}
	certificate, err := a.Issue(current, names, now)
	if err != nil {
		t.Fatal(err)
	}
	return a, &certificate
}

// step stores the set in between, as an operator that dies at every step would.
func step(t *testing.T, s Set, wanted Wanted, now time.Time) Set {
	t.Helper()
	edition, _ := strconv.Atoi(s.Edition)
	next, err := Parse(s.Next(wanted, now, strconv.Itoa(edition+1)).JSON())
	if err != nil {
		t.Fatal(err)
	}
	return next
}

func TestTheOverlapStartsOnceTheNewPasswordWorksEverywhere(t *testing.T) {
	s := Set{Edition: "0", Delivered: true, Client: Passwords{NewPassword("a")}}
	for i, c := range []struct {
		minute            int
		wanted            string
		delivered         bool
		accepted, edition string
	}{
		{0, "a", true, "a", "0"},
		{0, "b", true, "ab", "1"},
		{500, "b", false, "ab", "1"},
		{500, "b", true, "ab", "1"},
		{530, "c", true, "abc", "2"},
		{559, "c", true, "abc", "2"},
		{560, "c", true, "bc", "3"},
		{570, "b", true, "bc", "3"}, // taken back in time
		{900, "", true, "bc", "3"},  // the Secret is unreadable
		{900, "b", true, "b", "4"},
	} {
		s.Delivered = c.delivered
		s = step(t, s, Wanted{Password: c.wanted, Overlap: time.Hour}, start.Add(time.Duration(c.minute)*time.Minute))
		accepted := ""
		for password := range strings.SplitSeq("abc", "") {
			if s.Client.Accept(password) {
				accepted += password
			}
		}
		if accepted != c.accepted || s.Edition != c.edition {
			t.Fatalf("row %d: edition %s accepts %q, want %s and %q", i, s.Edition, accepted, c.edition, c.accepted)
		}
	}
}

// Any two editions in a row run side by side, and clients may lag by the overlap.
func TestTwentyYearsOfRenewalsTurnNobodyAway(t *testing.T) {
	const overlap = 30 * 24 * time.Hour
	var (
		authority Authority
		s         Set
		history   []TLS
		chains    = map[string]bool{}
		roots     = map[string]bool{}
	)
	for now := start; now.Before(start.AddDate(20, 0, 0)); now = now.Add(overlap / 2) {
		var wanted *Certificate
		authority, wanted = issue(t, authority, s.TLS, now)
		s = step(t, s, Wanted{TLS: wanted, Overlap: overlap}, now)
		s.Delivered, history = true, append(history, *s.TLS)
		chains[s.TLS.Chain], roots[authority.Certificate] = true, true
		previous, lagging := history[max(0, len(history)-2)], history[max(0, len(history)-3)]
		for _, meeting := range [][2]TLS{{*s.TLS, *s.TLS}, {*s.TLS, previous}, {previous, *s.TLS}, {*s.TLS, lagging}} {
			if err := (Certificate{meeting[0].Chain, meeting[0].Key, meeting[1].CA}).Check(names, now); err != nil {
				t.Fatalf("on %s: %v", now, err)
			}
		}
		if n := len(split(s.TLS.CA)); n > 2 {
			t.Fatalf("on %s, %d CAs are trusted", now, n)
		}
	}
	if len(roots) != 3 || len(chains) < 28 || len(chains) > 34 {
		t.Errorf("there were %d CAs and %d certificates", len(roots), len(chains))
	}
}

func TestANewCAWaitsForEveryMember(t *testing.T) {
	_, old := issue(t, Authority{}, nil, start)
	_, next := issue(t, Authority{}, nil, start)
	s := Set{Delivered: true, TLS: &TLS{Certificate: *old}}
	for day := range 3 {
		if s = step(t, s, Wanted{TLS: next, Overlap: time.Second}, start.AddDate(0, 0, day)); s.TLS.Chain != old.Chain {
			t.Fatal("the certificate changed before its CA was delivered")
		}
	}
}

func TestCheckSaysWhatIsWrong(t *testing.T) {
	_, good := issue(t, Authority{}, nil, start)
	_, other := issue(t, Authority{}, nil, start)
	for want, err := range map[string]error{
		"matching pair":                  Certificate{good.Chain, other.Key, good.CA}.Check(names, start),
		"not valid under its CA":         Certificate{good.Chain, good.Key, other.CA}.Check(names, start),
		"add its root":                   Certificate{good.Chain, good.Key, good.Chain}.Check(names, start),
		"to 2031-01-01":                  good.Check(names, start.AddDate(2, 0, 0)),
		"does not cover *.shop.svc: add": good.Check([]string{"*.shop.svc"}, start),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
