package lab

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// LoadImage puts an image on every worker under a tag. Workers that are off, or are added
// later, get it when they boot.
func (l *Lab) LoadImage(ctx context.Context, tag string, img v1.Image) error {
	return l.load(ctx, func(path string) error { return writeArchive(path, map[string]v1.Image{tag: img}) })
}

// LoadArchive is [Lab.LoadImage] for a file that `ctr images import` takes.
func (l *Lab) LoadArchive(ctx context.Context, file string) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return l.load(ctx, func(path string) error { return writeFile(path, content) })
}

// load adds the archive that place puts at path.
func (l *Lab) load(ctx context.Context, place func(path string) error) error {
	// Named by time, so that of two images with one tag the later wins everywhere.
	if err := place(l.path("images", fmt.Sprintf("%d.tar", time.Now().UnixNano()))); err != nil {
		return err
	}
	machines, err := l.Machines()
	if err != nil {
		return err
	}
	return each(ctx, slices.DeleteFunc(machines, func(m *Machine) bool { return !m.IsOn() }), (*Machine).loadImages)
}

func writeArchive(path string, images map[string]v1.Image) error {
	tagged := map[name.Tag]v1.Image{}
	for text, img := range images {
		tag, err := name.NewTag(text)
		if err != nil {
			return err
		}
		tagged[tag] = img
	}
	return create(path, 0o644, func(w io.Writer) error { return tarball.MultiWrite(tagged, w) })
}

// loadImages imports the archives that the machine lacks.
func (m *Machine) loadImages(ctx context.Context) error {
	archives, err := m.archives()
	if err != nil {
		return err
	}
	for _, archive := range archives {
		loaded := m.path("loaded", filepath.Base(archive))
		if exists(loaded) {
			continue
		}
		if err := m.importArchive(ctx, archive); err != nil {
			return err
		}
		if err := writeFile(loaded, nil); err != nil {
			return err
		}
	}
	return nil
}

func (m *Machine) archives() ([]string, error) {
	node := m.lab.path("stock", nodeArchive)
	if m.isControlPlane() {
		return []string{node, m.lab.path("stock", controlPlaneArchive)}, nil
	}
	added, err := filepath.Glob(m.lab.path("images", "*.tar"))
	return append([]string{node, m.lab.path("stock", workerArchive)}, added...), err
}

func (m *Machine) importArchive(ctx context.Context, path string) error {
	archive, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = archive.Close() }()
	cmd, err := m.Command(ctx, "ctr", "--namespace", "k8s.io", "images", "import", "-")
	if err != nil {
		return err
	}
	cmd.Stdin = archive
	return run(cmd)
}
