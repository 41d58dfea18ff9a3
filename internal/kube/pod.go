package kube

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/plan"
)

const (
	// databaseUser is the user of the official images.
	databaseUser = 999
	// stopGraceSeconds lets a server wait for its replicas and flush its log.
	stopGraceSeconds = 120

	binVolume    = "theseus-bin"
	runVolume    = "theseus-run"
	secretVolume = "theseus-secrets"
	tempVolume   = "theseus-tmp"
	dataVolume   = "data"
)

// Pod renders a member's pod.
func (s Scope) Pod(m *plan.Member, t engine.Template, hasClaim bool, agentImage string) (*corev1.Pod, error) {
	name := s.ObjectName(m)
	server := s.Pods().Container(engine.Site{
		Hostname: name + s.memberDomain(), Cluster: s.Cluster.GetName(), Number: m.Number, Group: m.Group, Zone: m.Zone, HasVolume: hasClaim,
	})
	server.ReadinessProbe = &corev1.Probe{
		ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: agent.ReadyPath, Port: intstr.FromInt32(agent.Port)}},
		PeriodSeconds: 1, TimeoutSeconds: 2, FailureThreshold: 3,
	}
	pod := s.basePod(s.memberMeta(m), server, t, agentImage)
	pod.Spec.Hostname, pod.Spec.Subdomain = name, s.membersServiceName()
	if exported, ok := s.Engine.(engine.Exported); ok && t.Exporter != nil {
		s.addExporter(pod, exported, t.Exporter)
	}
	if hasClaim {
		pod.Spec.Volumes[0].VolumeSource = corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}}
	}
	pod.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{
		{MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.ScheduleAnyway, LabelSelector: s.groupSelector(m)},
	}
	s.expose(pod, t.External)
	pod, err := withUserTemplate(pod, t)
	if err != nil {
		return nil, err
	}
	s.place(pod, m)
	return pod, nil
}

// TrialPod renders a scratch pod that may pull the same image as the members, and asks for little room.
func (s Scope) TrialPod(t engine.Template, agentImage string) (*corev1.Pod, error) {
	meta := s.meta(s.trialName())
	meta.Labels[LabelRole] = RoleTrial
	server := s.Pods().Container(engine.Site{Trial: true})
	pod, err := withUserTemplate(s.basePod(meta, server, t, agentImage), t)
	if err != nil {
		return nil, err
	}
	pod.Spec.RestartPolicy, pod.Spec.TopologySpreadConstraints = corev1.RestartPolicyNever, nil
	if pod.Spec.Affinity != nil {
		// A rule of one pod a node would leave it no node.
		pod.Spec.Affinity.PodAntiAffinity = nil
	}
	pod.Spec.Containers = slices.DeleteFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name != s.Engine.Name() })
	pod.Spec.Containers[0].Resources = trialResources(t.Resources)
	for i, c := range pod.Spec.InitContainers {
		if c.Name == engine.InstallContainer {
			pod.Spec.InitContainers[i].Resources = pod.Spec.Containers[0].Resources
		}
	}
	return pod, nil
}

// trialResources keeps the members' limits, which a quota may demand, and requests next to nothing.
func trialResources(members corev1.ResourceRequirements) corev1.ResourceRequirements {
	requests := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("16Mi")}
	for name, limit := range members.Limits {
		if request, ok := requests[name]; ok && request.Cmp(limit) > 0 {
			requests[name] = limit
		}
	}
	return corev1.ResourceRequirements{Limits: members.Limits, Requests: requests}
}

func (s Scope) basePod(meta metav1.ObjectMeta, server corev1.Container, t engine.Template, agentImage string) *corev1.Pod {
	maps.Copy(meta.Annotations, SettingsAnnotations(t))
	meta.Annotations[AnnotationImage] = t.Image
	meta.Annotations[AnnotationRevision] = t.Revision()
	meta.Annotations["kubectl.kubernetes.io/default-container"] = s.Engine.Name()
	pod := &corev1.Pod{ObjectMeta: meta, Spec: corev1.PodSpec{
		InitContainers:                []corev1.Container{installer(agentImage, t.Resources, s.Pods().Needs().Files...)},
		Containers:                    []corev1.Container{s.underAgent(server, t)},
		Volumes:                       s.volumes(),
		AutomountServiceAccountToken:  new(false),
		EnableServiceLinks:            new(false),
		TerminationGracePeriodSeconds: new(int64(stopGraceSeconds)),
		SecurityContext:               asDatabaseUser(),
	}}
	if s.Pods().Needs().TempDir {
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: tempVolume, VolumeSource: emptyDir(corev1.StorageMediumDefault)})
		pod.Spec.Containers[0].VolumeMounts = append(pod.Spec.Containers[0].VolumeMounts, corev1.VolumeMount{Name: tempVolume, MountPath: "/tmp"})
	}
	s.Own(pod)
	return pod
}

// SettingsAnnotations say that a pod's server has the template's settings.
func SettingsAnnotations(t engine.Template) map[string]string {
	settings := plan.Settings{}
	maps.Copy(settings, t.Settings)
	encoded, _ := json.Marshal(settings) // strings always encode
	return map[string]string{AnnotationTemplate: t.Name(), AnnotationSettings: string(encoded)}
}

// installer is given the main container's resources, so that it changes neither the pod's size nor its QoS class.
func installer(agentImage string, resources corev1.ResourceRequirements, files ...string) corev1.Container {
	command := []string{"/theseus-agent", "install"}
	for _, file := range files {
		command = append(command, "--with="+file)
	}
	return corev1.Container{
		Name:            engine.InstallContainer,
		Image:           agentImage,
		Command:         command,
		Resources:       resources,
		VolumeMounts:    []corev1.VolumeMount{{Name: binVolume, MountPath: agent.BinDir}},
		SecurityContext: restricted(),
	}
}

func (s Scope) underAgent(server corev1.Container, t engine.Template) corev1.Container {
	server.Name, server.Image, server.Resources = s.Engine.Name(), t.Image, t.Resources
	server.SecurityContext = restricted()
	server.TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	// The kubelet reads the annotation at each start, so a live change outlasts a crash.
	server.Env = append(server.Env,
		fromField(agent.EnvPodIP, "status.podIP"),
		fromAnnotation(agent.EnvSettings, AnnotationSettings))
	server.VolumeMounts = []corev1.VolumeMount{
		{Name: dataVolume, MountPath: agent.DataDir},
		{Name: binVolume, MountPath: agent.BinDir, ReadOnly: true},
		{Name: runVolume, MountPath: agent.RunDir},
		{Name: secretVolume, MountPath: agent.SecretDir, ReadOnly: true},
	}
	return server
}

func fromField(name, path string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: path}}}
}

func fromAnnotation(name, key string) corev1.EnvVar {
	return fromField(name, "metadata.annotations['"+key+"']")
}

func asDatabaseUser() *corev1.PodSecurityContext {
	return &corev1.PodSecurityContext{
		RunAsNonRoot:        new(true),
		RunAsUser:           new(int64(databaseUser)),
		RunAsGroup:          new(int64(databaseUser)),
		FSGroup:             new(int64(databaseUser)),
		FSGroupChangePolicy: new(corev1.FSGroupChangeOnRootMismatch),
		SeccompProfile:      &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
}

func restricted() *corev1.SecurityContext {
	return &corev1.SecurityContext{
		AllowPrivilegeEscalation: new(false),
		ReadOnlyRootFilesystem:   new(true),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
	}
}

func emptyDir(medium corev1.StorageMedium) corev1.VolumeSource {
	return corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: medium}}
}

func (s Scope) controlFiles() *corev1.SecretProjection {
	return &corev1.SecretProjection{
		LocalObjectReference: corev1.LocalObjectReference{Name: s.ControlSecretName()},
		Items:                []corev1.KeyToPath{{Key: PasswordKey, Path: agent.ControlPasswordFile}, {Key: CredentialsKey, Path: agent.CredentialsFile}},
	}
}

// volumes has the data volume first.
func (s Scope) volumes() []corev1.Volume {
	// Only a shell needs this one, so its loss keeps no server from starting.
	clients := &corev1.SecretProjection{
		LocalObjectReference: corev1.LocalObjectReference{Name: s.BaseName()},
		Items:                []corev1.KeyToPath{{Key: PasswordKey, Path: agent.ClientPasswordFile}},
		Optional:             new(true),
	}
	return []corev1.Volume{
		{Name: dataVolume, VolumeSource: emptyDir(corev1.StorageMediumDefault)},
		{Name: binVolume, VolumeSource: emptyDir(corev1.StorageMediumDefault)},
		{Name: runVolume, VolumeSource: emptyDir(corev1.StorageMediumMemory)},
		{Name: secretVolume, VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{
			{Secret: clients}, {Secret: s.controlFiles()},
		}}}},
	}
}

func withUserTemplate(pod *corev1.Pod, t engine.Template) (*corev1.Pod, error) {
	if t.Pod == nil {
		return pod, nil
	}
	ours, _ := json.Marshal(pod) // API types always encode
	theirs, _ := json.Marshal(t.Pod)
	merged, err := strategicpatch.StrategicMergePatch(ours, theirs, corev1.Pod{})
	if err != nil {
		return nil, fmt.Errorf("merging spec.podTemplate: %w", err)
	}
	result := &corev1.Pod{}
	return result, json.Unmarshal(merged, result)
}
