package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	goyaml "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"theseus.dev/theseus/api/v1alpha1"
)

// maxResourceBytes is the most that an API server takes in one request.
const maxResourceBytes = 3 << 20

// decode returns the objects of our group in a stream of YAML documents, of which JSON is a case.
func decode(text []byte) ([]*unstructured.Unstructured, error) {
	return decodeEach(text, decodeDocument)
}

// decodeEach looks at syntax trees first, since they know their lines and do not expand aliases.
func decodeEach[T any](text []byte, convert func(root *goyaml.Node) ([]T, error)) ([]T, error) {
	var objects []T
	for decoder := goyaml.NewDecoder(bytes.NewReader(unescapeJSON(text))); ; {
		var document goyaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, explainSyntax(text, err)
		}
		found, err := convert(document.Content[0])
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
}

// oddText is a fence of Markdown, or what an editor hides, such as a tab or a no-break space.
var oddText = regexp.MustCompile("^```\\w*|[^\\pL\\pM\\pN\\pP\\pS \r\n]")

// explainSyntax never quotes the whole line, which may be a Secret's.
func explainSyntax(text []byte, err error) error {
	if strings.Contains(err.Error(), "unknown anchor") {
		return errors.New("yaml: a value begins with *, and names no anchor: put it in quotes")
	}
	// The parser gives the line only in its message, and not at all for the first.
	number := 1
	_, _ = fmt.Sscanf(err.Error(), "yaml: line %d:", &number)
	var odd []byte
	for line := range bytes.Lines(text) {
		// The cause may be in the line before.
		if number--; number < 0 || odd != nil {
			break
		} else if number <= 1 {
			odd = oddText.Find(line)
		}
	}
	if odd != nil {
		err = fmt.Errorf("%w, at or near %.20q", err, odd)
	}
	return fmt.Errorf("%w: write plain YAML or JSON, with ordinary spaces and no tabs", err)
}

// unescapeJSON rewrites \/, which some JSON writers emit and the YAML parser does not know.
func unescapeJSON(text []byte) []byte {
	if !json.Valid(text) {
		return text
	}
	return []byte(strings.NewReplacer(`\\`, `\\`, `\/`, `/`).Replace(string(text)))
}

func decodeDocument(root *goyaml.Node) ([]*unstructured.Unstructured, error) {
	if !isOurs(root) && !isList(root) {
		return nil, nil
	}
	document, err := checkedObject(root, isList(root))
	if err != nil {
		return nil, err
	}
	if !isList(root) {
		return []*unstructured.Unstructured{document}, nil
	}
	return ourItems(document)
}

func checkedObject(root *goyaml.Node, list bool) (*unstructured.Unstructured, error) {
	check := treeCheck{limit: maxResourceBytes}
	if list {
		check.limit = MaxBytes
	}
	if err := check.visit(root, "", 0); err != nil {
		return nil, err
	}
	document, err := toObject(root)
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", root.Line, err)
	}
	return document, nil
}

// toObject converts as kubectl does, for which yes and no are booleans.
func toObject(root *goyaml.Node) (*unstructured.Unstructured, error) {
	simplify(root)
	text, err := goyaml.Marshal(root)
	if err != nil {
		return nil, err
	}
	data, err := yaml.YAMLToJSON(text)
	if err != nil {
		return nil, err
	}
	object := &unstructured.Unstructured{}
	return object, utiljson.Unmarshal(data, &object.Object)
}

// simplify leaves only forms that keep their meaning when the tree is written out again.
func simplify(node *goyaml.Node) {
	node.HeadComment, node.LineComment, node.FootComment = "", "", ""
	if node.Kind == goyaml.ScalarNode && node.Tag == "!!null" {
		node.Value = "null"
	}
	if node.Style&(goyaml.LiteralStyle|goyaml.FoldedStyle|goyaml.SingleQuotedStyle) != 0 {
		node.Style = node.Style&goyaml.TaggedStyle | goyaml.DoubleQuotedStyle
	}
	for _, inner := range node.Content {
		simplify(inner)
	}
}

func ourItems(document *unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	list, err := document.ToList()
	if err != nil {
		return nil, err
	}
	var items []*unstructured.Unstructured
	for _, item := range list.Items {
		if inOurGroup(item.GetAPIVersion()) {
			items = append(items, &item)
		}
	}
	return items, nil
}

// isOurs also claims a document with no apiVersion that names a kind like ours, so that a slip there
// is reported and not skipped. With another group, the same kind belongs to another operator.
func isOurs(root *goyaml.Node) bool {
	apiVersion := child(root, "apiVersion").Value
	return inOurGroup(apiVersion) || !strings.Contains(apiVersion, "/") && hasSchema(child(root, "kind").Value)
}

func inOurGroup(apiVersion string) bool {
	group, _, _ := strings.Cut(apiVersion, "/")
	return strings.EqualFold(strings.TrimSpace(group), v1alpha1.GroupVersion.Group)
}

func isList(root *goyaml.Node) bool {
	kind := child(root, "kind").Value
	listKind := kind == "List" || strings.HasSuffix(kind, "List") && isOurs(root)
	return listKind && child(root, "items").Kind == goyaml.SequenceNode
}

// child returns the value of a key, or an empty node.
func child(mapping *goyaml.Node, key string) *goyaml.Node {
	for i := 0; mapping.Kind == goyaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return &goyaml.Node{}
}
