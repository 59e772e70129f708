package drivers

import (
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"golang.org/x/mod/semver"

	"github.com/ordeal-harness/ordeal/internal/util/maven"
	"github.com/ordeal-harness/ordeal/internal/util/owner"
	"github.com/ordeal-harness/ordeal/internal/util/tool"
)

//go:embed all:_source
var sources embed.FS

const buildTimeout = 10 * time.Minute

// Provide returns the command that starts a client's driver, which it builds unless the cache has it.
func Provide(ctx context.Context, c Client, note func(string)) ([]string, error) {
	dir, err := c.folder()
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(dir, c.program())); err != nil {
		note(fmt.Sprintf("building the driver of %s; this happens once", c))
		if err := c.install(ctx, dir); err != nil {
			return nil, fmt.Errorf("build the driver of %s: %w", c, err)
		}
	}
	switch c.Name() {
	case Java:
		return []string{
			"java", "-Xmx192m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
			"-cp", dir + string(os.PathListSeparator) + filepath.Join(dir, "libs", "*"), "Driver",
		}, nil
	case Librdkafka:
		return []string{"python3", filepath.Join(dir, c.program())}, nil
	}
	return []string{filepath.Join(dir, c.program())}, nil
}

func (c Client) program() string {
	switch c.Name() {
	case Java:
		return "Driver.class"
	case Librdkafka:
		return "driver.py"
	}
	return "driver"
}

// files returns a driver's sources by their path in its folder.
func (c Client) files() map[string][]byte {
	files := map[string][]byte{}
	for from, to := range map[string]string{c.Name(): ".", "protocol": "protocol"} {
		found, _ := fs.Glob(sources, path.Join("_source", from, "*.*")) // the pattern is sound
		for _, name := range found {
			files[path.Join(to, path.Base(name))], _ = sources.ReadFile(name)
		}
	}
	return files
}

// folder is named after all that a driver is made from, so a stale one is never used.
func (c Client) folder() (string, error) {
	cache, err := owner.Cache()
	digest := sha256.Sum256(fmt.Append(nil, c.files()))
	return filepath.Join(cache, "drivers", fmt.Sprintf("%s-%x", c, digest[:6])), err
}

// install builds beside dir, so that dir is whole or absent.
func (c Client) install(ctx context.Context, dir string) error {
	ctx, cancel := context.WithTimeout(ctx, buildTimeout)
	defer cancel()
	work, err := owner.Scratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := os.Mkdir(filepath.Join(work, "protocol"), 0o755); err != nil {
		return err
	}
	for name, content := range c.files() {
		if err := os.WriteFile(filepath.Join(work, name), bytes.ReplaceAll(content, []byte(modules[Sarama]), []byte(c.module())), 0o644); err != nil {
			return err
		}
	}
	if err := c.build(ctx, work); err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(dir, c.program())); err == nil {
		return nil // another run was quicker
	}
	_ = os.RemoveAll(dir)
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	return os.Rename(work, dir)
}

var modules = map[string]string{Sarama: "github.com/IBM/sarama", KafkaGo: "github.com/segmentio/kafka-go", FranzGo: "github.com/twmb/franz-go"}

func (c Client) module() string {
	if c.Name() == Sarama && semver.Compare(c.Version(), "v1.40.0") < 0 {
		return "github.com/Shopify/sarama"
	}
	return modules[c.Name()]
}

func (c Client) build(ctx context.Context, dir string) error {
	var steps [][]string
	switch c.Name() {
	case Java:
		libs := filepath.Join(dir, "libs")
		if err := maven.Fetch(ctx, libs, [3]string{"org.apache.kafka", "kafka-clients", c.Version()}, [3]string{"org.slf4j", "slf4j-simple", "1.7.36"}); err != nil {
			return err
		}
		steps = [][]string{{"javac", "-cp", filepath.Join(libs, "*"), filepath.Join(dir, "Driver.java")}}
	case Librdkafka:
		steps = [][]string{{"python3", "-m", "pip", "install", "--quiet", "--only-binary=:all:", "--target", dir, "confluent-kafka==" + c.Version()}}
	default:
		steps = [][]string{
			{"go", "-C", dir, "mod", "init", "driver"},
			{"go", "-C", dir, "mod", "edit", "-require", c.module() + "@" + c.Version()},
			{"go", "-C", dir, "build", "-mod=mod", "-buildvcs=false", "-o", c.program(), "."},
		}
	}
	for _, step := range steps {
		if _, err := tool.Run(ctx, step[0], step[1:]...); err != nil {
			return err
		}
	}
	return nil
}
