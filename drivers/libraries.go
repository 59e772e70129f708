package drivers

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"
	"golang.org/x/mod/semver"
)

//go:embed all:_libraries all:_goprotocol
var sources embed.FS

const librariesDir = "_libraries"

// library is one folder of librariesDir.
type library struct {
	name    string
	current Manifest
	// older holds the manifests of earlier versions, oldest last.
	older []olderManifest
}

type olderManifest struct {
	before   string
	manifest Manifest
}

// manifestFile is a manifest.yaml.
type manifestFile struct {
	Manifest `yaml:",inline"`
	// Before maps a version to the keys that differ in all versions before it.
	Before map[string]yaml.Node `yaml:"before"`
}

// Names lists the libraries.
func Names() (names []string) {
	folders, _ := sources.ReadDir(librariesDir) // it is embedded
	for _, folder := range folders {
		names = append(names, folder.Name())
	}
	return names
}

// libraries panics on a bad manifest. They are embedded, so any test of this package finds one.
var libraries = sync.OnceValue(func() map[string]library {
	all := map[string]library{}
	for _, name := range Names() {
		l, err := readLibrary(name)
		if err != nil {
			panic(fmt.Sprintf("drivers: the manifest of %s: %v", name, err))
		}
		all[name] = l
	}
	return all
})

// findLibrary looks a library up by its name, or else by an alias.
func findLibrary(name string) (library, bool) {
	if l, found := libraries()[name]; found {
		return l, true
	}
	for _, l := range libraries() {
		if slices.Contains(l.current.Aliases, name) {
			return l, true
		}
	}
	return library{}, false
}

func readLibrary(name string) (library, error) {
	text, err := sources.ReadFile(path.Join(librariesDir, name, "manifest.yaml"))
	if err != nil {
		return library{}, err
	}
	current, err := readLayers(name, text)
	if err := cmp.Or(err, requireAllDefaults(text)); err != nil {
		return library{}, err
	}
	l := library{name: name, current: current.Manifest}
	layers := [][]byte{text}
	for _, version := range slices.Backward(slices.SortedFunc(maps.Keys(current.Before), compareVersions)) {
		changes, err := yaml.Marshal(new(current.Before[version]))
		if err != nil {
			return library{}, err
		}
		layers = append(layers, changes)
		older, err := readLayers(name, layers...)
		if err != nil {
			return library{}, fmt.Errorf("before %s: %w", version, err)
		}
		l.older = append(l.older, olderManifest{version, older.Manifest})
	}
	return l, nil
}

// readLayers reads a manifest from texts, each of which overrides the earlier ones.
func readLayers(name string, layers ...[]byte) (manifestFile, error) {
	file := manifestFile{Manifest: Manifest{Title: name, Behaviour: unrestricted()}}
	for _, text := range layers {
		if err := decode(text, &file); err != nil {
			return file, err
		}
	}
	if name != BuiltIn && (file.Version == "" || file.Build.Output == "" || len(file.Start) == 0) {
		return file, errors.New("version, build.output and start are required")
	}
	return file, file.validate()
}

// manifest returns that of a version. An empty version is the tested one.
func (l library) manifest(version string) Manifest {
	version = cmp.Or(version, l.current.Version)
	for _, older := range slices.Backward(l.older) {
		if compareVersions(version, older.before) < 0 && semver.IsValid(canonical(version)) {
			return older.manifest
		}
	}
	return l.current
}

func compareVersions(a, b string) int { return semver.Compare(canonical(a), canonical(b)) }

func canonical(version string) string { return "v" + strings.TrimPrefix(version, "v") }
