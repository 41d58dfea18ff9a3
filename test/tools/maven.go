package tools

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// hostTrust is where Debian and Ubuntu keep the host's certificate authorities for Java.
// conda-forge's Java knows only the public ones, which is too few behind a proxy.
const hostTrust = "/etc/ssl/certs/java/cacerts"

func javaHome(java bundle) (string, error) {
	dir, err := java.installed()
	return filepath.Join(dir, "lib", "jvm"), err
}

// copyJars has Maven put in dir what a project needs to run. The project is the inside of a POM.
func copyJars(ctx context.Context, dir, project string) error {
	bin, err := maven.bin()
	if err != nil {
		return err
	}
	java, err := javaHome(mavenJava)
	if err != nil {
		return err
	}
	// Maven does not guard its downloads against another process.
	work := filepath.Join(filepath.Dir(bin), "work")
	unlock, err := Lock(filepath.Join(work, "lock"))
	if err != nil {
		return err
	}
	defer unlock()
	pom := "<project><modelVersion>4.0.0</modelVersion><groupId>dev.theseus</groupId><artifactId>tools</artifactId><version>0</version>" +
		project + "</project>"
	if err := os.WriteFile(filepath.Join(work, "pom.xml"), []byte(pom), 0o644); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, filepath.Join(bin, "mvn"), "--batch-mode", "--quiet", "--strict-checksums", "--update-snapshots",
		"-Dmaven.repo.local="+filepath.Join(work, "repository"),
		// By default it fetches hundreds of small files one at a time.
		"-Daether.dependencyCollector.impl=bf", "-Daether.dependencyCollector.bf.threads=16", "-Daether.connector.basic.threads=16",
		mavenDependencyPlugin+":copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory="+dir)
	cmd.Dir = work
	cmd.Env = append(os.Environ(), "JAVA_HOME="+java, "MAVEN_OPTS="+mavenOptions())
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return nil
}

func mavenOptions() string {
	options := "-XX:TieredStopAtLevel=1 "
	if _, err := os.Stat(hostTrust); err == nil {
		options += "-Djavax.net.ssl.trustStore=" + hostTrust + " "
	}
	return options + os.Getenv("MAVEN_OPTS")
}
