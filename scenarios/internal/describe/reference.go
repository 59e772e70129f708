package describe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/scenarios/internal/shape"
)

// longList is the number of names above which they stand below a table, not in a cell of it.
const longList = 8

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
		cells := []string{"`" + f.Key + "`", r.value(f.Type, shape.Join(path, f.Key)), defaultOf(f), f.Doc}
		for i, cell := range cells {
			cells[i] = strings.ReplaceAll(cell, "|", `\|`)
		}
		fmt.Fprintf(&r.out, "| %s |\n", strings.Join(cells, " | "))
	}
	r.out.WriteString("\n")
	for _, l := range r.lists[before:] {
		fmt.Fprintf(&r.out, "`%s` takes %s.\n\n", l.path, code(l.words))
	}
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
	if len(words) <= longList {
		return code(words)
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

func code(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return "`" + strings.Join(words, "`, `") + "`"
}
