package kube

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/backup"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/plan"
)

const (
	workerContainer = "worker"
	// program is in the operator's image.
	program = "/theseus"
	// annotationOrder reaches the worker by reference, since the kubelet would expand a $ in a plain value.
	annotationOrder = "theseus.dev/order"
)

// Worker is the pod for one task of a backup or a restore.
type Worker struct {
	Order  backup.Order          `json:"order"`
	Brief  engine.Brief          `json:"brief"`
	Access v1alpha1.BucketAccess `json:"access"`
	// Image is the database's, if the Brief asks for it.
	Image string `json:"image,omitempty"`
	// Memory is requested unless Access says how much.
	Memory int64 `json:"memory,omitempty"`
	// Source is the member whose volume it reads, if the Brief asks for that.
	Source *plan.Member `json:"-"`
}

// WorkerName changes with all that the worker is given, so a pod of that name is as wanted.
func (s Scope) WorkerName(w Worker) string {
	encoded, _ := json.Marshal(w) // plain data always encodes
	return fmt.Sprintf("%s-%s-%d-%.3x", s.BaseName(), w.Order.Task, w.Order.Part, sha256.Sum256(encoded))
}

// Secrets lists the user's that the worker mounts.
func (w Worker) Secrets() []string {
	names := append([]string{string(w.Access.CredentialsSecretName), string(w.Access.EncryptionSecretName)}, w.Brief.Secrets...)
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// WorkerPod renders a worker. Only it gets the bucket's credentials: no server and no operator does.
func (s Scope) WorkerPod(w Worker, operatorImage string) *corev1.Pod {
	order, _ := json.Marshal(w.Order) // plain data always encodes
	pod := &corev1.Pod{ObjectMeta: s.meta(s.WorkerName(w)), Spec: corev1.PodSpec{
		Containers: []corev1.Container{{
			Name: workerContainer, Image: operatorImage, Command: []string{program, "worker"}, Resources: w.resources(),
			Env:             []corev1.EnvVar{fromField(agent.EnvPodIP, "status.podIP"), fromAnnotation(backup.EnvOrder, annotationOrder)},
			SecurityContext: restricted(), TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		}},
		RestartPolicy:                corev1.RestartPolicyNever,
		AutomountServiceAccountToken: new(false),
		EnableServiceLinks:           new(false),
		SecurityContext:              asDatabaseUser(),
	}}
	inherit(pod, s.Cluster.CommonSpec().PodTemplate)
	pod.Labels[LabelRole], pod.Annotations[annotationOrder] = RoleWorker, string(order)
	pod.Spec.ServiceAccountName = cmp.Or(string(w.Access.ServiceAccountName), pod.Spec.ServiceAccountName)
	if strings.HasPrefix(w.Order.URL, "azblob:") && w.Access.CredentialsSecretName == "" {
		pod.Labels["azure.workload.identity/use"] = "true"
	}
	s.mountForWorker(pod, w)
	if w.Brief.ServerImage {
		moveInto(pod, w.Image)
	}
	s.Own(pod)
	return pod
}

func (w Worker) resources() corev1.ResourceRequirements {
	if given := w.Access.Resources; len(given.Requests)+len(given.Limits) > 0 {
		return given
	}
	return corev1.ResourceRequirements{Requests: corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: *resource.NewQuantity(128<<20+w.Memory, resource.BinarySI),
	}}
}

// inherit takes what lets a pod run where the members do. Their labels would draw Services and rules meant for servers.
func inherit(pod *corev1.Pod, template *v1alpha1.PodTemplate) {
	if template == nil {
		return
	}
	maps.Copy(pod.Annotations, template.Metadata.Annotations)
	from, to := template.Spec, &pod.Spec
	to.NodeSelector, to.Tolerations, to.PriorityClassName, to.RuntimeClassName = from.NodeSelector, from.Tolerations, from.PriorityClassName, from.RuntimeClassName
	to.ImagePullSecrets, to.ServiceAccountName = from.ImagePullSecrets, from.ServiceAccountName
	to.DNSPolicy, to.DNSConfig, to.HostAliases = from.DNSPolicy, from.DNSConfig, from.HostAliases
	if from.Affinity != nil {
		to.Affinity = &corev1.Affinity{NodeAffinity: from.Affinity.NodeAffinity}
	}
	if from.SecurityContext != nil {
		theirs, _ := json.Marshal(from.SecurityContext) // API types always encode and decode
		_ = json.Unmarshal(theirs, to.SecurityContext)
	}
}

func (s Scope) mountForWorker(pod *corev1.Pod, w Worker) {
	mount := func(dir string, source corev1.VolumeSource) {
		name := "theseus-" + strconv.Itoa(len(pod.Spec.Volumes))
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: source})
		pod.Spec.Containers[0].VolumeMounts = append(pod.Spec.Containers[0].VolumeMounts, corev1.VolumeMount{Name: name, MountPath: dir, ReadOnly: source.EmptyDir == nil})
	}
	mountSecret := func(dir, name string) {
		if name != "" {
			mount(dir, corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name}})
		}
	}
	mount("/tmp", emptyDir(corev1.StorageMediumDefault))
	mount(agent.RunDir, emptyDir(corev1.StorageMediumMemory))
	if _, hasPods := s.Engine.(engine.Engine); hasPods {
		mount(agent.SecretDir, corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{{Secret: s.controlFiles()}}}})
	}
	mountSecret(backup.CredentialsDir, string(w.Access.CredentialsSecretName))
	mountSecret(backup.KeyDir, string(w.Access.EncryptionSecretName))
	for _, name := range w.Brief.Secrets {
		mountSecret(path.Join(backup.SecretsDir, name), name)
	}
	if w.Brief.Volume {
		// Two pods of one node may share a volume. Past the scheduler, this works on a cordoned node too.
		pod.Spec.NodeName, pod.Spec.NodeSelector, pod.Spec.Affinity = w.Source.NodeOfPod(), nil, nil
		mount(agent.DataDir, corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: s.ObjectName(w.Source), ReadOnly: true}})
	}
}

// moveInto has the worker copied into the database's image, as a member's agent is.
func moveInto(pod *corev1.Pod, image string) {
	worker, bin := &pod.Spec.Containers[0], corev1.VolumeMount{Name: binVolume, MountPath: agent.BinDir}
	pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: binVolume, VolumeSource: emptyDir(corev1.StorageMediumDefault)})
	pod.Spec.InitContainers = []corev1.Container{installer(worker.Image, worker.Resources, program)}
	worker.Image, worker.Command[0], worker.VolumeMounts = image, agent.BinDir+program, append(worker.VolumeMounts, bin)
}
