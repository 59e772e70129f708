package scenarios

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/spelling"
	"github.com/ordeal-harness/ordeal/scenarios/internal/tree"
)

//go:embed catalogue
var catalogue embed.FS

// Load returns the catalogue's scenario of that name, in any letter case, or else reads the file at
// that path. So the catalogue wins over a file called "keyed", which is loaded as "./keyed".
func Load(nameOrPath string, o Options) (*Scenario, error) {
	all := entries()
	names := make([]string, len(all))
	for i, e := range all {
		if strings.EqualFold(e.name, nameOrPath) {
			return e.load(o)
		}
		names[i] = e.name
	}
	data, err := readFile(nameOrPath)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, notFound(nameOrPath, names)
	case err != nil:
		return nil, err
	}
	return Parse(nameOrPath, data, o)
}

// Catalogue returns every scenario that ships with Ordeal, as written: section by section, each sorted by file name.
func Catalogue() ([]*Scenario, error) {
	var all []*Scenario
	for _, e := range entries() {
		s, err := e.load(Options{})
		if err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	return all, nil
}

// entry is a file of the catalogue.
type entry struct{ section, name, path string }

func entries() (all []entry) {
	for _, section := range []string{"order", "delivery", "durability", "logs", "platform"} {
		// Glob fails only on a malformed pattern.
		files, _ := fs.Glob(catalogue, path.Join("catalogue", section, "*.yaml"))
		for _, file := range files {
			name := strings.TrimSuffix(path.Base(file), ".yaml")
			all = append(all, entry{section: section, name: name, path: file})
		}
	}
	return all
}

func (e entry) load(o Options) (*Scenario, error) {
	data, err := catalogue.ReadFile(e.path)
	if err != nil {
		return nil, err
	}
	s, err := Parse(e.path, data, o)
	if err != nil {
		return nil, err
	}
	s.Section = e.section
	return s, nil
}

// readFile stops just past the limit, so that a huge file or an endless pipe is refused at once.
func readFile(name string) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read the scenario: %w", err)
	}
	defer func() { _ = f.Close() }()
	if info, err := f.Stat(); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; give a scenario file, or a name from `ordeal list`", name)
	}
	data, err := io.ReadAll(io.LimitReader(f, tree.MaxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the scenario: %w", err)
	}
	return data, nil
}

func notFound(given string, names []string) error {
	for _, ext := range []string{".yaml", ".yml"} {
		if _, err := os.Stat(given + ext); err == nil {
			return fmt.Errorf("no scenario or file is called %q; did you mean the file %q?", given, given+ext)
		}
	}
	best, likely := spelling.Nearest(nameOfFile(given), names)
	isPath := filepath.Ext(given) != "" || filepath.Base(given) != given
	switch {
	case given == "":
		return errors.New("no scenario was named; give a file, or a name from `ordeal list`")
	case isPath && likely:
		return fmt.Errorf("%s: no such file; did you mean the catalogue's %q?", given, best)
	case isPath:
		return fmt.Errorf("%s: no such file; check the path, or give a name from `ordeal list`", given)
	case likely:
		return fmt.Errorf("no scenario or file is called %q; did you mean %q?", given, best)
	}
	return fmt.Errorf("no scenario or file is called %q; the nearest name is %q, and `ordeal list` shows them all",
		given, best)
}
