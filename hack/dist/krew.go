package main

import (
	"os"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// krewPlugin is the part of krew's manifest that we fill in.
type krewPlugin struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Spec            krewSpec          `json:"spec"`
}

type krewSpec struct {
	Version          string         `json:"version"`
	ShortDescription string         `json:"shortDescription"`
	Description      string         `json:"description"`
	Platforms        []krewPlatform `json:"platforms"`
}

type krewPlatform struct {
	Selector metav1.LabelSelector `json:"selector"`
	URI      string               `json:"uri"`
	SHA256   string               `json:"sha256"`
	Bin      string               `json:"bin"`
}

func (r release) writeKrew() error {
	plugin := krewPlugin{
		TypeMeta: metav1.TypeMeta{APIVersion: "krew.googlecontainertools.github.com/v1alpha2", Kind: "Plugin"},
		Metadata: metav1.ObjectMeta{Name: "theseus"},
		Spec: krewSpec{
			Version:          r.version(),
			ShortDescription: "Plan and follow changes to database clusters",
			Description:      "Shows what a change would do to a cluster that the Theseus operator runs, applies it, and follows its progress.",
		},
	}
	for _, p := range r.platforms {
		sum, err := r.checksum(r.archiveName(p))
		if err != nil {
			return err
		}
		plugin.Spec.Platforms = append(plugin.Spec.Platforms, krewPlatform{
			Selector: metav1.LabelSelector{MatchLabels: map[string]string{"os": p.system(), "arch": p.arch()}},
			URI:      r.address(r.archiveName(p)), SHA256: sum, Bin: p.program(),
		})
	}
	text, err := yaml.Marshal(plugin)
	if err != nil {
		return err
	}
	return os.WriteFile(r.path("krew.yaml"), text, 0o644)
}

// address is a bare name if there is no URL. krew then needs --archive.
func (r release) address(file string) string {
	if r.url == "" {
		return file
	}
	return strings.TrimSuffix(r.url, "/") + "/" + file
}
