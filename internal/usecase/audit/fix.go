package audit

import (
	"cmp"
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
//
// It edits the files in memory and reads them again, until no client of theirs has a risk. So a change reaches every
// channel that needs it, and the proof runs what an audit of the patched files would.
func (a *Audit) fix() *fix {
	if len(a.model.risks(a.Claim)) == 0 {
		return nil
	}
	r := a.Request
	r.files = r.files.Unedited()
	f := &fix{}
	var err error
	if f.model, err = f.mend(r, a.model); f.model == nil {
		return nil
	}
	// If no profile was named, the verdict was that of each, and so must the change be.
	others := slices.Concat(a.model.producer.source.OtherProfiles, a.model.consumer.source.OtherProfiles)
	for _, profile := range others {
		r.Profile = profile
		if m, unread := f.read(r); err == nil && unread == nil { // The other role's file may lack the profile.
			_, err = f.mend(r, m)
		}
	}
	if slices.ContainsFunc(f.changes, Change.inFile) {
		f.patch = a.patch(r.files, f.changes, err)
	}
	return f
}

// mend adds changes until a model has no risk, and returns it then, or nil if no change helps. Beside an error in
// editing the files, it returns the model that the changes were meant to give.
func (f *fix) mend(r Request, m *model) (*model, error) {
	for len(m.risks(r.Claim)) > 0 {
		changes, meant := m.smallestChange(r.Claim)
		if meant == nil {
			return nil, nil
		}
		err := f.apply(r, changes)
		if err == nil {
			m, err = f.read(r)
		}
		if err != nil {
			return meant, err
		}
	}
	return m, nil
}

func (c Change) inFile() bool { return c.File != "" }

// apply adds the changes that are new, and edits their files.
func (f *fix) apply(r Request, changes []Change) error {
	var edits []patch.Edit
	before := len(f.changes)
	for _, c := range changes {
		if !slices.ContainsFunc(f.changes, func(made Change) bool { return made.sameAs(c) }) {
			f.changes = append(f.changes, c)
			if c.inFile() {
				edits = append(edits, c.edits...)
			}
		}
	}
	if len(f.changes) == before {
		return fmt.Errorf("%s did not have its effect", changes[0].Text)
	}
	return r.files.Apply(edits)
}

// read returns the model of the edited files, with the changes that are in no file.
func (f *fix) read(r Request) (*model, error) {
	in, err := r.read()
	if err != nil {
		return nil, err
	}
	in.producer.source.OtherProfiles, in.consumer.source.OtherProfiles = nil, nil // Each is mended in its turn.
	inCode := slices.DeleteFunc(slices.Clone(f.changes), Change.inFile)
	in, _ = in.with(inCode)
	if in, err = in.withWeakestClients(r); err != nil {
		return nil, err
	}
	in, _ = in.with(inCode) // The weakest client may be another than the first.
	return in.resolve()
}

// sameAs reports whether two changes are to one line, which may serve both roles, or are one change to the service.
func (c Change) sameAs(other Change) bool {
	if c.inFile() && other.inFile() && c.edits[0].Document != other.edits[0].Document {
		return false
	}
	return c.File == other.File && c.Text == other.Text
}

func (a *Audit) patch(files *patch.Files, changes []Change, editing error) *Patch {
	var public []string
	for _, s := range a.Report.Honoured {
		public = append(public, s.Name, s.Value)
	}
	made, err := files.Patch(public)
	if err = cmp.Or(editing, err); err != nil {
		return &Patch{Error: err.Error()}
	}
	p := &Patch{File: patchFile, Dir: made.Dir, content: made.Text}
	for _, c := range changes {
		if !c.inFile() {
			p.Rest = append(p.Rest, "the "+c.Role+": "+c.Text)
		}
	}
	return p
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
	if absolute, err := filepath.Abs(path); err == nil && (p.Dir != patch.Workdir() || path[0] == '-') {
		command = []string{"git", "-C", p.Dir, "apply", absolute}
	}
	return slices.Concat([]string{shellescape.QuoteCommand(command)},
		each(p.Rest, func(text string) string { return "it leaves out " + text }))
}
