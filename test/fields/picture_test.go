package fields

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/kube"
)

// picture is a world, without what depends on the way by which it came about.
type picture []string

// bookkeeping lists the annotations that tell members apart or hash inputs. A hash would lend an effect to a field that has none.
var bookkeeping = []string{
	kube.AnnotationNextMember, kube.AnnotationIdentity, kube.AnnotationStandsFor, kube.AnnotationRevision, kube.AnnotationTemplate, kube.AnnotationCredentials,
}

var (
	incidental = regexp.MustCompile(strings.Join([]string{
		`(db|redis|cassandra|foundationdb|workers|machine|uid)-\d+|--number=\d+|group":"\d+`, // numbers of members, machines, objects and shards
		`\b3[01]\d{3}\b|198\.51\.100\.\d+`,                                                   // node ports, and balancers' addresses
		`2030\d{4}[-T]\d{6}|-\d-[0-9a-f]{6}\b`,                                               // IDs of backups and of workers
		`\w+:\w+@`,                                                                           // the ID in a connection string
	}, "|"))
	// generated matches PEM blocks, hashes and random words.
	generated = regexp.MustCompile(`-----BEGIN[A-Z ]+-----[^-]+-----END[A-Z ]+-----|[0-9a-f]{64}|[A-Z2-7]{26}`)
	oneLine   = strings.NewReplacer("\n", "", `\n`, "")
)

func (w world) picture(workers []client.Object) picture {
	p := picture(w.Servers())
	for _, object := range w.Objects() {
		if name := object.GetName(); name != "a" && name != "b" {
			p = append(p, describe(object))
		}
	}
	for _, worker := range workers {
		if line := describe(worker); !slices.Contains(p, line) {
			p = append(p, line)
		}
	}
	slices.Sort(p)
	return p
}

func describe(object client.Object) string {
	annotations := maps.Clone(object.GetAnnotations())
	maps.DeleteFunc(annotations, func(key, _ string) bool { return slices.Contains(bookkeeping, key) })
	meta := metav1.ObjectMeta{Name: object.GetName(), Labels: object.GetLabels(), Annotations: annotations, Finalizers: object.GetFinalizers()}
	return incidental.ReplaceAllString(fmt.Sprintf("%T %s %s", object, encode(meta), encode(content(object))), "#")
}

func content(object client.Object) any {
	switch o := object.DeepCopyObject().(type) {
	case v1alpha1.Cluster: // its spec would differ whatever the operator made of it
		if backups := o.CommonStatus().Backups; backups != nil {
			return backups.NextRun
		}
		return nil
	case *v1alpha1.Backup:
		return o.Status.Phase
	case *corev1.Pod:
		o.Spec.NodeName = ""
		return o.Spec
	case *corev1.Secret:
		return secrets(o)
	default:
		if spec := reflect.ValueOf(o).Elem().FieldByName("Spec"); spec.IsValid() {
			return spec.Interface()
		}
		return nil
	}
}

// secrets names what came from a given Secret, and blanks what Theseus made up.
func secrets(secret *corev1.Secret) map[string]string {
	values := map[string]string{}
	for key, value := range secret.Data {
		values[key] = generated.ReplaceAllStringFunc(string(value), origin)
	}
	if values[kube.CredentialsKey] != "" { // the control Secret keeps a CA that it has once made
		delete(values, kube.CAKey)
		delete(values, kube.CAPrivateKey)
	}
	return values
}

func origin(value string) string {
	objects, _ := given() // a world has been made with them
	for _, object := range objects {
		secret, _ := object.(*corev1.Secret)
		if secret == nil {
			continue
		}
		for key, known := range secret.Data {
			if oneLine.Replace(value) == oneLine.Replace(string(known)) || value == credentials.NewPassword(string(known)).SHA256 {
				return key + " of " + secret.Name
			}
		}
	}
	return "generated"
}

// diff is empty for pictures that are the same.
func (p picture) diff(other picture) string {
	if slices.Equal(p, other) {
		return ""
	}
	split := func(p picture) []string { return strings.Split(strings.Join(p, ","), ",") }
	return cmp.Diff(split(p), split(other))
}
