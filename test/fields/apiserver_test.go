package fields

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/cassandra"
	"theseus.dev/theseus/internal/engine/fdb"
	"theseus.dev/theseus/internal/engine/kubeadm"
	"theseus.dev/theseus/internal/engine/redis"
	"theseus.dev/theseus/internal/manifest"
	"theseus.dev/theseus/test/apiserver"
	"theseus.dev/theseus/test/scenario"
)

var (
	engines = []engine.Kind{redis.Engine{}, cassandra.Engine{}, fdb.Engine{}, kubeadm.Engine{}}
	index   = regexp.MustCompile(`\[\d+]`)
	blamed  = regexp.MustCompile(`spec\.([\w.]+): `)
)

func document(kind, name string, spec tree) string {
	return encode(tree{"apiVersion": v1alpha1.GroupVersion.String(), "kind": kind, "metadata": tree{"name": name}, "spec": spec})
}

// read is the offline validator's verdict on a creation.
func read(kind string, spec tree) (*manifest.Resource, error) {
	resources, err := manifest.Read(engines, []string{manifest.Stdin}, strings.NewReader(document(kind, "db", spec)))
	if err != nil {
		return nil, err
	}
	return resources[0], nil
}

// server applies as `theseus apply` and GitOps tools do, so that a field is unset by leaving it out.
type server struct {
	client.Client
	// fresh holds, by manifest, the spec that a creation stores.
	fresh map[string]string
	count int
}

func TestMovesOnARealAPIServer(t *testing.T) {
	config := apiserver.Start(t)
	config.QPS = -1
	c, err := client.New(config, client.Options{FieldValidation: metav1.FieldValidationStrict})
	scenario.Check(t, err)
	s := &server{Client: c, fresh: map[string]string{}}
	for _, r := range table(t) {
		t.Run(r.name(), func(t *testing.T) { s.check(t, r) })
	}
}

// check takes one resource through the moves, and makes another only where one is refused.
func (s *server) check(t *testing.T, r row) {
	name := ""
	for _, m := range r.moves() {
		from, to := r.spec(t, m.from), r.spec(t, m.to)
		if name == "" {
			name = s.create(t, r, from)
		}
		stored, err := s.apply(t, r.kind, name, to)
		if m.to == nil && r.Needed != "" && err != nil {
			// An apply that empties an object, or drops a list's key, fails before any rule can say why.
			err = s.Create(t.Context(), object(t, r.kind, "lacking", to))
		}
		admitted, offlineErr := admit(t, r, from, to)
		if fix := r.fix(m); fix != "" {
			checkRefusal(t, cmp.Or(r.Blames, r.field), m.name+" on the API server", err, fix)
			checkRefusal(t, cmp.Or(r.Blames, r.field), m.name+" offline", offlineErr, fix)
			name = ""
			continue
		}
		if err := cmp.Or(err, offlineErr); err != nil {
			t.Fatalf("%s: %v", m.name, err)
		}
		if fresh := s.freshly(t, r.kind, to); stored != fresh || admitted != fresh {
			t.Errorf("%s stores\n%s\nand offline\n%s\nbut a creation stores\n%s", m.name, stored, admitted, fresh)
		}
	}
}

func (s *server) create(t *testing.T, r row, spec tree) (name string) {
	s.count++
	name = fmt.Sprint("case-", s.count)
	stored, err := s.apply(t, r.kind, name, spec)
	scenario.Check(t, err)
	if s.fresh[document(r.kind, "", spec)] = stored; r.Status != nil {
		patch := client.RawPatch(types.MergePatchType, []byte(encode(tree{"status": r.Status})))
		scenario.Check(t, s.Status().Patch(t.Context(), object(t, r.kind, name, spec), patch))
	}
	return name
}

func (s *server) freshly(t *testing.T, kind string, spec tree) string {
	key := document(kind, "", spec)
	if s.fresh[key] == "" {
		s.create(t, row{kind: kind}, spec)
	}
	return s.fresh[key]
}

func (s *server) apply(t *testing.T, kind, name string, spec tree) (stored string, err error) {
	o := object(t, kind, name, spec)
	err = s.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(o), client.FieldOwner("user"))
	return encode(o.Object["spec"]), err
}

func object(t *testing.T, kind, name string, spec tree) *unstructured.Unstructured {
	o := &unstructured.Unstructured{}
	scenario.Check(t, o.UnmarshalJSON([]byte(document(kind, name, spec))))
	o.SetNamespace("default")
	return o
}

// admit is the offline validator's verdict on a move.
func admit(t *testing.T, r row, from, to tree) (stored string, err error) {
	old, err := read(r.kind, from)
	scenario.Check(t, err)
	if r.Status != nil {
		old.Object.Object["status"] = r.Status
	}
	wanted, err := read(r.kind, to)
	if err != nil {
		return "", err
	}
	admitted, err := wanted.Admitted(old)
	if err != nil {
		return "", err
	}
	return encode(admitted.Object["spec"]), nil
}

// checkRefusal lets the message name the field, or an object or list that holds it.
func checkRefusal(t *testing.T, field, what string, err error, fix string) {
	text := index.ReplaceAllString(fmt.Sprint(err), "")
	for _, found := range blamed.FindAllStringSubmatch(text, -1) {
		if strings.HasPrefix(field+".", found[1]+".") && strings.Contains(text, fix) {
			return
		}
	}
	t.Errorf("%s: got %s; want a refusal that names spec.%s and says %q", what, text, field, fix)
}
