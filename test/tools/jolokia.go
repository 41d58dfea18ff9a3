package tools

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

const jolokiaFile = "jolokia-agent-jvm-" + jolokiaVersion + "-javaagent.jar"

// The jar holds all that it needs.
const jolokiaProject = `
<dependencies><dependency>
  <groupId>org.jolokia</groupId><artifactId>jolokia-agent-jvm</artifactId><version>` + jolokiaVersion + `</version>
  <classifier>javaagent</classifier>
  <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
</dependency></dependencies>`

// Jolokia returns the path of the Java agent that serves JMX over HTTP.
// It fails the test if that is not installed.
func Jolokia(tb testing.TB) string {
	tb.Helper()
	jar, err := FindJolokia()
	if err != nil {
		tb.Fatal(err)
	}
	return jar
}

// FindJolokia is [Jolokia] for code that is not a test.
func FindJolokia() (string, error) {
	dir, err := jolokia.installed()
	if err != nil {
		return "", err
	}
	jar := filepath.Join(dir, jolokiaFile)
	return jar, checkJolokia(jar)
}

func fetchJolokia(ctx context.Context, dir string) error {
	if err := copyJars(ctx, dir, jolokiaProject); err != nil {
		return err
	}
	return checkJolokia(filepath.Join(dir, jolokiaFile))
}

// checkJolokia runs on every use, because the jar ships in the operator's image.
func checkJolokia(jar string) error {
	content, err := os.ReadFile(jar)
	if err != nil {
		return err
	}
	if sum := fmt.Sprintf("%x", sha256.Sum256(content)); sum != jolokiaSHA256 {
		return fmt.Errorf("%s has the SHA-256 %s, and not the pinned %s", jar, sum, jolokiaSHA256)
	}
	return nil
}
