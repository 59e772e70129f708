package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/spelling"
	"github.com/ordeal-harness/ordeal/scenarios/internal/shape"
	"github.com/ordeal-harness/ordeal/scenarios/internal/tree"
)

func mistake(line int, path, format string, args ...any) error {
	if path != "" {
		path += ": "
	}
	return tree.Errorf(line, "%s%s", path, fmt.Sprintf(format, args...))
}

// requireValue refuses `acks:` with nothing after it. A default there would test, and might pass,
// a set-up that the user never meant.
func requireValue(t *shape.Type, p tree.Pair, path string) error {
	mayBeEmpty := slices.Contains([]shape.Kind{shape.Struct, shape.List, shape.Map, shape.Any}, t.Kind)
	if p.Value.Kind != tree.Null || p.Value.Text != "" || mayBeEmpty {
		return nil
	}
	return mistake(p.Line, path, "has no value; give %s, or remove the key", expected(t))
}

// refuseValueInName refuses a map's key that holds a value, or the end of one. It does not repeat the value.
func refuseValueInName(earlier []tree.Pair, p tree.Pair, path string) error {
	name, joined := tree.CutKey(p.Key)
	bare := p.Value.Kind == tree.Null && p.Value.Text == ""
	last := len(earlier) - 1
	switch {
	case bare && last >= 0 && earlier[last].Line == p.Line:
		name, _ = tree.CutKey(earlier[last].Key)
		return mistake(p.Line, path, "the name after %s has no value; write `name: value`, "+
			"and put a value that has a comma in quotes", spelling.Quote(name))
	case joined && (p.Value.Kind != tree.Scalar || strings.Contains(p.Key, "=")):
		return mistake(p.Line, path, "put a colon and a space between %s and its value", spelling.Quote(name))
	}
	return nil
}

// unknownKey refuses a key. It never repeats the value, which may be a password.
func (b binder) unknownKey(p tree.Pair, keys []string, path string) error {
	key := p.Key
	joined := false
	if i := strings.IndexAny(key, ":="); i > 0 {
		key = key[:i]
		joined = true
	}
	if _, known := spelling.Find(strings.TrimSpace(key), keys); known && joined {
		return mistake(p.Line, path, "put a colon and a space between %s and its value", spelling.Quote(key))
	}
	hint := spelling.Hint(key, keys)
	if p.Value.Kind == tree.Null && p.Value.Text == "" && strings.Contains(strings.TrimSpace(key), " ") {
		hint = "if it is the end of a value that has a comma, put that value in quotes"
	}
	if validPlaces := b.validPlaces(key); len(validPlaces) > 0 {
		hint = "it belongs " + strings.Join(validPlaces, " or ") + "; otherwise, " + hint
	}
	if strings.HasSuffix(path, ".config") {
		return mistake(p.Line, path, "Ordeal cannot honour the property %s here; %s", spelling.Quote(key), hint)
	}
	return mistake(p.Line, path, "unknown key %s; %s", spelling.Quote(key), hint)
}

// validPlaces says where a key would be valid, since wrong indentation is as common as wrong spelling.
func (b binder) validPlaces(key string) []string {
	var validPlaces []string
	b.root.Walk("", func(section string, f shape.Field) {
		if _, ok := spelling.Find(key, f.Type.Words); ok && f.Type.Kind == shape.Map {
			validPlaces = append(validPlaces, "under "+shape.Join(section, f.Key))
		}
		switch {
		case !strings.EqualFold(f.Key, key):
		case section == "":
			validPlaces = append(validPlaces, "at the top level")
		default:
			validPlaces = append(validPlaces, "under "+section)
		}
	})
	return validPlaces
}

func expected(t *shape.Type) string {
	switch t.Kind {
	case shape.Struct:
		return "a mapping with keys from " + strings.Join(t.Keys(), ", ")
	case shape.Map:
		return "a mapping of `name: value` pairs"
	case shape.List:
		return "a list, each item " + expected(t.Item)
	case shape.Bool:
		return "true or false"
	case shape.Int:
		return "a whole number"
	case shape.Float:
		return "a number"
	case shape.Duration:
		return "a duration such as 500ms, 10s or 1h30m"
	default:
		if len(t.Words) > 0 {
			return "one of " + strings.Join(t.Words, ", ")
		}
		return "a single value"
	}
}

// found names the sort of a value and not its text, which may be a line of some other file.
func found(n *tree.Node) string {
	switch n.Kind {
	case tree.List:
		return "a list"
	case tree.Mapping:
		return "a mapping"
	case tree.Scalar:
		if strings.ContainsAny(n.Text, ":=") {
			return "text; write each setting as `key: value`, with a space after the colon"
		}
		return "a single value"
	default:
		return "nothing"
	}
}
