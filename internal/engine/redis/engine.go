// Package redis is the engine for Redis and Valkey Cluster. Its planner is pure, its driver talks
// to the servers, and its agent runs beside them.
package redis

import (
	"cmp"
	"net"
	"net/url"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/backup"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/redis/wire"
)

const name = "redis"

// Engine implements engine.Engine.
type Engine struct{}

// Name implements engine.Engine.
func (Engine) Name() string { return name }

// Kind implements engine.Engine.
func (Engine) Kind() string { return "RedisCluster" }

// New implements engine.Engine.
func (Engine) New() v1alpha1.Cluster { return &v1alpha1.RedisCluster{} }

// Shell implements engine.Engine.
func (Engine) Shell() []string { return []string{agent.Binary, name, "shell"} }

// Container implements engine.Engine.
func (Engine) Container(site engine.Site) corev1.Container {
	if site.Trial {
		return corev1.Container{Command: []string{agent.Binary, name, "try"}}
	}
	command := []string{agent.Binary, name, "serve", "--hostname=" + site.Hostname, "--shard=" + site.Group}
	if !site.HasVolume {
		command = append(command, "--ephemeral")
	}
	return corev1.Container{Command: command, Ports: []corev1.ContainerPort{
		{Name: "redis", ContainerPort: wire.Port},
		{Name: "bus", ContainerPort: wire.Port + wire.BusOffset},
		{Name: "agent", ContainerPort: agent.Port},
	}}
}

// Needs implements engine.Engine.
func (Engine) Needs() engine.Needs { return engine.Needs{} }

// Brief implements engine.Engine. A restore reads each RDB with the image's own server.
func (Engine) Brief(task backup.Task) engine.Brief {
	return engine.Brief{ServerImage: task == backup.Load}
}

// Security implements engine.Engine.
func (Engine) Security(c v1alpha1.Cluster) v1alpha1.SecuritySpec { return redisOf(c).Spec.SecuritySpec }

// ClientSecret implements engine.Engine.
func (Engine) ClientSecret(door engine.Door) map[string]string {
	port := strconv.Itoa(wire.Port)
	uri := url.URL{Scheme: "redis", User: url.UserPassword(wire.ClientUser, door.Password), Host: net.JoinHostPort(door.Host, port)}
	if door.TLS {
		uri.Scheme = "rediss"
	}
	return map[string]string{"host": door.Host, "port": port, "username": wire.ClientUser, "password": door.Password, "uri": uri.String()}
}

// Adoption implements engine.Engine.
func (Engine) Adoption(c v1alpha1.Cluster) *engine.Adoption {
	adopt := redisOf(c).Spec.Adopt
	if adopt == nil {
		return nil
	}
	return &engine.Adoption{AdoptedLogin: v1alpha1.AdoptedLogin{Username: cmp.Or(adopt.Username, wire.ClientUser), PasswordSecret: adopt.PasswordSecret}}
}

func redisOf(c v1alpha1.Cluster) *v1alpha1.RedisCluster {
	return c.(*v1alpha1.RedisCluster) //nolint:forcetypeassert // an engine is given only its own kind
}
