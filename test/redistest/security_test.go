package redistest_test

import (
	"crypto/tls"
	"strings"
	"testing"
	"time"

	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine/redis/wire"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/redistest"
	"theseus.dev/theseus/test/tools"
)

var oldestAndNewest = []string{"redis-7.2", "redis-8.8", "valkey-9.1"}

func loneNode(t *testing.T, release tools.RedisServer) *redistest.Node {
	t.Helper()
	return redistest.NewNode(t, release, "lone", redistest.NewNetwork(t).NextIP())
}

// try sends a command over a new connection.
func try(t *testing.T, login wire.Login, command ...string) error {
	t.Helper()
	conn, err := wire.Dial(t.Context(), login)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Do(t.Context(), command...).Err()
}

// wantAnswer expects the words in an error or, with none, no error.
func wantAnswer(t *testing.T, words string, login wire.Login, command ...string) {
	t.Helper()
	if err := try(t, login, command...); (err == nil) != (words == "") || err != nil && !strings.Contains(err.Error(), words) {
		t.Errorf("%s with %q, %q: got %v, want %q", login.User, login.Password, command, err, words)
	}
}

// The three releases move slots in three ways, each with connections of its own.
func TestTLSClusterGrowsRollsAndChangesItsCA(t *testing.T) {
	redistest.OnEach(t, oldestAndNewest, func(t *testing.T, release tools.RedisServer) {
		now := time.Now()
		wanted := credentials.Wanted{Password: redistest.ClientPassword, TLS: redistest.NewCertificate(t, now), Overlap: time.Hour}
		c := redistest.NewCluster(t, release, 1, 1)
		c.Spec.Target.Volume = &plan.Volume{Bytes: 1 << 30}
		c.Rotate(wanted, now)
		converge(t, c, "create")
		load := c.Fill(2000).Begin()

		old := wanted.TLS.CA
		wanted.Password, wanted.TLS = "the next", redistest.NewCertificate(t, now)
		for range 4 {
			c.Rotate(wanted, now)
			load.Store.Reconnect(c.Login(wanted.Password))
			now = now.Add(time.Hour)
		}
		if report := load.Progress(); report.Failed > 0 || report.Acknowledged <= 2000 {
			t.Errorf("during the rotation: %s", report)
		}
		for _, n := range c.Nodes {
			login := n.Login(wire.ClientUser, wanted.Password)
			wantAnswer(t, "", login, "PING")
			wantAnswer(t, "WRONGPASS", n.Login(wire.ClientUser, redistest.ClientPassword), "PING")
			for _, login.TLS = range []*tls.Config{nil, credentials.ClientConfig(old, n.Hostname)} {
				wantAnswer(t, "logging in", login, "PING")
			}
		}

		c.Spec.Shards = 2
		converge(t, c, "grow")
		c.Use(release)
		converge(t, c, "roll")
		t.Log(load.Check())
	})
}

func TestAnExpiredCertificateIsReplaced(t *testing.T) {
	redistest.OnEach(t, oldestAndNewest, func(t *testing.T, release tools.RedisServer) {
		set := redistest.Plain().Next(credentials.Wanted{TLS: redistest.NewCertificate(t, time.Now())}, time.Now(), "valid")
		n := loneNode(t, release).Give(set).Start()
		set.Edition, set.TLS = "expired", &credentials.TLS{Certificate: *redistest.NewCertificate(t, time.Now().AddDate(-2, 0, 0))}
		n.Give(set).Receipt(set.Edition)
		wantAnswer(t, "expired", n.Login(wire.ClientUser, redistest.ClientPassword), "PING")

		set = set.Next(credentials.Wanted{TLS: redistest.NewCertificate(t, time.Now()), Overlap: time.Hour}, time.Now(), "renewed")
		n.Give(set).Receipt(set.Edition)
		wantAnswer(t, "", n.Login(wire.ClientUser, redistest.ClientPassword), "PING")
	})
}

func TestUsersAndOldPasswordsOutlastARestart(t *testing.T) {
	redistest.OnEach(t, oldestAndNewest, func(t *testing.T, release tools.RedisServer) {
		const password = "two\nlines \"on\" nopass"
		n, set := loneNode(t, release).Start(), redistest.Plain()
		n.Must("CLUSTER", "ADDSLOTSRANGE", "0", "16383")
		give := func(edition string, users ...credentials.WantedUser) string {
			set = set.Next(credentials.Wanted{Password: "the next", Users: users, Overlap: time.Hour}, time.Now(), edition)
			refused := n.Give(set).Receipt(edition).Refused
			set.Delivered = refused == ""
			return refused
		}
		check := func() {
			t.Helper()
			shop := n.Login("shop", password)
			redistest.Eventually(t, func() error { return try(t, shop, "SET", "shop:1", "x") })
			wantAnswer(t, "NOPERM", shop, "SET", "bank:1", "x")
			wantAnswer(t, "NOPERM", shop, "CONFIG", "GET", "masterauth")
			wantAnswer(t, "NOPERM", shop, "ACL", "DELUSER", wire.ControlUser)
			wantAnswer(t, "WRONGPASS", n.Login("shop", "two"), "PING")
			wantAnswer(t, "", n.Login(wire.ClientUser, redistest.ClientPassword), "PING")
			wantAnswer(t, "", n.Login(wire.ClientUser, "the next"), "PING")
		}
		if refused := give("good", credentials.WantedUser{Name: "shop", Password: password, Rules: "~shop:*\n+@all +acl"}); refused != "" {
			t.Fatal(refused)
		}
		check()

		if refused := give("bad", credentials.WantedUser{Name: "shop", Password: password, Rules: "~* +nonsense"}); !strings.Contains(refused, "user shop") || !strings.Contains(refused, "+nonsense") {
			t.Errorf("a bad rule gave %q", refused)
		}
		n.Must("CLUSTER", "SAVECONFIG")
		n.Kill()
		n.Start()
		check()

		give("none")
		wantAnswer(t, "WRONGPASS", n.Login("shop", password), "PING")
	})
}

// This is a resource that is deleted, and made again over its volumes.
func TestStoppedMembersComeBackWithOrWithoutTLS(t *testing.T) {
	redistest.OnEach(t, oldestAndNewest, func(t *testing.T, release tools.RedisServer) {
		c := redistest.NewCluster(t, release, 2, 1)
		c.Spec.Target.Volume = &plan.Volume{Bytes: 1 << 30}
		converge(t, c, "create")
		load := c.Fill(1000)
		for _, certificate := range []*credentials.Certificate{redistest.NewCertificate(t, time.Now()), nil} {
			nodes := c.Nodes
			for _, n := range nodes {
				_ = n.Stop()
			}
			c.Nodes = nil
			c.Rotate(credentials.Wanted{TLS: certificate}, time.Now())
			c.Nodes = nodes
			for _, m := range c.State.Members {
				c.NewPod(m)
			}
			converge(t, c, "come back")
			load.Store.Reconnect(c.Login(redistest.ClientPassword))
			load.Check()
		}
	})
}
