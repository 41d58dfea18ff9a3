package cassandraworker

import "testing"

func TestABackupOfAJoinedRingLeavesOurSuperusersOut(t *testing.T) {
	for role, own := range map[string]bool{"theseus_ab": true, "admin_ab": true, "theseus": true, "admin": true, "cassandra": true, "admin_shop": false, "shop": false} {
		if got := isOfOwnRole(`{"role": "`+role+`", "is_superuser": true}`, "role", "_ab"); got != own {
			t.Errorf("%s is taken for ours: %t", role, got)
		}
	}
}
