package describe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/scenarios/internal/shape"
)

const (
	// maxWordsInCell is the number of names above which they stand below a table, not in a cell of it.
	maxWordsInCell = 8
	// maxListLength is the length in characters above which a list of names is left to the schema.
	maxListLength = 550
)

// Reference returns Markdown with a table of keys for the struct t, and one for each section in it.
func Reference(t *shape.Type) string {
	r := reference{}
	r.section("Top level", "", t)
	t.Walk("", func(section string, f shape.Field) {
		if path := shape.Join(section, f.Key); f.Type.One().Kind == shape.Struct {
			r.section("`"+path+"`", path, f.Type.One())
		}
	})
	return strings.TrimSpace(r.out.String()) + "\n"
}

type reference struct {
	out strings.Builder
	// lists are the long lists so far, each of which is spelt out once.
	lists []list
}

type list struct {
	path  string
	words []string
}

func (r *reference) section(heading, path string, t *shape.Type) {
	before := len(r.lists)
	fmt.Fprintf(&r.out, "### %s\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n", heading)
	for _, f := range t.Fields {
		value := "see below"
		if t.Union == nil || f.Key != t.Union.Selector {
			value = r.value(f.Type, shape.Join(path, f.Key))
		}
		r.row(code(f.Key), value, defaultOf(f), f.Doc)
	}
	r.out.WriteString("\n")
	if t.Union != nil {
		r.variants(t.Union, path)
	}
	for _, l := range r.lists[before:] {
		fmt.Fprintf(&r.out, "`%s` takes %s.\n\n", l.path, code(l.words...))
	}
}

// variants writes a table of a union's variants, and one of the keys that are their own.
func (r *reference) variants(u *shape.Union, path string) {
	var common []string
	for _, key := range u.Variants[0].Keys {
		if !slices.ContainsFunc(u.Variants, func(v shape.Variant) bool { return !slices.Contains(v.Keys, key) }) {
			common = append(common, key)
		}
	}
	fmt.Fprintf(&r.out, "Every `%s` takes %s.\n\n", u.Selector, code(common...))
	fmt.Fprintf(&r.out, "| `%s` | Does | Also takes |\n|---|---|---|\n", u.Selector)
	for _, v := range u.Variants {
		further := slices.DeleteFunc(slices.Clone(v.Keys), func(k string) bool { return slices.Contains(common, k) })
		r.row(code(v.Name), v.Doc, code(further...))
	}
	fmt.Fprintf(&r.out, "\n| `%s` | Key | Value | Default | Meaning |\n|---|---|---|---|---|\n", u.Selector)
	for _, v := range u.Variants {
		for _, f := range v.Type.Fields {
			r.row(code(v.Name), code(f.Key), r.value(f.Type, shape.Join(path, f.Key)), defaultOf(f), f.Doc)
		}
	}
	r.out.WriteString("\n")
}

func (r *reference) row(cells ...string) {
	for _, cell := range cells {
		fmt.Fprintf(&r.out, "| %s ", strings.ReplaceAll(cell, "|", `\|`))
	}
	r.out.WriteString("|\n")
}

func (r *reference) value(t *shape.Type, path string) string {
	switch t.Kind {
	case shape.Struct:
		return fmt.Sprintf("[section](#%s)", strings.ReplaceAll(path, ".", ""))
	case shape.List:
		return "list" + limits(t) + ": " + r.value(t.Item, path)
	case shape.Map:
		if len(t.Words) > 0 {
			return "mapping; keys: " + r.words(t.Words, path)
		}
		return "mapping"
	case shape.Any:
		return "mapping"
	case shape.Bool:
		return "`true`, `false`"
	case shape.Int:
		return "integer" + limits(t)
	case shape.Float:
		return "number" + limits(t)
	case shape.Duration:
		return "duration" + limits(t)
	default:
		return cmp.Or(r.words(t.Words, path), "text")
	}
}

func (r *reference) words(words []string, path string) string {
	if len(words) <= maxWordsInCell {
		return code(words...)
	}
	if len(code(words...)) > maxListLength {
		return "listed in the [schema](scenario.schema.json)"
	}
	for _, l := range r.lists {
		if slices.Equal(l.words, words) {
			return "as `" + l.path + "`"
		}
	}
	r.lists = append(r.lists, list{path, words})
	return "see below"
}

func defaultOf(f shape.Field) string {
	switch {
	case f.Required:
		return "required"
	case f.Default == "[{}]":
		return "one item of defaults"
	case f.Default != "":
		return "`" + f.Default + "`"
	case f.Type.Kind == shape.Bool && !f.Pointer:
		return "`false`"
	}
	return ""
}

func limits(t *shape.Type) string {
	switch {
	case t.Min != "" && t.Max != "":
		return ", " + t.Min + " to " + t.Max
	case t.Min != "":
		return ", from " + t.Min
	case t.Max != "":
		return ", up to " + t.Max
	}
	return ""
}

func code(words ...string) string {
	if len(words) == 0 {
		return ""
	}
	return "`" + strings.Join(words, "`, `") + "`"
}
