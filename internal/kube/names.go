// Package kube translates between members and the Kubernetes objects that they are made of.
package kube

import (
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/plan"
)

// The labels and annotations are a stored format: a member's identity lives in them.
const (
	LabelEngine    = "theseus.dev/engine"
	LabelCluster   = "theseus.dev/cluster"
	LabelClusterID = "theseus.dev/cluster-id"
	LabelRole      = "theseus.dev/role"
	LabelMember    = "theseus.dev/member"
	LabelGroup     = "theseus.dev/group"
	LabelZone      = "theseus.dev/zone"

	RoleMember = "member"
	RoleTrial  = "trial"
	RoleWorker = "worker"
	// RoleExternal is that of the Services for outside clients.
	RoleExternal = "external"

	// AnnotationRestore and AnnotationStreams are on the control Secret.
	AnnotationRestore = "theseus.dev/restore"
	AnnotationStreams = "theseus.dev/streams"

	// AnnotationAdoption is on the control Secret from when spec.adopt is first followed.
	AnnotationAdoption = "theseus.dev/adoption"

	AnnotationStandsFor = "theseus.dev/stands-for"
	AnnotationLeaving   = "theseus.dev/leaving"
	AnnotationIdentity  = "theseus.dev/identity"
	// AnnotationImage is the image as the user wrote it. Admission may rewrite the pod's own.
	AnnotationImage     = "theseus.dev/image"
	AnnotationTemplate  = "theseus.dev/template"
	AnnotationRevision  = "theseus.dev/revision"
	AnnotationSettings  = "theseus.dev/settings"
	AnnotationUnsettled = "theseus.dev/unsettled-settings"
	// AnnotationRevoked is written to a pod to void any deletion still on its way.
	AnnotationRevoked = "theseus.dev/grant-revoked"
	// AnnotationCredentials is written to a pod to have its kubelet read the Secrets again.
	AnnotationCredentials = "theseus.dev/credentials" //nolint:gosec // a name
	// AnnotationNetworkPolicy is on the control Secret while the cluster may have one.
	AnnotationNetworkPolicy = "theseus.dev/network-policy"
	// AnnotationNextMember is on the control Secret, which outlives status.
	AnnotationNextMember = "theseus.dev/next-member"
)

// Scope names and labels the objects of one cluster.
type Scope struct {
	Engine  engine.Kind
	Cluster v1alpha1.Cluster
	// ID stays the same when the resource is deleted and made again over what it left.
	ID string
}

// Pods returns the engine of a cluster whose members are pods.
func (s Scope) Pods() engine.Engine {
	return s.Engine.(engine.Engine) //nolint:forcetypeassert // nothing that concerns pods runs for machines
}

// BaseName is the name of the Service and the Secret for clients.
func (s Scope) BaseName() string { return s.Cluster.GetName() + "-" + s.Engine.Name() }

// ObjectName is the name of a member's pod and of its claim.
func (s Scope) ObjectName(m *plan.Member) string { return s.BaseName() + "-" + strconv.Itoa(m.Number) }

// ControlSecretName is the name of the Secret with which Theseus itself logs in.
func (s Scope) ControlSecretName() string { return s.BaseName() + "-control" }

func (s Scope) membersServiceName() string { return s.BaseName() + "-members" }

func (s Scope) trialName() string { return s.BaseName() + "-trial" }

// ClientHost is the DNS name that applications connect to.
func (s Scope) ClientHost() string { return s.BaseName() + "." + s.Cluster.GetNamespace() + ".svc" }

func (s Scope) memberDomain() string {
	return "." + s.membersServiceName() + "." + s.Cluster.GetNamespace() + ".svc"
}

// MembersHost is a DNS name that leads to every member, ready or not.
func (s Scope) MembersHost() string { return strings.TrimPrefix(s.memberDomain(), ".") }

// Hostname is the DNS name of a member's pod.
func (s Scope) Hostname(member string) string {
	return s.BaseName() + strings.TrimPrefix(member, s.Cluster.GetName()) + s.memberDomain()
}

// RequiredDNSNames are those that the members' certificate must cover.
func (s Scope) RequiredDNSNames() []string {
	names := []string{s.ClientHost(), "*" + s.memberDomain()}
	if outside := s.outsideName("*", s.external()); outside != "" {
		names = append(names, outside)
	}
	return names
}

// DNSNames adds the other usual ways to write the Service's name.
func (s Scope) DNSNames() []string {
	return append(s.RequiredDNSNames(), s.BaseName(), s.BaseName()+"."+s.Cluster.GetNamespace(), s.ClientHost()+".cluster.local")
}

// Access lets a driver reach this cluster's members and tell them from strangers.
func (s Scope) Access(controlPassword string, set credentials.Set) engine.Access {
	return engine.Access{
		ControlPassword: controlPassword,
		TrustedCAs:      set.Trusted(),
		Guest:           set.Guest,
		Peer:            set.TLS,
		Hostname:        func(m *plan.Member) string { return s.ObjectName(m) + s.memberDomain() },
		MemberAt: func(hostname string) (string, bool) {
			pod, domain, _ := strings.Cut(hostname, ".")
			// Any domain will do, since a node may be remembered for longer than the spec has its own.
			inDomain := "."+domain == s.memberDomain() || strings.HasPrefix(domain, s.Cluster.GetNamespace()+".")
			number, numbered := numberAfter(s.BaseName(), pod)
			return plan.MemberName(s.Cluster.GetName(), number), inDomain && numbered
		},
	}
}

// numberAfter reads N from "prefix-N".
func numberAfter(prefix, name string) (int, bool) {
	digits, found := strings.CutPrefix(name, prefix+"-")
	number, err := strconv.Atoi(digits)
	return number, found && err == nil && number >= 0
}

// Selector matches every object of the cluster, also those kept from an earlier life.
func (s Scope) Selector() map[string]string {
	return map[string]string{LabelEngine: s.Engine.Name(), LabelCluster: s.Cluster.GetName()}
}

func (s Scope) selectorOf(role string) map[string]string {
	selector := s.Selector()
	selector[LabelRole] = role
	return selector
}

// OperatorSelector matches the operator's pods, by the labels that the chart gives them.
func OperatorSelector() map[string]string {
	return map[string]string{"app.kubernetes.io/name": "theseus", "app.kubernetes.io/component": "operator"}
}

// Key names an object in the cluster's namespace.
func (s Scope) Key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: s.Cluster.GetNamespace(), Name: name}
}

// Includes tells that the object is one of this cluster's, and not a stranger's with the same name.
func (s Scope) Includes(object metav1.Object) bool {
	labels := object.GetLabels()
	return labels[LabelEngine] == s.Engine.Name() && labels[LabelCluster] == s.Cluster.GetName()
}

func (s Scope) meta(name string) metav1.ObjectMeta {
	labels := s.Selector()
	labels[LabelClusterID] = s.ID
	labels["app.kubernetes.io/managed-by"] = "theseus"
	return metav1.ObjectMeta{Name: name, Namespace: s.Cluster.GetNamespace(), Labels: labels, Annotations: map[string]string{}}
}

// Meta is for an object that is no member's, and is named after the cluster.
func (s Scope) Meta(suffix string) metav1.ObjectMeta { return s.meta(s.BaseName() + "-" + suffix) }

func (s Scope) memberMeta(m *plan.Member) metav1.ObjectMeta {
	meta := s.meta(s.ObjectName(m))
	meta.Labels[LabelRole] = RoleMember
	meta.Labels[LabelMember] = m.Name
	meta.Labels[LabelGroup] = m.Group
	meta.Labels[LabelZone] = m.Zone
	if m.StandsFor != "" {
		meta.Annotations[AnnotationStandsFor] = m.StandsFor
	}
	if m.Leaving {
		meta.Annotations[AnnotationLeaving] = "true"
	}
	return meta
}
