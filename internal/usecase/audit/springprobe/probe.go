package springprobe

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed" // for the probe's source
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/ordeal-harness/ordeal/internal/usecase/audit/framework"
	"github.com/ordeal-harness/ordeal/internal/util/buildtool"
	"github.com/ordeal-harness/ordeal/internal/util/leftovers"
	"github.com/ordeal-harness/ordeal/internal/util/maven"
)

// Version is that of the Spring Boot that is asked.
const Version = "3.5.16"

const (
	buildTimeout = 10 * time.Minute
	askTimeout   = 3 * time.Minute
)

//go:embed Probe.java
var source []byte

var artifacts = [][3]string{
	{"org.springframework.boot", "spring-boot-autoconfigure", Version},
	{"org.springframework.kafka", "spring-kafka", "3.3.16"},
	{"com.google.code.gson", "gson", "2.13.2"},
	{"org.yaml", "snakeyaml", "2.4"},
	{"org.slf4j", "slf4j-nop", "1.7.36"},
}

// Ask returns Boot's answer for each of some files' keys, from one JVM. It tells note if it has to build the probe.
func Ask(ctx context.Context, note func(string), files ...framework.Sources) ([]framework.Bound, error) {
	dir, err := provide(ctx, note)
	if err != nil {
		return nil, fmt.Errorf("build the probe of Spring Boot %s: %w", Version, err)
	}
	var input bytes.Buffer
	for _, sources := range files {
		if err := json.NewEncoder(&input).Encode(sources); err != nil {
			return nil, err
		}
	}
	return run(ctx, classPath(dir), "Probe", &input, len(files))
}

func classPath(dir string) string {
	return dir + string(os.PathListSeparator) + filepath.Join(dir, "libs", "*")
}

func run(ctx context.Context, classPath, class string, input *bytes.Buffer, count int) ([]framework.Bound, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout+time.Duration(count)*time.Second)
	defer cancel()
	command := exec.CommandContext(ctx, "java", "-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
		"-XX:-UsePerfData", "-Dfile.encoding=UTF-8", "-cp", classPath, class)
	command.Stdin = input
	output, err := command.Output() // What it writes to its standard error may quote a value.
	if err != nil {
		return nil, fmt.Errorf("run the probe of Spring Boot %s: %w", Version, err)
	}
	var answers []framework.Bound
	for line := range bytes.Lines(output) {
		var answer framework.Bound
		if json.Unmarshal(line, &answer) == nil { // The JVM may print notices of its own.
			answers = append(answers, answer)
		}
	}
	if len(answers) != count {
		return nil, fmt.Errorf("the probe of Spring Boot %s gave %d of %d answers", Version, len(answers), count)
	}
	return answers, nil
}

// provide returns the folder of the built probe, which is named after all that it is made from.
func provide(ctx context.Context, note func(string)) (string, error) {
	cache, err := leftovers.Cache()
	if err != nil {
		return "", err
	}
	digest := sha256.Sum256(fmt.Append(nil, source, artifacts))
	dir := filepath.Join(cache, "drivers", fmt.Sprintf("spring-boot@%s-%x", Version, digest[:6]))
	if isBuilt(dir) {
		return dir, nil
	}
	note("building the probe of Spring Boot " + Version + "; this happens once")
	work, err := leftovers.Scratch()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	if err := build(ctx, work); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", err
	}
	if isBuilt(dir) { // Another audit was quicker.
		return dir, nil
	}
	_ = os.RemoveAll(dir)
	if err := os.Rename(work, dir); err != nil && !isBuilt(dir) {
		return "", err
	}
	return dir, nil
}

func isBuilt(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "Probe.class"))
	return err == nil
}

func build(ctx context.Context, dir string) error {
	ctx, cancel := context.WithTimeout(ctx, buildTimeout)
	defer cancel()
	path := filepath.Join(dir, "Probe.java")
	if err := os.WriteFile(path, source, 0o644); err != nil {
		return err
	}
	if err := maven.Fetch(ctx, filepath.Join(dir, "libs"), artifacts...); err != nil {
		return err
	}
	_, err := buildtool.Run(ctx, "javac", "-cp", classPath(dir), path)
	return err
}
