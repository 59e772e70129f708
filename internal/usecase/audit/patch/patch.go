package patch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Patch changes some files.
type Patch struct {
	Text string
	// Dir is the folder in which `git apply` takes it.
	Dir string
}

// Join returns the patch of one or more files, whose paths are absolute and have no symbolic link. The words of public
// may be shown.
//
// Names start at the top of the files' repository, since Git silently skips any other. Outside a repository, they
// start at workdir if all files are below it, and otherwise at the deepest folder that holds them all.
func Join(files []*File, workdir string, public []string) Patch {
	holdsAll := func(dir string) bool {
		return !slices.ContainsFunc(files, func(f *File) bool { return !filepath.IsLocal(relative(dir, f.path)) })
	}
	common := above(filepath.Dir(files[0].path), holdsAll)
	p := Patch{Dir: above(common, isRepository)}
	switch {
	case isRepository(p.Dir):
	case holdsAll(workdir):
		p.Dir = workdir
	default:
		p.Dir = common
	}
	var text strings.Builder
	for _, f := range files {
		text.WriteString(f.Diff(filepath.ToSlash(relative(p.Dir, f.path)), public))
	}
	p.Text = text.String()
	return p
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
