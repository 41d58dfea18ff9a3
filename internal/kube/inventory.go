package kube

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/internal/safety"
)

// Inventory is the pods and claims of one cluster.
type Inventory struct {
	// Pods and Claims are keyed by member.
	Pods   map[string]*corev1.Pod
	Claims map[string]*corev1.PersistentVolumeClaim
	Trial  *corev1.Pod
	// Workers are keyed by name.
	Workers map[string]*corev1.Pod
	// External holds, by name, the Services for outside clients. It is read only if the spec or a pod has use for them.
	External map[string]*corev1.Service
	// Remnant names an object of a deleted resource of the same name that has yet to go.
	Remnant string
}

// ReadCluster finds the members of a cluster. For a resource that does not exist yet,
// they are those whose volumes were kept. It leaves the zones out.
func ReadCluster(ctx context.Context, reader client.Reader, e engine.Engine, c v1alpha1.Cluster) (*plan.Cluster, error) {
	scope := Scope{Engine: e, Cluster: c}
	inventory, err := scope.List(ctx, reader)
	if err != nil {
		return nil, err
	}
	return scope.Members(inventory, time.Now()), nil
}

// List reads the cluster's pods and claims.
func (s Scope) List(ctx context.Context, reader client.Reader) (Inventory, error) {
	var pods corev1.PodList
	var claims corev1.PersistentVolumeClaimList
	for _, list := range []client.ObjectList{&pods, &claims} {
		if err := reader.List(ctx, list, client.InNamespace(s.Cluster.GetNamespace()), client.MatchingLabels(s.Selector())); err != nil {
			return Inventory{}, fmt.Errorf("listing the pods and claims of %s: %w", s.Cluster.GetName(), err)
		}
	}
	inv := Inventory{Pods: map[string]*corev1.Pod{}, Claims: map[string]*corev1.PersistentVolumeClaim{}, Workers: map[string]*corev1.Pod{}}
	for i := range pods.Items {
		switch pod := &pods.Items[i]; {
		case s.IsRemnant(pod):
			inv.Remnant = "pod " + pod.Name
		case pod.Name == s.trialName():
			inv.Trial = pod
		case pod.Labels[LabelRole] == RoleWorker:
			inv.Workers[pod.Name] = pod
		case s.IsMember(pod):
			inv.Pods[pod.Labels[LabelMember]] = pod
		}
	}
	for i := range claims.Items {
		switch claim := &claims.Items[i]; {
		case s.IsRemnant(claim):
			inv.Remnant = "claim " + claim.Name
		case s.IsMember(claim):
			inv.Claims[claim.Labels[LabelMember]] = claim
		}
	}
	inv.dropRemoved()
	var err error
	inv.External, err = s.listExternalIfUsed(ctx, reader, inv.Pods)
	return inv, err
}

// IsMember goes by name as well as by label, since a copy made for debugging has the same labels.
func (s Scope) IsMember(object metav1.Object) bool {
	number, numbered := numberAfter(s.BaseName(), object.GetName())
	return numbered && object.GetLabels()[LabelMember] == plan.MemberName(s.Cluster.GetName(), number)
}

// Objects returns those of a member's claim and pod that exist.
func (inv Inventory) Objects(member string) []client.Object {
	var objects []client.Object
	if claim := inv.Claims[member]; claim != nil {
		objects = append(objects, claim)
	}
	if pod := inv.Pods[member]; pod != nil {
		objects = append(objects, pod)
	}
	return objects
}

// Members joins the objects with the records in status. Either may be missing: status can be
// lost, and a member is recorded before its objects are made.
func (s Scope) Members(inv Inventory, now time.Time) *plan.Cluster {
	status := s.Cluster.CommonStatus()
	c := &plan.Cluster{
		Name: s.Cluster.GetName(), Time: now.Unix(), NextNumber: int(status.NextMember), Formed: status.Formed, Trial: s.readTrial(inv.Trial, now),
	}
	for _, grant := range status.Grants {
		c.Ledger = append(c.Ledger, safety.Grant(grant))
	}
	c.Ledger = withEvictable(c.Ledger, inv, now)
	records := map[string]v1alpha1.MemberStatus{}
	for _, record := range status.Members {
		records[record.Name] = record
	}
	names := slices.Concat(slices.Collect(maps.Keys(records)), slices.Collect(maps.Keys(inv.Pods)), slices.Collect(maps.Keys(inv.Claims)))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		m := s.member(name, records[name], inv, c.Ledger, now)
		c.NextNumber = max(c.NextNumber, m.Number+1)
		if gone := m.Leaving && m.Pod == nil && m.Claim == nil; !gone {
			c.Members = append(c.Members, m)
		}
	}
	slices.SortFunc(c.Members, func(a, b *plan.Member) int { return cmp.Compare(a.Number, b.Number) })
	return c
}

func (s Scope) member(name string, record v1alpha1.MemberStatus, inv Inventory, ledger safety.Ledger, now time.Time) *plan.Member {
	m := &plan.Member{
		Name: name, Group: record.Group, Zone: record.Zone, StandsFor: record.StandsFor, Identity: record.Identity,
		Joined: record.Joined, Leaving: record.Leaving, Template: record.Template,
	}
	if record.DownSince != nil {
		m.DownSince = record.DownSince.Unix()
	}
	m.Number, _ = numberAfter(s.Cluster.GetName(), name)
	for _, object := range inv.Objects(name) {
		m.Group, m.Zone = object.GetLabels()[LabelGroup], object.GetLabels()[LabelZone]
		m.StandsFor = object.GetAnnotations()[AnnotationStandsFor]
		m.Leaving = m.Leaving || object.GetAnnotations()[AnnotationLeaving] != ""
	}
	if claim := inv.Claims[name]; claim != nil {
		m.Claim, m.Identity = readClaim(claim), cmp.Or(m.Identity, claim.Annotations[AnnotationIdentity])
	}
	if pod := inv.Pods[name]; pod != nil {
		m.Pod = s.readPod(pod, now)
		if s.announcesOldAddress(pod, inv) {
			m.Pod.Revision = ""
		}
		// A granted pod is on its way out, and the record has the inputs of the next.
		if grant, _ := ledger.Find(name); grant.PodUID != m.Pod.UID || grant.Eviction {
			m.Template = pod.Annotations[AnnotationTemplate]
		}
	}
	return m
}

// Records is the members as status keeps them.
func Records(members []*plan.Member) []v1alpha1.MemberStatus {
	var records []v1alpha1.MemberStatus
	for _, m := range members {
		record := v1alpha1.MemberStatus{
			Name: m.Name, Group: m.Group, Zone: m.Zone, StandsFor: m.StandsFor, Identity: m.Identity,
			Joined: m.Joined, Leaving: m.Leaving, Template: m.Template,
		}
		if m.DownSince != 0 {
			record.DownSince = new(metav1.Unix(m.DownSince, 0))
		}
		records = append(records, record)
	}
	return records
}

// Recorded returns the members that status names. That is all there is in Kubernetes of a cluster of machines.
func Recorded(c v1alpha1.Cluster) *plan.Cluster {
	cluster := &plan.Cluster{Name: c.GetName()}
	for _, m := range c.CommonStatus().Members {
		cluster.Members = append(cluster.Members, &plan.Member{Name: m.Name, Group: m.Group, Zone: m.Zone, Joined: m.Joined, Leaving: m.Leaving})
	}
	return cluster
}
