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

// fix is the smallest change, and the models after it.
type fix struct {
	changes []Change
	models  setup
	// patch is nil if no change is to a file.
	patch *Patch
	// unedited says why a change could not be made in the files. The models are then as it was meant to leave them.
	unedited error
}

// fix returns nil if the settings have no risk, or if no change removes them all.
//
// It edits the files in memory and reads them again, until no client of theirs has a risk. So a change reaches every
// channel that needs it, and the proof runs what an audit of the patched files would.
func (a *Audit) fix() *fix {
	if len(a.models.risks(a.Claim)) == 0 {
		return nil
	}
	r := a.Request
	r.files = r.files.Unedited()
	f := &fix{models: slices.Clone(a.models)}
	if !f.mendAll(r) {
		return nil
	}
	// If no profile was named, the verdict was that of each, and so must the change be.
	for _, m := range a.models {
		for _, profile := range slices.Concat(m.producer.source.OtherProfiles, m.consumer.source.OtherProfiles) {
			r.Profile = profile
			// The other role's file may lack the profile.
			if other, unread := f.read(r, m.pair); f.unedited == nil && unread == nil {
				f.mend(r, other)
			}
		}
	}
	if slices.ContainsFunc(f.changes, Change.inFile) {
		f.patch = a.patch(r.files, f.changes, f.unedited)
	}
	return f
}

// mendAll mends each pair, and then the producers' hashes. It says whether that leaves no risk.
func (f *fix) mendAll(r Request) bool {
	for i := range f.models {
		if f.models[i] = f.mend(r, f.models[i]); f.models[i] == nil {
			return false
		}
		f.readAll(r) // Other pairs have one of its files, and its topic.
	}
	for i := range f.models {
		if m := f.models[i]; m.partitioner != "murmur2" && len(f.models.risks(r.Claim)) > 0 {
			f.models[i] = f.hashAsJava(r, m)
			f.readAll(r)
		}
	}
	return len(f.models.risks(r.Claim)) == 0
}

// mend adds changes until a model has no risk, and returns it then, or nil if no change helps.
func (f *fix) mend(r Request, m *model) *model {
	for len(m.risks(r.Claim)) > 0 {
		changes, meant := m.smallestChange(r.Claim)
		if meant == nil {
			return nil
		}
		m = f.carryOut(r, changes, meant)
	}
	return m
}

// hashAsJava gives a model's producer the one hash that every library has, if its file can say so.
func (f *fix) hashAsJava(r Request, m *model) *model {
	in, changes := m.with([]Change{{Role: producer, Name: partitioner, Value: javasHash}})
	meant, err := in.resolve()
	if err != nil || meant.partitioner == m.partitioner {
		return m
	}
	return f.carryOut(r, changes, meant)
}

// carryOut applies changes, and returns the model of the edited files, or else the one that they were meant to give.
func (f *fix) carryOut(r Request, changes []Change, meant *model) *model {
	for i := range changes {
		changes[i].label = meant.label(changes[i].Role)
	}
	if f.unedited = cmp.Or(f.unedited, f.apply(r, changes)); f.unedited != nil {
		return meant
	}
	m, err := f.read(r, meant.pair)
	if f.unedited = err; err != nil {
		return meant
	}
	return m
}

// readAll brings the models up to date with the edited files.
func (f *fix) readAll(r Request) {
	for i := 0; i < len(f.models) && f.unedited == nil; i++ {
		var m *model
		if m, f.unedited = f.read(r, f.models[i].pair); f.unedited == nil {
			f.models[i] = m
		}
	}
}

// reported returns the changes with the role that a report gives each one's file.
func (f *fix) reported() []Change {
	changes := slices.Clone(f.changes)
	for i, c := range changes {
		changes[i].Role = c.label
	}
	return changes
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
func (f *fix) read(r Request, files pair) (*model, error) {
	in, err := r.read(files)
	if err != nil {
		return nil, err
	}
	in.producer.source.OtherProfiles, in.consumer.source.OtherProfiles = nil, nil // Each is mended in its turn.
	inCode := slices.DeleteFunc(slices.Clone(f.changes), func(c Change) bool {
		return c.inFile() || c.label != files.label(c.Role)
	})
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
	return c.File == other.File && c.Text == other.Text && (c.inFile() || c.label == other.label)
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
			p.Rest = append(p.Rest, "the "+c.label+": "+c.Text)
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
