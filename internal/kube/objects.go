package kube

import (
	"crypto/sha256"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/plan"
)

const (
	// PasswordKey is where both Secrets of a cluster hold their password.
	PasswordKey = "password"
	// NextPasswordKey is where a user puts a password in the clients' Secret, for Theseus to move
	// to PasswordKey once it works.
	NextPasswordKey = "next-password"
	// CAKey holds the CAs to trust in the clients' Secret, and the cluster's own in the control Secret.
	CAKey = "ca.crt"
	// CAPrivateKey is in the control Secret, and is given to no pod.
	CAPrivateKey = "ca.key"
	// ExporterPasswordKey is in the control Secret.
	ExporterPasswordKey = "exporter-password"
	// CredentialsKey is in the control Secret, and holds a credentials.Set.
	CredentialsKey = "credentials"
)

// Claim renders a member's claim.
func (s Scope) Claim(m *plan.Member, storage *v1alpha1.Storage) *corev1.PersistentVolumeClaim {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: s.memberMeta(m), Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: storage.Size}},
	}}
	if storage.StorageClassName != "" {
		claim.Spec.StorageClassName = &storage.StorageClassName
	}
	return claim
}

// Services renders the Service for clients, and the headless one that gives members their names.
// The first leads nowhere while the cluster is closed.
func (s Scope) Services(closed bool) []*corev1.Service {
	clients, members := s.clientService(s.BaseName(), closed), s.service(s.membersServiceName())
	members.Spec.ClusterIP, members.Spec.PublishNotReadyAddresses = corev1.ClusterIPNone, true
	return []*corev1.Service{clients, members}
}

func (s Scope) clientService(name string, closed bool) *corev1.Service {
	service := s.service(name)
	if closed {
		service.Spec.Selector[LabelRole] = "none-until-restored"
	}
	return service
}

func (s Scope) clientPort() corev1.ContainerPort { return s.Pods().Container(engine.Site{}).Ports[0] }

func (s Scope) service(name string) *corev1.Service {
	port := s.clientPort()
	service := &corev1.Service{ObjectMeta: s.meta(name), Spec: corev1.ServiceSpec{
		Selector: s.selectorOf(RoleMember),
		Ports:    []corev1.ServicePort{{Name: port.Name, Port: port.ContainerPort, TargetPort: intstr.FromInt32(port.ContainerPort)}},
	}}
	s.Own(service)
	return service
}

// ClientSecret renders the Secret that applications mount.
func (s Scope) ClientSecret(password, trustedCAs string) *corev1.Secret {
	values := s.Pods().ClientSecret(engine.Door{Host: s.ClientHost(), Password: password, TLS: s.hasTLS(), RoleSuffix: s.RoleSuffix()})
	if trustedCAs != "" {
		values[CAKey] = trustedCAs
	}
	return s.Secret(s.BaseName(), values)
}

// RoleSuffix keeps two clusters that share a database from setting each other's passwords.
func (s Scope) RoleSuffix() string {
	if adoption := s.Pods().Adoption(s.Cluster); adoption == nil || !adoption.Lasting {
		return ""
	}
	return fmt.Sprintf("_%.4x", sha256.Sum256([]byte(s.ID)))
}

func (s Scope) hasTLS() bool { return s.Pods().Security(s.Cluster).TLS != nil }

// ControlSecret renders the Secret with which Theseus logs in, and the members to each other.
func (s Scope) ControlSecret(password string) *corev1.Secret {
	return s.Secret(s.ControlSecretName(), map[string]string{PasswordKey: password})
}

// Secret renders one of the cluster's.
func (s Scope) Secret(name string, values map[string]string) *corev1.Secret {
	secret := &corev1.Secret{ObjectMeta: s.meta(name), Data: map[string][]byte{}}
	for key, value := range values {
		secret.Data[key] = []byte(value)
	}
	return secret
}
