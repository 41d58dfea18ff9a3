package kube

import (
	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
)

const (
	trustVolume = "theseus-trust"
	trustDir    = "/opt/theseus/trust"
)

// addExporter gives the sidecar a password of its own and the CA, and none of the server's secrets.
func (s Scope) addExporter(pod *corev1.Pod, e engine.Exported, exporter *v1alpha1.Exporter) {
	site := engine.ExporterSite{Hostname: pod.Name + s.memberDomain(), Password: corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
		LocalObjectReference: corev1.LocalObjectReference{Name: s.ControlSecretName()}, Key: ExporterPasswordKey,
	}}}
	var mounts []corev1.VolumeMount
	if s.hasTLS() {
		site.CAFile = trustDir + "/" + CAKey
		mounts = []corev1.VolumeMount{{Name: trustVolume, MountPath: trustDir, ReadOnly: true}}
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: trustVolume, VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{
			SecretName: s.BaseName(), Items: []corev1.KeyToPath{{Key: CAKey, Path: CAKey}}, Optional: new(true),
		}}})
	}
	sidecar := e.Exporter(site)
	sidecar.Name, sidecar.Image, sidecar.Resources = "exporter", exporter.Image, exporter.Resources
	sidecar.Ports = []corev1.ContainerPort{{Name: "metrics", ContainerPort: engine.MetricsPort}}
	sidecar.VolumeMounts, sidecar.SecurityContext = mounts, restricted()
	pod.Spec.Containers = append(pod.Spec.Containers, sidecar)
}
