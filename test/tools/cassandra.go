package tools

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
)

// A CassandraServer is one installed release of Cassandra.
type CassandraServer struct {
	Name     string // cassandra-5.0.9
	Version  string // 5.0.9
	Image    string // the official image of this release, which the lab can load
	Home     string // holds bin, conf and lib; shared, so nothing may write there
	JavaHome string
}

// CassandraServers returns every pinned release, newest first.
// It fails the test if one is not installed.
func CassandraServers(tb testing.TB) []CassandraServer {
	tb.Helper()
	servers, err := FindCassandraServers()
	if err != nil {
		tb.Fatal(err)
	}
	return servers
}

// FindCassandraServers is [CassandraServers] for code that is not a test.
func FindCassandraServers() ([]CassandraServer, error) {
	var servers []CassandraServer
	for _, r := range cassandraReleases {
		home, err := r.bundle().installed()
		if err != nil {
			return nil, err
		}
		java, err := javaHome(r.java)
		if err != nil {
			return nil, err
		}
		servers = append(servers, CassandraServer{
			Name: "cassandra-" + r.version, Version: r.version, Image: "cassandra:" + r.version, Home: home, JavaHome: java,
		})
	}
	return servers, nil
}

// Env gives one node a home in dir, with its own conf, data and logs, and returns the variables
// that the official image would set. They go after [os.Environ]. Calling it again, as for an
// upgrade, renews conf and keeps the data.
func (s CassandraServer) Env(dir string) ([]string, error) {
	conf := filepath.Join(dir, "conf")
	for _, name := range []string{"conf", "lib"} {
		if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
			return nil, err
		}
	}
	if err := os.CopyFS(conf, os.DirFS(filepath.Join(s.Home, "conf"))); err != nil {
		return nil, err
	}
	return []string{
		"CASSANDRA_HOME=" + dir,
		"CASSANDRA_CONF=" + conf,
		"CASSANDRA_VERSION=" + s.Version,
		"JAVA_HOME=" + s.JavaHome,
		"PATH=" + s.Home + "/bin:" + s.JavaHome + "/bin:" + os.Getenv("PATH"),
		"THESEUS_CASSANDRA_AS_ROOT=yes", // tests may run as root, which the start script refuses
	}, os.Symlink(filepath.Join(s.Home, "lib"), filepath.Join(dir, "lib"))
}

// cassandraFiles stand in for the distribution's bin and conf, which Maven Central does not have.
// A series' file is appended to the common one of the same name.
//
//go:embed cassandra
var cassandraFiles embed.FS

type cassandraRelease struct {
	version string
	java    bundle
}

func (r cassandraRelease) bundle() bundle {
	files := r.files()
	return bundle{
		name:    "cassandra",
		version: fmt.Sprintf("%s-%.4x", r.version, sha256.Sum256(fmt.Append(nil, files))),
		needs:   []bundle{r.java, mavenJava, maven},
		fill: func(ctx context.Context, dir string) error {
			if err := writeHome(dir, files); err != nil {
				return err
			}
			return copyJars(ctx, filepath.Join(dir, "lib"), fmt.Sprintf(cassandraProject, r.version))
		},
	}
}

// cassandraProject imports the parent's versions, which are those that the distribution ships.
const cassandraProject = `
<dependencyManagement><dependencies><dependency>
  <groupId>org.apache.cassandra</groupId><artifactId>cassandra-parent</artifactId><version>%[1]s</version>
  <type>pom</type><scope>import</scope>
</dependency></dependencies></dependencyManagement>
<dependencies><dependency>
  <groupId>org.apache.cassandra</groupId><artifactId>cassandra-all</artifactId><version>%[1]s</version>
</dependency></dependencies>`

// files returns the texts of bin and conf, by their paths in the home.
func (r cassandraRelease) files() map[string]string {
	files := map[string]string{}
	for _, set := range []string{"common", r.version[:strings.LastIndex(r.version, ".")]} {
		root := path.Join("cassandra", set)
		// Reading what is embedded cannot fail.
		names, _ := fs.Glob(cassandraFiles, root+"/*/*")
		for _, name := range names {
			text, _ := cassandraFiles.ReadFile(name)
			files[strings.TrimPrefix(name, root+"/")] += string(text)
		}
	}
	return files
}

func writeHome(dir string, files map[string]string) error {
	for name, text := range files {
		mode := fs.FileMode(0o644)
		if strings.HasPrefix(text, "#!") {
			mode = 0o755
		}
		file := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), mode)); err != nil {
			return err
		}
	}
	return nil
}
