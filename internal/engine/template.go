package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

// Template is the user's inputs to a member's pod. Its JSON form is stored in status.
type Template struct {
	Image     string                      `json:"image"`
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`
	Pod       *v1alpha1.PodTemplate       `json:"podTemplate,omitempty"`
	Exporter  *v1alpha1.Exporter          `json:"exporter,omitempty"`
	External  *v1alpha1.ExternalAccess    `json:"external,omitempty"`
	Storage   *v1alpha1.Storage           `json:"storage,omitempty"`
	Settings  plan.Settings               `json:"settings,omitempty"`
}

// Name identifies the whole template.
func (t Template) Name() string { return digest(t) }

// Revision identifies the inputs that only a new pod can deliver. It must be the same in every
// release, or an upgrade of Theseus would restart databases.
func (t Template) Revision() string {
	t.Settings, t.Storage = nil, nil
	return digest(t)
}

// Target describes a member that is up to date with the template.
func (t Template) Target() plan.Target {
	target := plan.Target{Template: t.Name(), Revision: t.Revision(), Image: t.Image, Settings: t.Settings}
	if t.Storage != nil {
		target.Volume = &plan.Volume{Bytes: t.Storage.Size.Value(), Class: t.Storage.StorageClassName}
	}
	return target
}

// JSON is the form in which the template is stored.
func (t Template) JSON() string {
	encoded, _ := json.Marshal(t) // it was decoded from JSON
	return string(encoded)
}

// digest hashes the template's values in order of their paths. It leaves out empty objects and
// the order of fields, which a newer Kubernetes library may write differently. An empty selector
// counts, since it selects all.
func digest(t Template) string {
	sum := sha256.Sum256([]byte(strings.Join(leaves("", json.RawMessage(t.JSON())), "\n")))
	return hex.EncodeToString(sum[:6])
}

func leaves(path string, value json.RawMessage) []string {
	var (
		found  []string
		fields map[string]json.RawMessage
		items  []json.RawMessage
	)
	switch {
	case string(value) == "{}" && strings.HasSuffix(path, `Selector"`):
		found = []string{path}
	case json.Unmarshal(value, &fields) == nil:
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			found = append(found, leaves(path+"."+strconv.Quote(name), fields[name])...)
		}
	case json.Unmarshal(value, &items) == nil:
		for i, item := range items {
			found = append(found, leaves(path+"."+strconv.Itoa(i), item)...)
		}
		found = append(found, path+"#"+strconv.Itoa(len(items)))
	default:
		found = []string{path + "=" + string(value)}
	}
	return found
}
