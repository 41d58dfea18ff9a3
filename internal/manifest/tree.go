package manifest

import (
	"fmt"
	"strings"

	goyaml "go.yaml.in/yaml/v3"
)

const (
	// maxDepth also ends an alias that contains itself.
	maxDepth = 100
	// nodeBytes is charged for each value, so that many empty ones count too.
	nodeBytes = 8
)

// treeCheck finds duplicate keys, and measures a document as if its aliases were expanded.
type treeCheck struct{ size, limit int }

func (c *treeCheck) visit(node *goyaml.Node, path string, depth int) error {
	if err := c.charge(node, depth); err != nil {
		return err
	}
	switch node.Kind {
	case goyaml.AliasNode:
		return c.visit(node.Alias, path, depth+1)
	case goyaml.MappingNode:
		return c.visitMapping(node, path, depth)
	default:
		for i, item := range node.Content {
			if err := c.visit(item, fmt.Sprintf("%.200s[%d]", path, i), depth+1); err != nil {
				return err
			}
		}
		return nil
	}
}

func (c *treeCheck) charge(node *goyaml.Node, depth int) error {
	if c.size += nodeBytes + len(node.Value); c.size > c.limit {
		return fmt.Errorf("line %d: the document, with any aliases expanded, is larger than the limit of %d MiB", node.Line, c.limit>>20)
	}
	if depth > maxDepth {
		return fmt.Errorf("line %d: nested more than %d deep", node.Line, maxDepth)
	}
	return nil
}

func (c *treeCheck) visitMapping(mapping *goyaml.Node, path string, depth int) error {
	lines := map[string]int{}
	for i, node := range mapping.Content {
		key := mapping.Content[i&^1]
		field := fmt.Sprintf("%.200s.%.200s", path, key.Value)
		if first, twice := lines[key.Value]; twice && node == key {
			return fmt.Errorf("line %d: %s: duplicate key, also on line %d: keep only one", key.Line, strings.TrimPrefix(field, "."), first)
		}
		lines[key.Value] = key.Line
		if err := c.visit(node, field, depth+1); err != nil {
			return err
		}
	}
	return nil
}
