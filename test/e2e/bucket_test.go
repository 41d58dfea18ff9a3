//go:build e2e

package e2e

import (
	"path"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/backup"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/test/lab"
	"theseus.dev/theseus/test/s3test"
	"theseus.dev/theseus/test/writes"
)

// bucket is all that a test keeps when it destroys a cluster.
type bucket struct {
	*s3test.Server
	key *age.X25519Identity
}

func newBucket(t *testing.T) bucket {
	t.Helper()
	skipIfItNeedsTheLab(t)
	key, err := age.GenerateX25519Identity()
	if err != nil {
		t.Fatal(err)
	}
	b := bucket{s3test.Start(t, lab.HubIP), key}
	b.Setenv(t)
	return b
}

// access gives the namespace the Secrets "bucket" and "key", and names the first.
func (c *cluster) access(b bucket) v1alpha1.BucketAccess {
	c.t.Helper()
	c.putSecret("bucket", b.Credentials())
	c.putSecret("key", map[string]string{backup.IdentityKey: "# a comment, as age-keygen writes one\n" + b.key.String() + "\n"})
	return v1alpha1.BucketAccess{CredentialsSecretName: "bucket"}
}

func (c *cluster) policyFor(b bucket) *v1alpha1.BackupPolicy {
	c.t.Helper()
	return &v1alpha1.BackupPolicy{URL: v1alpha1.BucketURL(b.URL("all")), BucketAccess: c.access(b)}
}

func (c *cluster) restoreFrom(b bucket, url string) *v1alpha1.Restore {
	c.t.Helper()
	return &v1alpha1.Restore{URL: v1alpha1.BucketURL(url), BucketAccess: c.access(b)}
}

func perSecond(bytes string) *resource.Quantity { return new(resource.MustParse(bytes)) }

// beginBackup returns its name at once.
func (c *cluster) beginBackup() string {
	c.t.Helper()
	return strings.Fields(c.theseus("backup", name, "--no-wait"))[1]
}

func (c *cluster) backupStatus(name string) v1alpha1.BackupStatus {
	c.t.Helper()
	b := &v1alpha1.Backup{}
	c.must(c.Client.Get(c.ctx(), c.Key(name), b))
	return b.Status
}

func (c *cluster) awaitBackup(name string) (status v1alpha1.BackupStatus) {
	c.t.Helper()
	c.await("Backup "+name+" to end", func() bool {
		status = c.backupStatus(name)
		return status.FinishedAt != nil
	})
	c.t.Logf("Backup %s %s after %s: %s, %d bytes uploaded; failed attempts: %v", status.Phase, status.Message, status.Duration, status.Size, status.UploadedBytes, status.Failures)
	c.wantEqual("the phase of Backup "+name, status.Phase, v1alpha1.PhaseSucceeded)
	return status
}

func (c *cluster) backUp() v1alpha1.BackupStatus {
	c.t.Helper()
	return c.awaitBackup(c.beginBackup())
}

// workers lists the running pods of a task.
func (c *cluster) workers(task backup.Task) []corev1.Pod {
	c.t.Helper()
	var pods corev1.PodList
	c.must(c.Client.List(c.ctx(), &pods, client.InNamespace(c.Namespace), client.MatchingLabels{kube.LabelRole: kube.RoleWorker}))
	return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool {
		return !strings.Contains(pod.Name, "-"+string(task)+"-") || pod.Status.Phase != corev1.PodRunning || pod.DeletionTimestamp != nil
	})
}

// awaitUpload returns the sources once the given attempt, from 0, is copying.
func (c *cluster) awaitUpload(name string, attempt int) (sources []v1alpha1.BackupSource) {
	c.t.Helper()
	c.await("the upload to be under way", func() bool {
		status := c.backupStatus(name)
		if status.FinishedAt != nil || len(status.Failures) > attempt {
			c.t.Fatalf("Backup %s is past that attempt: %s %v", name, status.Message, status.Failures)
		}
		if status.Attempt != nil && len(status.Failures) == attempt {
			sources = status.Attempt.Sources
		}
		return len(sources) > 0 && len(c.workers(backup.Copy)) == len(sources)
	})
	return sources
}

// acknowledgedSoFar returns the checkers of all earlier writes. The load goes on.
func (l *load) acknowledgedSoFar() []*writes.Checker {
	l.next()
	return slices.Clone(l.checkers[:len(l.checkers)-1])
}

func (c *cluster) wantRestored(checkers []*writes.Checker, store writes.Store) {
	c.t.Helper()
	acknowledged := 0
	for _, checker := range checkers {
		report, err := checker.VerifyIn(c.ctx(), store)
		c.must(err)
		if acknowledged += report.Acknowledged; report.Missing > 0 {
			c.t.Error(report)
		}
	}
	c.t.Logf("looked for %d acknowledged writes through another client", acknowledged)
}

// listed returns the URLs that the bucket has, by the CLI's word.
func (c *cluster) listed(b bucket) (urls []string) {
	c.t.Helper()
	var listing struct{ Backups []struct{ URL string } }
	printed, err := c.Lab.Command(c.ctx(), "theseus", "backup", "list", b.URL(""), "-o", "json").Output()
	c.must(err)
	c.decode(string(printed), &listing)
	for _, entry := range listing.Backups {
		urls = append(urls, entry.URL)
	}
	return urls
}

// filesOf returns the keys of a backup's files in the bucket, the largest first.
func (c *cluster) filesOf(url string) (keys []string) {
	c.t.Helper()
	location, err := backup.ParseLocation(url)
	c.must(err)
	store, err := backup.Open(c.ctx(), location)
	c.must(err)
	defer store.Close()
	m, err := store.Resolve(c.ctx())
	c.must(err)
	for _, f := range slices.SortedFunc(slices.Values(m.Files()), func(a, b backup.File) int { return int(b.Bytes - a.Bytes) }) {
		keys = append(keys, store.Path(f))
	}
	return keys
}

// wantNoRemains checks that the bucket has nothing but these backups, and the newest one's notes.
func (c *cluster) wantNoRemains(b bucket, urls ...string) {
	c.t.Helper()
	c.wantEqual("the backups in the bucket", c.listed(b), urls)
	var used []string
	for _, url := range urls {
		used = append(used, c.filesOf(url)...)
	}
	newest, err := backup.ParseLocation(urls[len(urls)-1])
	c.must(err)
	for _, key := range b.Keys(c.t, newest.Folder+"/") {
		if !slices.Contains(used, key) && path.Base(key) != "manifest.json" && path.Dir(key) != path.Join(newest.Folder, newest.ID, "parts") {
			c.t.Errorf("%s is left in the bucket", key)
		}
	}
	c.wantEqual("unfinished uploads", b.Uploads(c.t), 0)
}

// wantRefused waits for a restore to stall with the words, with the cluster closed.
func (c *cluster) wantRefused(words string) {
	c.t.Helper()
	c.awaitCondition(v1alpha1.ConditionStalled, "RestoreFailed", words)
	c.t.Log(c.condition(v1alpha1.ConditionStalled).Message)
	for _, kind := range []string{v1alpha1.ConditionReady, v1alpha1.ConditionAvailable} {
		c.wantEqual(kind, string(c.condition(kind).Status), "False")
	}
	c.wantEqual("the Service's endpoints", c.kubectl("get", "endpointslices", "-l", "kubernetes.io/service-name="+name+"-"+c.engine.Name(), "-o", "jsonpath={..addresses}"), "")
}

// awaitRestored waits out the stall of a fault that has been mended.
func (c *cluster) awaitRestored() {
	c.t.Helper()
	c.stage("restore", func() { c.awaitCondition(v1alpha1.ConditionReady, "Settled", "") })
	c.await("the workers to go", func() bool {
		return c.kubectl("get", "pods", "-l", kube.LabelRole+"="+kube.RoleWorker, "-o", "name") == "" || c.resource().CommonSpec().Backup != nil
	})
}
