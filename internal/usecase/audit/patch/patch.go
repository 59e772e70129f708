package patch

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Patch changes some files.
type Patch struct {
	Text string
	// Dir is the folder in which `git apply` takes it.
	Dir string
}

// Patch returns that of the edited files. The words of public may be shown.
//
// Names start at the top of the files' repository, since Git silently skips any other. Outside a repository, they
// start at the working directory if all files are below it, and otherwise at the deepest folder that holds them all.
func (s *Files) Patch(public []string) (Patch, error) {
	var paths []string
	for _, path := range slices.Sorted(maps.Keys(s.edited)) {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return Patch{}, fmt.Errorf("%s is not a regular file", s.edited[path].path)
		}
		if f := s.edited[path]; !bytes.Equal(f.content(), f.text.original) {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		return Patch{}, errors.New("no file has changed")
	}
	holdsAll := func(dir string) bool {
		return !slices.ContainsFunc(paths, func(path string) bool { return !filepath.IsLocal(relative(dir, path)) })
	}
	common := above(filepath.Dir(paths[0]), holdsAll)
	p := Patch{Dir: above(common, isRepository)}
	switch {
	case isRepository(p.Dir):
	case holdsAll(Workdir()):
		p.Dir = Workdir()
	default:
		p.Dir = common
	}
	for _, path := range paths {
		p.Text += s.edited[path].diff(filepath.ToSlash(relative(p.Dir, path)), public)
	}
	return p, nil
}

// above returns the nearest folder, from dir up, that is wanted, or else the root.
func above(dir string, wanted func(string) bool) string {
	for !wanted(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return dir
}

func isRepository(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ".git"))
	return err == nil
}

// relative returns "" for a path that no relative one leads to.
func relative(dir, path string) string {
	name, _ := filepath.Rel(dir, path)
	return name
}
