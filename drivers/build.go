package drivers

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/buildtool"
	"github.com/ordeal-harness/ordeal/internal/util/leftovers"
	"github.com/ordeal-harness/ordeal/internal/util/maven"
)

const buildTimeout = 10 * time.Minute

// Provide returns the command that starts the driver of a Driven client. It builds a library's driver
// unless the cache has it, and tells note first. It does not run the driver.
func Provide(ctx context.Context, c Client, note func(string)) ([]string, error) {
	c, err := Parse(string(c))
	if err != nil {
		return nil, err
	}
	if c.IsExec() {
		return []string{c.Path()}, nil
	}
	return provide(ctx, c, c.Manifest().Start, note)
}

// ProvideInspector is Provide for the inspector that is built with a library's driver.
func ProvideInspector(ctx context.Context, c Client, note func(string)) ([]string, error) {
	c, err := Parse(string(c))
	if err != nil {
		return nil, err
	}
	command := c.Manifest().Inspector
	if command == nil {
		return nil, fmt.Errorf("%s reads no properties, so it cannot be asked about them", c.Name())
	}
	return provide(ctx, c, command, note)
}

func provide(ctx context.Context, c Client, command []string, note func(string)) ([]string, error) {
	if err := c.CheckVersion(); err != nil {
		return nil, err
	}
	b := builder{client: c, manifest: c.Manifest()}
	b.files = b.sourceFiles()
	dir, err := b.cacheDir()
	if err != nil {
		return nil, err
	}
	if !b.isBuilt(dir) {
		note(fmt.Sprintf("building the driver of %s; this happens once", c))
		if err := b.install(ctx, dir); err != nil {
			return nil, fmt.Errorf("build the driver of %s: %w", c, err)
		}
	}
	return b.expand(command, dir), nil
}

// builder builds one version of one library's driver.
type builder struct {
	client   Client
	manifest Manifest
	// files holds the sources by their path in the driver's folder.
	files map[string][]byte
}

func (b builder) sourceFiles() map[string][]byte {
	files := map[string][]byte{}
	add := func(from, to string) {
		names, _ := fs.Glob(sources, path.Join(from, "*.*")) // the pattern is valid
		for _, name := range names {
			files[path.Join(to, path.Base(name))], _ = sources.ReadFile(name)
		}
	}
	add(path.Join(librariesDir, b.client.Name()), ".")
	if module := b.manifest.Build.Go; module != "" {
		add("_goprotocol", "protocol")
		// The source imports the module by today's path, and an old version may have had another.
		current := libraries()[b.client.Name()].current.Build.Go
		for name, content := range files {
			files[name] = bytes.ReplaceAll(content, []byte(current), []byte(module))
		}
	}
	return files
}

// cacheDir is named after all that a driver is made from, so a stale one is never used.
func (b builder) cacheDir() (string, error) {
	cache, err := leftovers.Cache()
	digest := sha256.Sum256(fmt.Append(nil, b.files))
	return filepath.Join(cache, "drivers", fmt.Sprintf("%s-%x", b.client, digest[:6])), err
}

func (b builder) isBuilt(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, b.manifest.Build.Output))
	return err == nil
}

// install builds in a scratch folder and renames that, so that dir is complete or absent.
func (b builder) install(ctx context.Context, dir string) error {
	ctx, cancel := context.WithTimeout(ctx, buildTimeout)
	defer cancel()
	work, err := leftovers.Scratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	for name, content := range b.files {
		file := filepath.Join(work, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(file, content, 0o644); err != nil {
			return err
		}
	}
	if err := b.build(ctx, work); err != nil {
		return err
	}
	if b.isBuilt(dir) {
		return nil // another run was quicker
	}
	_ = os.RemoveAll(dir)
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	return os.Rename(work, dir)
}

func (b builder) build(ctx context.Context, dir string) error {
	build := b.manifest.Build
	if err := fetchJars(ctx, filepath.Join(dir, "libs"), b.expand(build.Maven, dir)); err != nil {
		return err
	}
	for _, command := range slices.Concat(build.goCommands(), build.Commands) {
		command = b.expand(command, dir)
		if _, err := buildtool.Run(ctx, command[0], command[1:]...); err != nil {
			return err
		}
	}
	return nil
}

func (b Build) goCommands() [][]string {
	if b.Go == "" {
		return nil
	}
	tags := "-tags=" + strings.Join(b.Tags, ",")
	return [][]string{
		{"go", "-C", "{{dir}}", "mod", "init", "driver"},
		{"go", "-C", "{{dir}}", "mod", "edit", "-require", b.Go + "@{{version}}"},
		{"go", "-C", "{{dir}}", "build", "-mod=mod", "-buildvcs=false", tags, "-o", b.Output, "."},
	}
}

func fetchJars(ctx context.Context, into string, coordinates []string) error {
	var artifacts [][3]string
	for _, coordinate := range coordinates {
		parts := strings.Split(coordinate, ":")
		if len(parts) != 3 {
			return fmt.Errorf("build.maven: %q is not GROUP:ARTIFACT:VERSION", coordinate)
		}
		artifacts = append(artifacts, [3]string(parts))
	}
	if len(artifacts) == 0 {
		return nil
	}
	return maven.Fetch(ctx, into, artifacts...)
}

func (b builder) expand(words []string, dir string) (expanded []string) {
	placeholders := strings.NewReplacer("{{dir}}", dir, "{{version}}", b.client.Version())
	for _, word := range words {
		expanded = append(expanded, placeholders.Replace(word))
	}
	return expanded
}
