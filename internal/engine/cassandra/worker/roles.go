package cassandraworker

import (
	"context"
	"fmt"
	"slices"
	"strings"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"theseus.dev/theseus/internal/backup"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

// dumpRoles writes the user's roles as rows, which keeps their hashed passwords. The superusers that
// every cluster gets from Theseus are left out.
func dumpRoles(ctx context.Context, session *gocql.Session, suffix string) (string, error) {
	var cql strings.Builder
	tables := map[string]string{
		"roles": "role", "role_members": "member", "role_permissions": "role", "resource_role_permissons_index": "role", //nolint:misspell // as Cassandra has it
		"network_permissions": "role", "cidr_permissions": "role", "identity_to_role": "role", "cidr_groups": "cidr_group",
	}
	present := session.Query("SELECT table_name FROM system_schema.tables WHERE keyspace_name = ?", wire.AuthKeyspace).IterContext(ctx)
	for table := ""; present.Scan(&table); {
		if tables[table] == "" {
			continue
		}
		rows := session.Query("SELECT JSON * FROM system_auth." + table).IterContext(ctx)
		for row := ""; rows.Scan(&row); {
			if !isOfOwnRole(row, tables[table], suffix) {
				fmt.Fprintf(&cql, "INSERT INTO system_auth.%s JSON %s;\n", table, literal(row))
			}
		}
		if err := rows.Close(); err != nil {
			return "", err
		}
	}
	return cql.String(), present.Close()
}

// isOfOwnRole takes in the plain names even in a ring where ours have a suffix, since the restored cluster will own those.
func isOfOwnRole(row, column, suffix string) bool {
	own := []string{wire.ControlUser, wire.ClientUser, wire.DefaultUser, wire.ControlUser + suffix, wire.ClientUser + suffix}
	return slices.ContainsFunc(own, func(name string) bool { return strings.Contains(row, fmt.Sprintf(`%q: %q`, column, name)) })
}

// restoreRoles comes last, so that none of them can log in before the data is whole.
func restoreRoles(ctx context.Context, job *backup.Job, m backup.Manifest) error {
	cql, err := readText(ctx, job, m.Parts[0], rolesFile)
	if err != nil {
		return err
	}
	session, err := connect(job, false)
	if err != nil {
		return err
	}
	defer session.Close()
	for i, statement := range statements(cql) {
		// The server's answer could quote a password's hash.
		if err := session.Query(statement).Consistency(gocql.All).ExecContext(ctx); err != nil {
			return fmt.Errorf("statement %d of %s failed: %.80s", i+1, rolesFile, err.Error())
		}
	}
	return nil
}
