package scene

import (
	"context"
	"fmt"
	"net"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/test/writes"
)

// CassandraLogin is what an application makes of a CassandraCluster's Secret.
func (s *Scene) CassandraLogin(ctx context.Context, cluster, datacenter string) (writes.CassandraLogin, error) {
	secret := &corev1.Secret{}
	if err := s.Client.Get(ctx, s.Key(cluster+"-cassandra"), secret); err != nil {
		return writes.CassandraLogin{}, fmt.Errorf("reading the Secret for clients: %w", err)
	}
	value := func(key string) string { return string(secret.Data[key]) }
	ip, err := s.resolve(ctx, value("host"))
	return writes.CassandraLogin{
		Address: net.JoinHostPort(ip, value("port")), Datacenter: datacenter, User: value("username"), Password: value("password"),
		TrustedCAs: value("ca.crt"), ServerName: value("host"),
	}, err
}
