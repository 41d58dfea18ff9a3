// Package image builds container images from files, with no Docker.
package image

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// A Spec describes a Linux image. The same spec and files always give the same digest.
type Spec struct {
	Arch   string
	Config v1.Config
	Layers []Layer
	// Compress is for a registry. An image that is loaded locally is ready sooner without.
	Compress bool
}

// A Layer holds files by their absolute paths. Parent folders are implied.
type Layer map[string]File

// A File is a folder if Mode says so, a symbolic link if it has a Target, and otherwise
// a copy of Source or, without one, Content.
type File struct {
	Mode    fs.FileMode
	Owner   int // both user and group
	Target  string
	Source  string
	Content []byte
}

// Program returns an executable copy of the file at source.
func Program(source string) File { return File{Mode: 0o755, Source: source} }

// Build returns the image, held in memory.
func (s Spec) Build() (v1.Image, error) {
	img, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: s.Arch, Config: s.Config, RootFS: v1.RootFS{Type: "layers"},
	})
	if err != nil {
		return nil, err
	}
	for _, files := range s.Layers {
		layer, err := files.build(s.Compress)
		if err != nil {
			return nil, err
		}
		if img, err = mutate.AppendLayers(img, layer); err != nil {
			return nil, err
		}
	}
	return img, nil
}

func (l Layer) build(compress bool) (v1.Layer, error) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	files := l.withParents()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := files[name].write(w, name); err != nil {
			return nil, fmt.Errorf("adding %s to an image: %w", name, err)
		}
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	if !compress {
		return static.NewLayer(archive.Bytes(), types.DockerUncompressedLayer), nil
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithCompressedCaching)
}

func (l Layer) withParents() Layer {
	files := Layer{}
	for name := range l {
		for dir := path.Dir(name); len(dir) > 1; dir = path.Dir(dir) {
			files[dir] = File{Mode: fs.ModeDir | 0o755}
		}
	}
	maps.Copy(files, l)
	return files
}

func (f File) write(w *tar.Writer, name string) (err error) {
	if f.Source != "" {
		if f.Content, err = os.ReadFile(f.Source); err != nil {
			return err
		}
	}
	if err := w.WriteHeader(f.header(name)); err != nil {
		return err
	}
	_, err = w.Write(f.Content)
	return err
}

func (f File) header(name string) *tar.Header {
	h := &tar.Header{Name: strings.TrimPrefix(name, "/"), Mode: int64(f.Mode.Perm()), Uid: f.Owner, Gid: f.Owner}
	if f.Mode&fs.ModeSticky != 0 {
		h.Mode |= 0o1000
	}
	switch {
	case f.Mode.IsDir():
		h.Typeflag = tar.TypeDir
	case f.Target != "":
		h.Typeflag, h.Linkname, h.Mode = tar.TypeSymlink, f.Target, 0o777
	default:
		h.Typeflag, h.Size = tar.TypeReg, int64(len(f.Content))
	}
	return h
}
