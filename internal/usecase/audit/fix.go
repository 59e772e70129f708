package audit

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/ordeal-harness/ordeal/internal/usecase/audit/patch"
)

// Patch is the part of the change that is in the user's files.
type Patch struct {
	// File is in the audit's folder, and Dir is where `git apply` takes it.
	File string `json:"file,omitempty"`
	Dir  string `json:"dir,omitempty"`
	// Rest holds the changes that are in no file, and so not in the patch.
	Rest []string `json:"rest,omitempty"`
	// Error says why there is no patch.
	Error string `json:"error,omitempty"`

	content string
}

// fix is the smallest change, and the model after it.
type fix struct {
	changes []Change
	model   *model
	// patch is nil if no change is to a file.
	patch *Patch
}

// fix returns nil if the settings have no risk, or if no change removes them all.
func (a *Audit) fix() *fix {
	changes, changed := a.model.smallestChange(a.Claim)
	if changed == nil {
		return nil
	}
	f := &fix{changes: changes, model: changed}
	if !slices.ContainsFunc(changes, Change.inFile) {
		return f
	}
	var err error
	if f.patch, err = a.patch(changes); err != nil {
		f.patch = &Patch{Error: err.Error()}
	}
	return f
}

func (c Change) inFile() bool { return c.File != "" }

func (a *Audit) patch(changes []Change) (*Patch, error) {
	p := &Patch{File: patchFile}
	var paths []string
	edits := map[string][]patch.Edit{}
	for _, c := range changes {
		if !c.inFile() {
			p.Rest = append(p.Rest, "the "+c.Role+": "+c.Text)
			continue
		}
		path, err := realPath(c.File) // Two roles may name one file in two ways.
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.File, err)
		}
		if edits[path] == nil {
			paths = append(paths, path)
		}
		edits[path] = append(edits[path], c.edits...)
	}
	var files []*patch.File
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		file, err := patch.Apply(path, content, edits[path])
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	var public []string
	for _, s := range a.Report.Honoured {
		public = append(public, s.Name, s.Value)
	}
	joined := patch.Join(files, workdir(), public)
	p.Dir, p.content = joined.Dir, joined.Text
	return p, nil
}

// realPath returns the absolute path of a regular file, with no symbolic link, which Git would not follow.
func realPath(path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", errors.New("it is not a regular file")
	}
	path, err := filepath.EvalSymlinks(path)
	if err != nil || filepath.IsAbs(path) {
		return path, err
	}
	return filepath.Join(workdir(), path), nil
}

// workdir returns "" if the working directory is gone.
func workdir() string {
	dir, _ := os.Getwd()
	dir, _ = filepath.EvalSymlinks(dir)
	return dir
}

func (p *Patch) save(dir string) error {
	if p == nil || p.File == "" {
		return nil
	}
	return os.WriteFile(filepath.Join(dir, p.File), []byte(p.content), 0o666)
}

// text gives the command that applies the patch of the audit whose folder is dir.
func (p *Patch) text(dir string) []string {
	if p.Error != "" {
		return []string{"none: " + p.Error}
	}
	path := filepath.Join(dir, p.File)
	command := []string{"git", "apply", path}
	if absolute, err := filepath.Abs(path); err == nil && (p.Dir != workdir() || path[0] == '-') {
		command = []string{"git", "-C", p.Dir, "apply", absolute}
	}
	return slices.Concat([]string{shellescape.QuoteCommand(command)},
		each(p.Rest, func(text string) string { return "it leaves out " + text }))
}
