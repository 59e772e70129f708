package maven

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/buildtool"
	"github.com/ordeal-harness/ordeal/internal/util/leftovers"
)

// FetchKafka is Fetch for one of Kafka's artifacts, and a logging back end. Kafka's own dependencies name none, and
// without one a failed start is silent.
func FetchKafka(ctx context.Context, into, version, artifact string) error {
	artifacts := [][3]string{{"org.apache.kafka", artifact, version}}
	if strings.HasPrefix(version, "3.") {
		artifacts = append(artifacts, [3]string{"org.slf4j", "slf4j-reload4j", "1.7.36"})
	} else {
		for _, name := range []string{"log4j-api", "log4j-core", "log4j-slf4j-impl"} {
			artifacts = append(artifacts, [3]string{"org.apache.logging.log4j", name, "2.25.4"})
		}
	}
	return Fetch(ctx, into, artifacts...)
}

// Fetch copies the jars of artifacts (group, name and version), and all that they need, into a
// folder. It leaves resolution to Maven, so that the user's mirrors and credentials apply.
func Fetch(ctx context.Context, into string, artifacts ...[3]string) error {
	var pom strings.Builder
	pom.WriteString("<project><modelVersion>4.0.0</modelVersion><groupId>ordeal</groupId>" +
		"<artifactId>image</artifactId><version>1</version><dependencies>")
	for _, a := range artifacts {
		fmt.Fprintf(&pom, "<dependency><groupId>%s</groupId><artifactId>%s</artifactId>"+
			"<version>%s</version></dependency>", a[0], a[1], a[2])
	}
	pom.WriteString("</dependencies></project>")
	work, err := leftovers.Scratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	path := filepath.Join(work, "pom.xml")
	if err := os.WriteFile(path, []byte(pom.String()), 0o644); err != nil {
		return err
	}
	_, err = buildtool.Run(ctx, "mvn", "--quiet", "--batch-mode", "--file", path,
		"org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies",
		"-DincludeScope=runtime", "-DoutputDirectory="+into)
	return err
}
