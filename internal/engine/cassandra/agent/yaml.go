package cassandraagent

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// mapping is the top of cassandra.yaml, or an object in it. Its values are nodes, so that those of
// the image are written as they were read.
type mapping map[string]*yaml.Node

func parseMapping(document []byte) (mapping, error) {
	var nodes map[string]yaml.Node
	err := yaml.Unmarshal(document, &nodes)
	m := mapping{}
	for key, node := range nodes {
		m[key] = &node
	}
	return m, err
}

func (m mapping) node() *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode}
	for _, key := range slices.Sorted(maps.Keys(m)) {
		node.Content = append(node.Content, text(key), m[key])
	}
	return node
}

// over returns the mapping with the keys that only base has, if that is one.
func (m mapping) over(base *yaml.Node) mapping {
	merged := mapping{}
	if base != nil && base.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(base.Content, 2) {
			merged[pair[0].Value] = pair[1]
		}
	}
	maps.Copy(merged, m)
	return merged
}

// text is always quoted: the server reads YAML 1.1, where many bare words are not strings.
func text(s string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: s}
}

func bare(s string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: s} }
func number(n int) *yaml.Node  { return bare(strconv.Itoa(n)) }
func truth(b bool) *yaml.Node  { return bare(strconv.FormatBool(b)) }

func list(items ...*yaml.Node) *yaml.Node { return &yaml.Node{Kind: yaml.SequenceNode, Content: items} }

// fromJSON keeps numbers digit for digit.
func fromJSON(value string) (*yaml.Node, error) {
	if !json.Valid([]byte(value)) {
		return nil, errors.New("its value is not JSON")
	}
	decoder := json.NewDecoder(strings.NewReader(value))
	decoder.UseNumber()
	var decoded any
	err := decoder.Decode(&decoded)
	return nodeOf(decoded), err
}

func nodeOf(decoded any) *yaml.Node {
	switch value := decoded.(type) {
	case nil:
		return bare("null")
	case string:
		return text(value)
	case []any:
		items := list()
		for _, item := range value {
			items.Content = append(items.Content, nodeOf(item))
		}
		return items
	case map[string]any:
		m := mapping{}
		for key, item := range value {
			m[key] = nodeOf(item)
		}
		return m.node()
	}
	return bare(fmt.Sprint(decoded))
}
