package redis

import (
	"net"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/redis/wire"
)

// Exporter implements engine.Exported, for github.com/oliver006/redis_exporter. It is set up by
// variables, since an older release would exit on a flag that it does not know.
func (Engine) Exporter(site engine.ExporterSite) corev1.Container {
	address := "redis://" + net.JoinHostPort("localhost", strconv.Itoa(wire.Port))
	var tls []corev1.EnvVar
	if site.CAFile != "" {
		address = "rediss://" + net.JoinHostPort(site.Hostname, strconv.Itoa(wire.Port))
		tls = []corev1.EnvVar{{Name: "REDIS_EXPORTER_TLS_CA_CERT_FILE", Value: site.CAFile}}
	}
	return corev1.Container{Env: append([]corev1.EnvVar{
		{Name: "REDIS_ADDR", Value: address},
		{Name: "REDIS_USER", Value: wire.ExporterUser},
		{Name: "REDIS_PASSWORD", ValueFrom: &site.Password},
		{Name: "REDIS_EXPORTER_WEB_LISTEN_ADDRESS", Value: ":" + strconv.Itoa(engine.MetricsPort)},
		// That endpoint sends the password to any address that its caller names.
		{Name: "REDIS_EXPORTER_DISABLE_SCRAPE_ENDPOINT", Value: "true"},
		// The settings hold the control password, and the logs of commands hold users' data.
		{Name: "REDIS_EXPORTER_CONFIG_COMMAND", Value: "-"},
		{Name: "REDIS_EXPORTER_EXCLUDE_COMMANDLOG_METRICS", Value: "true"},
		{Name: "REDIS_EXPORTER_EXCLUDE_SLOWLOG_METRICS", Value: "true"},
	}, tls...)}
}
