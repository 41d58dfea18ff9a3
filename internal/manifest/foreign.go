package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	goyaml "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Document is a document of any kind.
type Document struct {
	// Source names the file.
	Source                 string
	APIVersion, Kind, Name string
	// JSON has nothing that a server adds. It is nil if the document was not wanted.
	JSON []byte
}

// Wanted chooses the documents whose content is read, and so must be sound.
type Wanted func(apiVersion, kind string) bool

// ReadForeign is Read for the resources of other tools. It returns every document that is not empty.
func ReadForeign(paths []string, stdin io.Reader, wanted Wanted) ([]Document, error) {
	return readEach(paths, stdin, func(source string, input io.Reader) (documents []Document, err error) {
		text, err := readText(input)
		if err == nil {
			documents, err = decodeEach(text, foreignReader{source, wanted}.decode)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
		return documents, nil
	})
}

type foreignReader struct {
	source string
	wanted Wanted
}

func (r foreignReader) decode(root *goyaml.Node) ([]Document, error) {
	apiVersion, kind := child(root, "apiVersion").Value, child(root, "kind").Value
	list := strings.HasSuffix(kind, "List") && child(root, "items").Kind == goyaml.SequenceNode
	if root.Tag == "!!null" {
		return nil, nil
	}
	if !list && !r.wanted(apiVersion, kind) {
		return []Document{{Source: r.source, APIVersion: apiVersion, Kind: kind, Name: child(child(root, "metadata"), "name").Value}}, nil
	}
	object, err := checkedObject(root, list)
	if err != nil {
		return nil, err
	}
	if !list {
		return r.documents(*object)
	}
	items, err := object.ToList()
	if err != nil {
		return nil, err
	}
	return r.documents(items.Items...)
}

func (r foreignReader) documents(objects ...unstructured.Unstructured) (documents []Document, err error) {
	for _, object := range objects {
		d := Document{Source: r.source, APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Name: object.GetName()}
		if r.wanted(d.APIVersion, d.Kind) {
			dropServerFields(&object)
			if d.JSON, err = json.Marshal(object.Object); err != nil {
				return nil, err
			}
		}
		documents = append(documents, d)
	}
	return documents, nil
}

// MapToJSON converts a YAML map that a resource holds as text, within the limits of a resource.
func MapToJSON(text string) ([]byte, error) {
	objects, err := decodeEach([]byte(text), func(root *goyaml.Node) ([]*unstructured.Unstructured, error) {
		object, err := checkedObject(root, false)
		return []*unstructured.Unstructured{object}, err
	})
	if err != nil {
		return nil, err
	}
	if len(objects) != 1 {
		return nil, errors.New("is not one document")
	}
	return json.Marshal(objects[0].Object)
}
