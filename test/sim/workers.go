package sim

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/backup"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/kube"
)

const (
	kindBackup = "Backup"
	// restoreParts is more than are loaded at once.
	restoreParts = 6
)

// archive stands in for the workers' pods. They move no data here: a run judges only when they are started.
type archive struct {
	// endAt is by the UID of the pod.
	endAt map[string]time.Duration
	// loaded holds the parts of the restore that have been.
	loaded map[int]bool
	// copyingSince is when the Backup that is copying got its sources.
	copyingSince time.Duration
	asked        int
	calm         bool
	// leastWork is added to the time that each worker takes.
	leastWork time.Duration
}

func isWorker(object client.Object) bool {
	return object.GetLabels()[kube.LabelRole] == kube.RoleWorker
}

func (w *world) askForArchive(c v1alpha1.Cluster) {
	w.archive = &archive{endAt: map[string]time.Duration{}, loaded: map[int]bool{}}
	c.CommonSpec().Backup = &v1alpha1.BackupPolicy{URL: "s3://bucket", TimeoutSeconds: 3600, Retention: v1alpha1.Retention{Count: 1}}
	if w.Chance(0.4) {
		c.CommonSpec().Restore = &v1alpha1.Restore{URL: "s3://bucket/earlier"}
	}
}

func (w *world) askForBackup() {
	w.archive.asked++
	b := &v1alpha1.Backup{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: "backup" + strings.Repeat("i", w.archive.asked)}}
	b.Spec.Cluster = v1alpha1.ClusterReference{Kind: w.kind, Name: key.Name}
	w.Logf("Backup %s is asked for", b.Name)
	w.store.add(b)
}

func (w *world) backups() (all []*v1alpha1.Backup) {
	for _, name := range w.store.table(kindBackup).objects.names() {
		b, _ := w.store.table(kindBackup).objects[name].(*v1alpha1.Backup)
		all = append(all, b)
	}
	return all
}

func (w *world) stepWorkers() {
	if w.archive == nil {
		return
	}
	for _, name := range w.store.table(kindPod).objects.names() {
		switch pod := w.store.pod(name); {
		case !isWorker(pod):
		case pod.DeletionTimestamp != nil || w.isOrphan(pod):
			w.store.drop(pod)
		case len(pod.Status.ContainerStatuses) == 0:
			w.archive.endAt[string(pod.UID)] = w.Within(Pick(w.Env, time.Second, 10*time.Second)) + w.archive.leastWork
			w.reportWorker(pod, corev1.ContainerState{Running: &corev1.ContainerStateRunning{}})
		case pod.Status.ContainerStatuses[0].State.Running != nil && w.Time >= w.archive.endAt[string(pod.UID)]:
			w.endWorker(pod)
		}
	}
	w.deliverCredentials()
}

func (w *world) reportWorker(pod *corev1.Pod, state corev1.ContainerState) {
	reported := *pod
	reported.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: pod.Spec.Containers[0].Name, State: state}}
	w.store.put(&reported)
}

func (w *world) endWorker(pod *corev1.Pod) {
	var order backup.Order
	_ = json.Unmarshal([]byte(pod.Annotations["theseus.dev/order"]), &order) // without one, no part is ever loaded
	if order.Task == backup.Stream {
		return
	}
	result, _ := json.Marshal(backup.Result{ID: backup.NewID(time.Time{}, "a"), Parts: restoreParts, Tasks: []backup.Task{backup.Prepare, backup.Load}})
	exit := &corev1.ContainerStateTerminated{Message: string(result), FinishedAt: metav1.NewTime(w.Now())}
	if !w.archive.calm && w.Chance(0.1) {
		exit.ExitCode, exit.Message = 1, "the bucket does not answer"
	} else if order.Task == backup.Load {
		w.archive.loaded[order.Part] = true
	}
	w.Logf("%s ends with status %d", pod.Name, exit.ExitCode)
	w.reportWorker(pod, corev1.ContainerState{Terminated: exit})
}

// deliverCredentials takes the place of the agents' receipts, which no model gives.
func (w *world) deliverCredentials() {
	secret, _ := w.store.table("Secret").objects[key.Name+"-"+w.container+"-control"].(*corev1.Secret)
	if secret == nil {
		return
	}
	if set, err := credentials.Parse(secret.Data[kube.CredentialsKey]); err == nil && !set.Delivered {
		if set.Delivered = true; !set.Closed && w.isRestoring() {
			w.Failf("half restored: the servers take logins with %d of %d parts", len(w.archive.loaded), restoreParts)
		}
		delivered := clone(secret)
		delivered.Data[kube.CredentialsKey] = set.JSON()
		w.store.put(delivered)
	}
}

func (w *world) isRestoring() bool {
	c := w.resource()
	return c != nil && c.CommonSpec().Restore != nil && len(w.archive.loaded) < restoreParts
}

func (w *world) copying() *v1alpha1.Backup {
	all := w.backups()
	if i := slices.IndexFunc(all, isCopying); i >= 0 {
		return all[i]
	}
	return nil
}

func isCopying(b *v1alpha1.Backup) bool {
	a := b.Status.Attempt
	return a != nil && a.Task == string(backup.Copy) && len(a.Sources) > 0 && a.Sources[0].Member != ""
}

// judgeArchive holds a write of status against the backups and the restore. An operator that
// looked before the copying began cannot know of it.
func (w *world) judgeArchive(before, after client.Object, looked time.Duration) {
	if b, is := after.(*v1alpha1.Backup); is {
		if old, _ := before.(*v1alpha1.Backup); isCopying(b) && !isCopying(old) {
			w.archive.copyingSince = w.Time
		}
		w.Logf("        Backup %s %s", b.Name, b.Status.Message)
		return
	}
	old, _ := before.(v1alpha1.Cluster)
	c, _ := after.(v1alpha1.Cluster)
	if status := c.CommonStatus(); w.isRestoring() && (meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionReady) || meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionAvailable)) {
		w.Failf("half restored: status looks well with %d of %d parts", len(w.archive.loaded), restoreParts)
	}
	b := w.copying()
	if b == nil || looked <= w.archive.copyingSince {
		return
	}
	for _, step := range c.CommonStatus().Steps {
		isNew := !slices.ContainsFunc(old.CommonStatus().Steps, func(s v1alpha1.StepStatus) bool { return s.Action == step.Action && s.Member == step.Member })
		if isNew && slices.Contains([]string{"move-slots", "decommission", "cleanup", "add", "remove", "evict", "stop"}, step.Action) {
			w.Failf("no exclusion: %s %s begins while Backup %s is copying", step.Action, step.Member, b.Name)
		}
	}
}

// unmetBackups lets one fail only for a reason that the run has given.
func (w *world) unmetBackups() string {
	for _, b := range w.backups() {
		if !b.Finished() || strings.Contains(b.Status.Message, "took longer") {
			return "Backup " + b.Name + " " + b.Status.Message
		}
	}
	return ""
}
