package lab

import (
	"context"
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"theseus.dev/theseus/hack/image"
	"theseus.dev/theseus/test/tools"
)

var (
	//go:embed cassandra_image.go
	cassandraRecipe string
	//go:embed files/cassandra-entrypoint.sh
	cassandraEntrypoint []byte
)

// Where the official image has things.
const (
	cassandraUser = 999
	cassandraHome = "/opt/cassandra"
	cassandraConf = "/etc/cassandra"
	cassandraData = "/var/lib/cassandra"
	cassandraLogs = "/var/log/cassandra"
	javaHome      = "/opt/java/openjdk"
)

// cassandraImage follows the official image in paths, user, environment and entry point.
type cassandraImage struct {
	base   string // the machines' root file system, for libraries and BusyBox
	server tools.CassandraServer
}

// key changes with any input. The server's paths include the versions.
func (c cassandraImage) key() (string, error) {
	shared, err := (&stock{base: c.base}).key()
	return fingerprint(shared, fmt.Sprint(c.server), cassandraRecipe, string(cassandraEntrypoint)), err
}

func (c cassandraImage) build(ctx context.Context) (v1.Image, error) {
	shell, err := (&stock{base: c.base}).shell(ctx)
	if err != nil {
		return nil, err
	}
	libraries, err := c.libraries()
	if err != nil {
		return nil, err
	}
	java := image.Layer{}
	// Half of a JDK serves only to develop, or to draw.
	unused := []string{"include", "jmods", "man", "lib/ct.sym", "lib/fonts", "lib/src.zip", "lib/server/classes_nocoops.jsa"}
	if err := addTree(java, javaHome, c.server.JavaHome, unused...); err != nil {
		return nil, err
	}
	server, err := c.files()
	if err != nil {
		return nil, err
	}
	return image.Spec{Arch: runtime.GOARCH, Config: c.config(), Layers: []image.Layer{shell, libraries, java, server}}.Build()
}

func (c cassandraImage) config() v1.Config {
	return v1.Config{
		Entrypoint: []string{"docker-entrypoint.sh"},
		Cmd:        []string{"cassandra", "-f"},
		Volumes:    map[string]struct{}{cassandraData: {}},
		Env: []string{
			strings.Replace(searchPath[0], "=", "="+cassandraHome+"/bin:"+javaHome+"/bin:", 1),
			"JAVA_HOME=" + javaHome,
			"CASSANDRA_HOME=" + cassandraHome,
			"CASSANDRA_CONF=" + cassandraConf,
			"CASSANDRA_VERSION=" + c.server.Version,
		},
	}
}

func (c cassandraImage) files() (image.Layer, error) {
	layer := image.Layer{}
	if err := addTree(layer, cassandraConf, filepath.Join(c.server.Home, "conf")); err != nil {
		return nil, err
	}
	for name, file := range layer {
		file.Mode, file.Owner = 0o666, cassandraUser
		layer[name] = file
	}
	for link, dir := range map[string]string{"conf": cassandraConf, "data": cassandraData, "logs": cassandraLogs} {
		layer[dir] = image.File{Mode: fs.ModeDir | fs.ModeSticky | 0o777, Owner: cassandraUser}
		layer[path.Join(cassandraHome, link)] = image.File{Target: dir}
	}
	layer["/usr/local/bin/docker-entrypoint.sh"] = image.File{Mode: 0o755, Content: cassandraEntrypoint}
	layer["/etc/passwd"] = image.File{Mode: 0o644, Content: fmt.Appendf(nil,
		"root:x:0:0::/root:/bin/sh\ncassandra:x:%d:%[1]d::/home/cassandra:/bin/sh\n", cassandraUser)}
	layer["/etc/group"] = image.File{Mode: 0o644, Content: fmt.Appendf(nil, "root:x:0:\ncassandra:x:%d:\n", cassandraUser)}
	layer["/etc/nsswitch.conf"] = image.File{Mode: 0o644, Content: []byte("hosts: files dns\n")}
	return layer, addTree(layer, cassandraHome, c.server.Home, "conf", ".complete")
}

// libraries are listed by name, because some are for the native code inside the jars.
func (c cassandraImage) libraries() (image.Layer, error) {
	system, err := filepath.Glob(filepath.Join(c.base, "usr/lib/*-linux-gnu"))
	if err != nil {
		return nil, err
	}
	search := append([]string{filepath.Dir(c.server.JavaHome)}, system...)
	layer := image.Layer{}
	for _, name := range []string{"libstdc++.so.6", "libz.so.1", "libcrypt.so.1", "libdl.so.2", "libpthread.so.0", "librt.so.1"} {
		source, ok := findIn(search, name)
		if !ok {
			return nil, fmt.Errorf("%s is not in %s", name, strings.Join(search, " or "))
		}
		layer["/usr/lib/"+name] = image.Program(source)
		if err := addLibraries(layer, source, search); err != nil {
			return nil, err
		}
	}
	return layer, nil
}

// addTree adds the regular files under source, readable by all, except the given files and folders.
func addTree(layer image.Layer, dir, source string, except ...string) error {
	return fs.WalkDir(os.DirFS(source), ".", func(name string, entry fs.DirEntry, err error) error {
		excepted := slices.ContainsFunc(except, func(e string) bool { return strings.HasPrefix(name+"/", e+"/") })
		if err != nil || excepted || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		file := image.File{Mode: 0o644, Source: filepath.Join(source, name)}
		if info.Mode()&0o100 != 0 {
			file.Mode = 0o755
		}
		layer[path.Join(dir, name)] = file
		return nil
	})
}
