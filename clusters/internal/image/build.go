package image

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/buildtool"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
	"github.com/ordeal-harness/ordeal/internal/util/leftovers"
	"github.com/ordeal-harness/ordeal/internal/util/maven"
)

// javaModules are what Kafka, ZooKeeper and their logging load.
const javaModules = "java.base,java.compiler,java.desktop,java.logging,java.management,java.naming," +
	"java.rmi,java.scripting,java.security.jgss,java.security.sasl,java.sql,java.xml," +
	"jdk.crypto.ec,jdk.management,jdk.net,jdk.security.auth,jdk.unsupported"

// Build makes the image Local(version) from Maven Central's jars and a runtime that jlink makes from
// this machine's JDK. It has the official image's paths, user and volumes, so that both start alike.
func Build(ctx context.Context, e *dockerapi.Engine, version string, note func(string)) error {
	if err := cmp.Or(CanBuild(), requireSameArchitecture(ctx, e)); err != nil {
		return fmt.Errorf("build %s: %w", Local(version), err)
	}
	work, err := leftovers.Scratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)

	note("fetching the jars of Kafka " + version + " with Maven")
	jars := filepath.Join(work, "libs")
	if err := maven.FetchKafka(ctx, jars, version, "kafka_2.13"); err != nil {
		return fmt.Errorf("fetch the jars of Kafka %s: %w", version, err)
	}
	note("making a Java runtime with jlink")
	jre := filepath.Join(work, "jre")
	_, err = buildtool.Run(ctx, jlink(), "--add-modules", javaModules, "--no-header-files", "--no-man-pages",
		"--output", jre)
	if err != nil {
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
		return fmt.Errorf("an image is made from this machine's JDK, which must be for Linux, not %s", runtime.GOOS)
	}
	for _, name := range []string{"mvn", jlink(), "ldd"} {
		if _, err := exec.LookPath(name); err != nil {
			return fmt.Errorf("%s is not on the PATH: install Maven and a JDK, 17 or later", name)
		}
	}
	return nil
}

// requireSameArchitecture refuses a daemon that could not run this machine's JDK.
func requireSameArchitecture(ctx context.Context, e *dockerapi.Engine) error {
	server, err := e.ServerVersion(ctx)
	if err == nil && server.Arch != runtime.GOARCH {
		return fmt.Errorf("an image is made from this machine's JDK, which is for %s, and the daemon is for %s",
			runtime.GOARCH, server.Arch)
	}
	return err
}

func jlink() string {
	path, err := exec.LookPath(filepath.Join(os.Getenv("JAVA_HOME"), "bin", "jlink"))
	if err == nil && filepath.IsAbs(path) {
		return path
	}
	return "jlink"
}

// sharedLibraries lists the system's libraries that the runtime needs, and those that the native
// code in Kafka's compression jars links to.
func sharedLibraries(ctx context.Context, jre string) ([]string, error) {
	var args []string
	for _, name := range []string{
		"bin/java", "lib/server/libjvm.so", "lib/libzip.so", "lib/libnet.so", "lib/libnio.so", "lib/libjimage.so",
	} {
		args = append(args, filepath.Join(jre, name))
	}
	out, err := buildtool.Run(ctx, "ldd", args...)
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
