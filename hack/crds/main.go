// Command crds rewrites the definitions that controller-gen made, adding what markers cannot say.
package main

import (
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"theseus.dev/theseus/api/v1alpha1"
)

// ownedKeys lists, by kind, the settings that spec.config may not hold.
var ownedKeys = map[string][]string{
	"RedisCluster":        v1alpha1.RedisOwnedKeys(),
	"CassandraCluster":    v1alpha1.CassandraOwnedKeys(),
	"FoundationDBCluster": v1alpha1.FoundationDBOwnedKeys(),
}

// definition is a CustomResourceDefinition without the status that the real type always prints.
type definition struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta                            `json:"metadata"`
	Spec            apiextensionsv1.CustomResourceDefinitionSpec `json:"spec"`
}

func main() {
	for _, path := range os.Args[1:] {
		if err := rewrite(path); err != nil {
			log.Fatalf("%s: %v", path, err)
		}
	}
}

func rewrite(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var crd definition
	if err := yaml.UnmarshalStrict(data, &crd); err != nil {
		return err
	}
	for _, version := range crd.Spec.Versions {
		refine(version.Schema.OpenAPIV3Schema, crd.Spec.Names.Kind)
	}
	if data, err = yaml.Marshal(crd); err != nil {
		return err
	}
	return os.WriteFile(path, fmt.Appendf(nil, "# Made by `make generate`. DO NOT EDIT.\n---\n%s", data), 0o644)
}

func refine(root *schema, kind string) {
	edit(root, "metadata", declareName)
	for _, level := range []string{"spec", "spec.processes.storage", "spec.processes.log", "spec.processes.stateless"} {
		edit(root, level+".config", func(config *schema) { refuseKeys(config, ownedKeys[kind]) })
		edit(root, level+".storage.size", boundSize)
		edit(root, level+".resources", boundRequests)
	}
	for _, level := range []string{"spec.datacenters", "spec.datacenters.racks"} {
		edit(root, level+".storage.size", forbidShrinking)
	}
	edit(root, "spec.podTemplate.spec", dropCoreDescriptions)
	if kind != "FoundationDBCluster" {
		edit(root, "spec.updates.strategy", dropTransactionSystem)
	}
	walk(root, boundExponent)
}

// dropTransactionSystem takes the strategy away from a kind that has none.
func dropTransactionSystem(strategy *schema) {
	strategy.Enum = slices.DeleteFunc(strategy.Enum, func(value apiextensionsv1.JSON) bool {
		return string(value.Raw) == strconv.Quote(string(v1alpha1.StrategyReplaceTransactionSystem))
	})
}

// declareName lets a rule report its failure at metadata.name.
func declareName(metadata *schema) {
	metadata.Properties = map[string]schema{"name": {Type: "string"}}
}

// dropCoreDescriptions keeps the definition within the 256 KiB that `kubectl apply` can record.
func dropCoreDescriptions(podSpec *schema) {
	eachChild(podSpec, func(field *schema) {
		ours := field.Description
		walk(field, func(s *schema) { s.Description = "" })
		field.Description = ours
	})
}
