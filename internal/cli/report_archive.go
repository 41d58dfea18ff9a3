package cli

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"theseus.dev/theseus/internal/redact"
)

// archive keeps all in memory until the end, since a secret that is found last may be in what came first.
type archive struct {
	redactor  redact.Redactor
	documents map[string]redact.Document

	// mu guards what the readers of logs write.
	mu      sync.Mutex
	texts   map[string]string
	missing []string
}

func (a *archive) addDocument(path string, data []byte) (redact.Document, error) {
	document, err := a.redactor.Parse(data)
	if err != nil {
		return document, err
	}
	if a.documents == nil {
		a.documents = map[string]redact.Document{}
	}
	a.documents[path] = document
	return document, nil
}

func (a *archive) addText(path, text string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.texts == nil {
		a.texts = map[string]string{}
	}
	a.texts[path] = text
}

func (a *archive) miss(path string, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.missing = append(a.missing, path+": "+oneLine(err.Error()))
}

// save returns what is missing. It overwrites nothing, and leaves no half of a file.
func (a *archive) save(name string) (missing []string, err error) {
	for _, line := range slices.Sorted(slices.Values(a.missing)) {
		missing = append(missing, a.redactor.Text(line))
	}
	if len(missing) > 0 {
		a.addText("missing.txt", strings.Join(missing, "\n")+"\n")
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, fmt.Errorf("%w: name another with --file", err)
	}
	if err := errors.Join(a.write(file), file.Close()); err != nil {
		return nil, errors.Join(err, os.Remove(name))
	}
	return missing, nil
}

func (a *archive) write(w io.Writer) (err error) {
	files := map[string][]byte{}
	for path, text := range a.texts {
		files[path] = []byte(a.redactor.Text(text))
	}
	for path, document := range a.documents {
		if files[path], err = a.redactor.YAML(document); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	zipped := zip.NewWriter(w)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		entry, err := zipped.CreateHeader(&zip.FileHeader{Name: path, Method: zip.Deflate, Modified: time.Now()})
		if err != nil {
			return err
		}
		if _, err := entry.Write(files[path]); err != nil {
			return err
		}
	}
	return zipped.Close()
}
