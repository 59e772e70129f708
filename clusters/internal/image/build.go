package image

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/ordeal-harness/ordeal/clusters/internal/engine"
)

// javaModules are what Kafka, ZooKeeper and their logging load.
const javaModules = "java.base,java.compiler,java.desktop,java.logging,java.management,java.naming," +
	"java.rmi,java.scripting,java.security.jgss,java.security.sasl,java.sql,java.xml," +
	"jdk.crypto.ec,jdk.management,jdk.net,jdk.security.auth,jdk.unsupported"

// Build makes the image Local(version) from Maven Central's jars and a runtime cut from this
// machine's JDK. It has the official image's paths, user and volumes, so that both start alike.
func Build(ctx context.Context, e *engine.Engine, version string, note func(string)) error {
	if err := CanBuild(); err != nil {
		return fmt.Errorf("build %s: %w", Local(version), err)
	}
	work, err := os.MkdirTemp("", "ordeal-image-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)

	note("fetching the jars of Kafka " + version + " with Maven")
	jars := filepath.Join(work, "libs")
	if err := fetchJars(ctx, work, jars, version); err != nil {
		return fmt.Errorf("fetch the jars of Kafka %s: %w", version, err)
	}
	note("cutting a Java runtime with jlink")
	jre := filepath.Join(work, "jre")
	if _, err := run(ctx, jlink(), "--add-modules", javaModules, "--no-header-files", "--no-man-pages", "--output", jre); err != nil {
		return err
	}
	libraries, err := sharedLibraries(ctx, jre)
	if err != nil {
		return err
	}
	note("loading " + Local(version))
	changes := []string{
		"ENV PATH=/opt/java/openjdk/bin",
		"ENV JAVA_HOME=/opt/java/openjdk",
		"USER appuser",
		`VOLUME ["/etc/kafka/secrets", "/var/lib/kafka/data", "/mnt/shared/config"]`,
	}
	return load(ctx, e, Local(version), changes, func(root *rootfs) {
		root.dir("/tmp", 0o1777)
		root.text("/etc/passwd", "root:x:0:0::/:/none\nappuser:x:1000:1000::/tmp:/none\n")
		root.text("/etc/group", "root:x:0:\nappuser:x:1000:\n")
		root.text("/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n")
		root.tree("/opt/java/openjdk", jre)
		root.tree("/opt/kafka/libs", jars)
		for _, library := range libraries {
			root.file(library, library)
		}
	})
}

// CanBuild says what this machine lacks for Build, if anything.
func CanBuild() error {
	if runtime.GOOS != "linux" {
		return fmt.Errorf("an image is cut from this machine's JDK, which must be for Linux, not %s", runtime.GOOS)
	}
	for _, tool := range []string{"mvn", jlink(), "ldd"} {
		if _, err := exec.LookPath(tool); err != nil {
			return fmt.Errorf("%s is not on the PATH: install Maven and a JDK, 17 or later", tool)
		}
	}
	return nil
}

func jlink() string {
	if path, err := exec.LookPath(filepath.Join(os.Getenv("JAVA_HOME"), "bin", "jlink")); err == nil && filepath.IsAbs(path) {
		return path
	}
	return "jlink"
}

// fetchJars leaves resolution to Maven, so that the user's mirrors and credentials apply. Kafka's
// own dependencies name no logging back end, and without one a failed start is silent.
func fetchJars(ctx context.Context, work, into, version string) error {
	artifacts := [][3]string{{"org.apache.kafka", "kafka_2.13", version}}
	if strings.HasPrefix(version, "3.") {
		artifacts = append(artifacts, [3]string{"org.slf4j", "slf4j-reload4j", "1.7.36"})
	} else {
		for _, name := range []string{"log4j-api", "log4j-core", "log4j-slf4j-impl"} {
			artifacts = append(artifacts, [3]string{"org.apache.logging.log4j", name, "2.25.4"})
		}
	}
	var pom strings.Builder
	pom.WriteString("<project><modelVersion>4.0.0</modelVersion><groupId>ordeal</groupId>" +
		"<artifactId>image</artifactId><version>1</version><dependencies>")
	for _, a := range artifacts {
		fmt.Fprintf(&pom, "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>", a[0], a[1], a[2])
	}
	pom.WriteString("</dependencies></project>")
	path := filepath.Join(work, "pom.xml")
	if err := os.WriteFile(path, []byte(pom.String()), 0o644); err != nil {
		return err
	}
	_, err := run(ctx, "mvn", "--quiet", "--batch-mode", "--file", path,
		"org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies",
		"-DincludeScope=runtime", "-DoutputDirectory="+into)
	return err
}

// sharedLibraries lists the system's libraries that the runtime needs, and those that the native
// code in Kafka's compression jars links to.
func sharedLibraries(ctx context.Context, jre string) ([]string, error) {
	var args []string
	for _, name := range []string{"bin/java", "lib/server/libjvm.so", "lib/libzip.so", "lib/libnet.so", "lib/libnio.so", "lib/libjimage.so"} {
		args = append(args, filepath.Join(jre, name))
	}
	out, err := run(ctx, "ldd", args...)
	if err != nil {
		return nil, err
	}
	var libraries []string
	for _, match := range regexp.MustCompile(`(/\S+) \(0x`).FindAllStringSubmatch(out, -1) {
		library := match[1]
		if strings.HasPrefix(library, jre) {
			continue
		}
		libraries = append(libraries, library)
		if filepath.Base(library) != "libc.so.6" {
			continue
		}
		for _, name := range []string{"libpthread.so.0", "libdl.so.2", "librt.so.1", "libnss_files.so.2"} {
			path := filepath.Join(filepath.Dir(library), name)
			if _, err := os.Stat(path); err == nil {
				libraries = append(libraries, path)
			}
		}
	}
	return libraries, nil
}

// credentials matches the user and password of a URL, which Maven prints when a mirror fails.
const credentials = `://[^/@\s]+@`

func run(ctx context.Context, tool string, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, tool, args...).CombinedOutput()
	if err != nil {
		lines := strings.Split(strings.TrimSpace(string(out)), "\n")
		said := strings.Join(lines[:min(len(lines), 6)], "\n    ")
		return "", fmt.Errorf("%s failed (%w):\n    %s", tool, err, regexp.MustCompile(credentials).ReplaceAllString(said, "://"))
	}
	return string(out), nil
}
