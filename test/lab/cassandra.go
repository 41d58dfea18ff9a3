package lab

import (
	"context"
	"fmt"
	"slices"

	"theseus.dev/theseus/test/tools"
)

// LoadCassandra puts the image of one of [tools.CassandraServers], such as "cassandra:5.0.9", on
// every worker, unless it is there.
func (l *Lab) LoadCassandra(ctx context.Context, tag string) error {
	servers, err := tools.FindCassandraServers()
	if err != nil {
		return err
	}
	i := slices.IndexFunc(servers, func(s tools.CassandraServer) bool { return s.Image == tag })
	if i < 0 {
		return fmt.Errorf("%q is not one of the pinned Cassandra images", tag)
	}
	return l.loadOnRequest(ctx, tag, cassandraImage{base: l.base(), server: servers[i]})
}
