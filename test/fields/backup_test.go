package fields

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"theseus.dev/theseus/api/v1alpha1"
)

func TestABackupIsTakenByTheClusterThatItNames(t *testing.T) {
	r := row{kind: "RedisCluster"}
	for cluster, want := range map[v1alpha1.ClusterReference]bool{
		{Kind: r.kind, Name: "db"}: true, {Kind: r.kind, Name: "other"}: false, {Kind: "CassandraCluster", Name: "db"}: false,
	} {
		w := r.create(t, tree{"image": "redis:8.8.0", "shards": 1, "backup": tree{"url": "s3://bucket"}}).settle()
		w.Add(&v1alpha1.Backup{ObjectMeta: metav1.ObjectMeta{Name: "now"}, Spec: v1alpha1.BackupSpec{Cluster: cluster}})
		w.Run(time.Minute)
		if taken := len(w.Workers(0)) > 0; taken != want {
			t.Errorf("whether a Backup of %v is taken: %t", cluster, taken)
		}
	}
}
