package patch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/properties"
)

// Edit is a change to one property. With a Line, it replaces the value there, or takes the property out if Value is
// empty. Without one, it adds the property to its Document.
type Edit struct {
	properties.Property
	// Leaf is the end of Name that stays one key in YAML, dots and all. The default is the last word.
	Leaf string
}

// file is a configuration file after some edits.
type file struct {
	// path is as the user gave it, and so tells the syntax.
	path  string
	text  *buffer
	words words
	// made holds the edits so far.
	made []Edit
}

// syntax makes edits in one kind of file. Each method finds its place in the text as it then is.
type syntax interface {
	replace(Edit) error
	remove(Edit) error
	add(Edit) error
}

func newFile(path string, content []byte) *file {
	return &file{path: path, text: newBuffer(content), words: words{}}
}

// apply makes edits whose lines are those of the file as it now is. Its error quotes nothing of the content.
func (f *file) apply(edits []Edit) error {
	before, err := properties.Parse(f.path, f.content())
	if err != nil {
		return err
	}
	isYAML := properties.IsYAML(f.path, f.text.normalized())
	// From the last line to the first, so that each edit's line is still where it was. Additions then come last.
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int { return b.Line - a.Line })
	for _, e := range edits {
		f.words.add(e.Name, e.Value, oldValue(before, e))
		var s syntax = javaSyntax{f}
		if isYAML {
			s = yamlSyntax{f.text}.syntaxFor(e)
		}
		switch {
		case e.Line == 0:
			err = s.add(e)
		case e.Value == "":
			err = s.remove(e)
		default:
			err = s.replace(e)
		}
		if err != nil {
			return e.Errorf("%w", err)
		}
	}
	f.made = append(f.made, edits...)
	return f.check(before, edits)
}

// content returns the edited file, in its own encoding.
func (f *file) content() []byte { return f.text.bytes() }

// check reads the edited file back: the edited properties must have their values, and all others theirs.
func (f *file) check(before []properties.Property, edits []Edit) error {
	after, err := properties.Parse(f.path, f.content())
	if err != nil {
		return fmt.Errorf("after an edit, %w", err)
	}
	for _, e := range edits {
		set := slices.ContainsFunc(after, func(p properties.Property) bool {
			return p.Document == e.Document && isFor(e, p) && valueOf(p) == e.Value
		})
		if e.Value != "" && !set {
			return e.Errorf("an edit did not set it")
		}
	}
	kept := map[properties.Property]bool{}
	for _, p := range after {
		kept[properties.Property{Name: p.Name, Value: p.Value, Document: p.Document}] = true
	}
	for _, p := range before {
		edited := slices.ContainsFunc(edits, func(e Edit) bool {
			// A YAML alias gives one line several names, and a key with no value may have become a parent.
			return e.Line == p.Line || e.Line == 0 && p.Value == "" && strings.HasPrefix(fold(e.Name), fold(p.Name))
		})
		if !edited && !kept[properties.Property{Name: p.Name, Value: p.Value, Document: p.Document}] {
			return fmt.Errorf("%s: an edit would change this line too", p.Place())
		}
	}
	return nil
}

// oldValue returns the value that an edit replaces, up to its first space: what follows may be a shell's comment.
func oldValue(all []properties.Property, e Edit) string {
	at := slices.IndexFunc(all, func(p properties.Property) bool { return p.Line == e.Line && isFor(e, p) })
	if at < 0 {
		return ""
	}
	value, _, _ := strings.Cut(strings.ReplaceAll(valueOf(all[at]), "\t", " "), " ")
	return value
}

const export = "export"

// isFor reports whether a property has an edit's name. Java reads `export A=b` as the property export.
func isFor(e Edit, p properties.Property) bool {
	return fold(p.Name) == fold(e.Name) || p.Name == export && strings.HasPrefix(p.Value, e.Name+"=")
}

func valueOf(p properties.Property) string {
	if _, value, sets := strings.Cut(p.Value, "="); sets && p.Name == export {
		return value
	}
	return p.Value
}

var punctuation = strings.NewReplacer(".", "", "[", "", "]", "", `"`, "")

// fold makes the spellings of one name equal: a.b.c, a[b.c] and a."b.c".
func fold(name string) string { return punctuation.Replace(name) }
