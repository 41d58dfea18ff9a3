package scene

import (
	"context"
	"fmt"
	"net"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/test/writes"
)

// Redis logs in to a RedisCluster as an application does: through its Service, with its Secret.
func (s *Scene) Redis(ctx context.Context, cluster string) (*writes.Redis, error) {
	key, secret := s.Key(cluster+"-redis"), &corev1.Secret{}
	if err := s.Client.Get(ctx, key, secret); err != nil {
		return nil, fmt.Errorf("reading the Secret for clients: %w", err)
	}
	return writes.NewRedis(s.service(key, string(secret.Data["port"])), string(secret.Data["password"])), nil
}

// service stands in for the cluster's DNS, which only pods have.
func (s *Scene) service(key client.ObjectKey, port string) writes.Seeds {
	return func(ctx context.Context) ([]string, error) {
		service := &corev1.Service{}
		if err := s.Client.Get(ctx, key, service); err != nil {
			return nil, err
		}
		return []string{net.JoinHostPort(service.Spec.ClusterIP, port)}, nil
	}
}
