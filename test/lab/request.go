package lab

import (
	"context"
	"path"
	"path/filepath"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"theseus.dev/theseus/test/tools"
)

// A recipe makes an image that is too large for every lab to start with.
type recipe interface {
	// key changes with any input.
	key() (string, error)
	build(ctx context.Context) (v1.Image, error)
}

// loadOnRequest puts an image on every worker and on the further machines, unless it is there.
func (l *Lab) loadOnRequest(ctx context.Context, tag string, r recipe, further ...*Machine) error {
	archive, err := l.archiveOf(ctx, tag, r)
	if err != nil {
		return err
	}
	loaded := l.path("images", filepath.Base(filepath.Dir(archive)))
	unlock, err := tools.Lock(loaded + ".lock")
	if err != nil {
		return err
	}
	defer unlock()
	if exists(loaded) {
		return nil
	}
	return l.step("loading "+tag, func() error {
		if err := l.load(ctx, func(path string) error { return symlink(archive, path) }); err != nil {
			return err
		}
		if err := each(ctx, further, func(m *Machine, ctx context.Context) error { return m.importArchive(ctx, archive) }); err != nil {
			return err
		}
		return writeFile(loaded, nil)
	})
}

// archiveOf returns the image's file in the cache, and builds it if need be.
func (l *Lab) archiveOf(ctx context.Context, tag string, r recipe) (string, error) {
	key, err := r.key()
	if err != nil {
		return "", err
	}
	archive := filepath.Join(l.cache, "images-"+strings.ReplaceAll(path.Base(tag), ":", "-")+"-"+key, "image.tar")
	return archive, tools.Once(filepath.Dir(archive), func() error {
		return l.step("building "+tag+" (once)", func() error {
			img, err := r.build(ctx)
			if err != nil {
				return err
			}
			return writeArchive(archive, map[string]v1.Image{tag: img})
		})
	})
}
