// Package manifest reads resources from files, and judges them as the API server would.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"theseus.dev/theseus/internal/engine"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// MaxBytes limits one file. It leaves room for a whole rendered chart around our resources.
const MaxBytes = 8 << 20

// Read returns the Theseus resources in the files and directories, in order. There may be none.
// Each is valid as a first creation.
func Read(engines []engine.Kind, paths []string, stdin io.Reader) ([]*Resource, error) {
	resources, err := readEach(paths, stdin, func(source string, input io.Reader) ([]*Resource, error) {
		return parse(engines, source, input)
	})
	if err != nil {
		return nil, err
	}
	return resources, Distinct(resources)
}

// Parse is Read for text that is in no file. Source names it in errors.
func Parse(engines []engine.Kind, source string, text []byte) ([]*Resource, error) {
	return parse(engines, source, bytes.NewReader(text))
}

// parser reads one file, which source names.
type parser[T any] func(source string, input io.Reader) ([]T, error)

func readEach[T any](paths []string, stdin io.Reader, parse parser[T]) ([]T, error) {
	files, err := expand(paths)
	if err != nil {
		return nil, err
	}
	var all []T
	for _, file := range files {
		found, err := readFile(file, stdin, parse)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// expand replaces each directory by the manifests directly in it, as kubectl does.
func expand(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		if info, err := os.Stat(path); path == Stdin || err != nil || !info.IsDir() {
			files = append(files, path)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		for _, entry := range slices.DeleteFunc(entries, notManifest) {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	return files, nil
}

func notManifest(entry os.DirEntry) bool {
	extension := strings.ToLower(filepath.Ext(entry.Name()))
	hidden := strings.HasPrefix(entry.Name(), ".")
	return entry.IsDir() || hidden || !slices.Contains([]string{".yaml", ".yml", ".json"}, extension)
}

func readFile[T any](path string, stdin io.Reader, parse parser[T]) ([]T, error) {
	if path == Stdin {
		return parse("standard input", stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return parse(path, file)
}

func parse(engines []engine.Kind, source string, input io.Reader) ([]*Resource, error) {
	text, err := readText(input)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	objects, err := decode(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	resources := make([]*Resource, len(objects))
	problems := make([]error, len(objects))
	for i, object := range objects {
		resources[i], problems[i] = newResource(engines, source, object)
	}
	return resources, errors.Join(problems...)
}

func readText(input io.Reader) ([]byte, error) {
	utf8 := transform.NewReader(input, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(utf8, MaxBytes+1))
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("is larger than the limit of %d MiB", MaxBytes>>20)
	}
	return text, err
}

// Distinct refuses a resource that is given twice.
func Distinct(resources []*Resource) error {
	sources := map[string]string{}
	for _, r := range resources {
		if first, twice := sources[r.String()]; twice {
			return r.Refuse(fmt.Errorf("is also in %s: keep only one", first))
		}
		sources[r.String()] = r.Source
	}
	return nil
}
