package lab

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"theseus.dev/theseus/test/tools"
)

// LoadCassandra puts the image of one of [tools.CassandraServers], such as "cassandra:5.0.9", on
// every worker, unless it is there. These images are too large for every lab to start with.
func (l *Lab) LoadCassandra(ctx context.Context, tag string) error {
	archive, err := l.cassandraArchive(ctx, tag)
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
		return writeFile(loaded, nil)
	})
}

// cassandraArchive returns the image's file in the cache, and builds it if need be.
func (l *Lab) cassandraArchive(ctx context.Context, tag string) (string, error) {
	servers, err := tools.FindCassandraServers()
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(servers, func(s tools.CassandraServer) bool { return s.Image == tag })
	if i < 0 {
		return "", fmt.Errorf("%q is not one of the pinned Cassandra images", tag)
	}
	recipe := cassandraImage{base: l.base(), server: servers[i]}
	key, err := recipe.key()
	if err != nil {
		return "", err
	}
	archive := filepath.Join(l.cache, "images-"+servers[i].Name+"-"+key, "image.tar")
	return archive, tools.Once(filepath.Dir(archive), func() error {
		return l.step("building "+tag+" (once)", func() error {
			img, err := recipe.build(ctx)
			if err != nil {
				return err
			}
			return writeArchive(archive, map[string]v1.Image{tag: img})
		})
	})
}
