package bind

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/nearest"
	"github.com/ordeal-harness/ordeal/scenarios/internal/shape"
	"github.com/ordeal-harness/ordeal/scenarios/internal/tree"
)

// Into fills the zero struct that out points to, whose shape is t. Its error is a *tree.Error for the
// first mistake found.
func Into(out any, t *shape.Type, n *tree.Node) error {
	return binder{root: t}.value(reflect.ValueOf(out).Elem(), t, n, "")
}

var severalItems = regexp.MustCompile(`[,;]|\S\s+\S`)

type binder struct{ root *shape.Type }

func mistake(line int, path, format string, args ...any) error {
	if path != "" {
		path += ": "
	}
	return tree.Errorf(line, "%s%s", path, fmt.Sprintf(format, args...))
}

func (b binder) value(v reflect.Value, t *shape.Type, n *tree.Node, path string) error {
	for v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	switch {
	case t.Kind == shape.Any:
		return nil
	case t.Kind == shape.List:
		return b.list(v, t, n, path)
	case t.Kind == shape.Struct && n.Kind == tree.Mapping:
		return b.section(v, t, n, path)
	case t.Kind == shape.Map && n.Kind == tree.Mapping:
		return b.table(v, t, n, path)
	case t.Kind == shape.Struct, t.Kind == shape.Map, n.Kind != tree.Scalar:
		return mistake(n.Line, path, "expected %s, found %s", wanted(t), found(n))
	}
	if err := scalar(v, t, n.Text); err != nil {
		return mistake(n.Line, path, "%v", err)
	}
	return nil
}

func (b binder) section(v reflect.Value, t *shape.Type, n *tree.Node, path string) error {
	keys := t.Keys()
	given := map[string]tree.Pair{}
	for _, p := range n.Pairs {
		key, ok := nearest.Find(p.Key, keys)
		if !ok {
			return b.unknown(p, keys, path)
		}
		given[key] = p
	}
	for _, f := range t.Fields {
		p, ok := given[f.Key]
		if !ok {
			p = tree.Pair{Line: n.Line, Value: &tree.Node{Text: "null"}}
		}
		at := shape.Join(path, f.Key)
		if f.Required && p.Value.Empty() {
			return mistake(p.Line, at, "is required, and cannot be empty; give %s", wanted(f.Type))
		}
		if err := b.field(v.FieldByIndex(f.Index), f, p, at); err != nil {
			return err
		}
	}
	return nil
}

func (b binder) field(v reflect.Value, f shape.Field, p tree.Pair, path string) error {
	if p.Value.Kind != tree.Null {
		return b.value(v, f.Type, p.Value, path)
	}
	if err := forgotten(f.Type, p, path); err != nil {
		return err
	}
	if f.Default != "" {
		n, err := tree.Read([]byte(f.Default))
		if err == nil {
			err = b.value(v, f.Type, n, path)
		}
		if err != nil {
			return mistake(p.Line, path, "Ordeal's own default is wrong (%v); give the key a value", err)
		}
		return nil
	}
	if f.Type.Kind == shape.Struct && !f.Pointer {
		return b.section(v, f.Type, &tree.Node{Kind: tree.Mapping, Line: p.Line}, path)
	}
	return nil
}

// forgotten refuses `acks:` with nothing after it. A default there would test, and might pass,
// a set-up that the user never meant.
func forgotten(t *shape.Type, p tree.Pair, path string) error {
	if p.Value.Text != "" || slices.Contains([]shape.Kind{shape.Struct, shape.List, shape.Map, shape.Any}, t.Kind) {
		return nil
	}
	return mistake(p.Line, path, "has no value; give %s, or remove the key", wanted(t))
}

func (b binder) list(v reflect.Value, t *shape.Type, n *tree.Node, path string) error {
	// The text is not repeated: a command may hold a password.
	if t.Item.Kind == shape.String && n.Kind == tree.Scalar && severalItems.MatchString(n.Text) {
		return mistake(n.Line, path,
			`is a list, and this reads as several items in one; write [a, b], or ["a b"] for one item`)
	}
	items := n.Items
	if n.Kind != tree.List {
		items = []*tree.Node{n}
	}
	if most, err := strconv.Atoi(t.Max); err == nil && len(items) > most {
		return mistake(items[most].Line, path, "has %d items, and the limit is %d", len(items), most)
	}
	if least, err := strconv.Atoi(t.Min); err == nil && len(items) < least {
		return mistake(n.Line, path, "has %d items, and needs at least %d", len(items), least)
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		at := path
		if n.Kind == tree.List {
			at = shape.Join(path, strconv.Itoa(i))
		}
		if err := b.value(v.Index(i), t.Item, item, at); err != nil {
			return err
		}
	}
	return nil
}

func (b binder) table(v reflect.Value, t *shape.Type, n *tree.Node, path string) error {
	for i, p := range n.Pairs {
		key, known := nearest.Find(p.Key, t.Words)
		if len(t.Words) == 0 {
			if err := slip(n.Pairs[:i], p, path); err != nil {
				return err
			}
			key = p.Key
		} else if !known {
			return b.unknown(p, t.Words, path)
		}
		at := shape.Join(path, key)
		if p.Value.Kind == tree.Null {
			if err := forgotten(t.Item, p, at); err != nil {
				return err
			}
			continue
		}
		item := reflect.New(v.Type().Elem()).Elem()
		if err := b.value(item, t.Item, p.Value, at); err != nil {
			return err
		}
		if v.IsNil() {
			v.Set(reflect.MakeMap(v.Type()))
		}
		v.SetMapIndex(reflect.ValueOf(key).Convert(v.Type().Key()), item)
	}
	return nil
}

// slip refuses a name of the user's choice that holds a value, or the end of one, without repeating it.
func slip(earlier []tree.Pair, p tree.Pair, path string) error {
	name, joined := tree.CutKey(p.Key)
	bare := p.Value.Kind == tree.Null && p.Value.Text == ""
	switch last := len(earlier) - 1; {
	case bare && last >= 0 && earlier[last].Line == p.Line:
		name, _ = tree.CutKey(earlier[last].Key)
		return mistake(p.Line, path, "the name after %s has no value; write `name: value`, "+
			"and put a value that has a comma in quotes", nearest.Quote(name))
	case joined && (p.Value.Kind != tree.Scalar || strings.Contains(p.Key, "=")):
		return mistake(p.Line, path, "put a colon and a space between %s and its value", nearest.Quote(name))
	}
	return nil
}

// unknown refuses a key. It never repeats the value, which may be a password.
func (b binder) unknown(p tree.Pair, keys []string, path string) error {
	key, joined := p.Key, false
	if i := strings.IndexAny(key, ":="); i > 0 {
		key, joined = key[:i], true
	}
	if _, known := nearest.Find(strings.TrimSpace(key), keys); known && joined {
		return mistake(p.Line, path, "put a colon and a space between %s and its value", nearest.Quote(key))
	}
	hint := nearest.Hint(key, keys)
	if homes := b.homes(key); len(homes) > 0 {
		hint = "it belongs " + strings.Join(homes, " or ") + "; otherwise, " + hint
	}
	if strings.HasSuffix(path, ".config") {
		return mistake(p.Line, path, "Ordeal cannot honour the property %s here; %s", nearest.Quote(key), hint)
	}
	return mistake(p.Line, path, "unknown key %s; %s", nearest.Quote(key), hint)
}

// homes says where a key would be valid, since wrong indentation is as common as wrong spelling.
func (b binder) homes(key string) []string {
	var homes []string
	b.root.Walk("", func(section string, f shape.Field) {
		if _, ok := nearest.Find(key, f.Type.Words); ok && f.Type.Kind == shape.Map {
			homes = append(homes, "under "+shape.Join(section, f.Key))
		}
		switch {
		case !strings.EqualFold(f.Key, key):
		case section == "":
			homes = append(homes, "at the top level")
		default:
			homes = append(homes, "under "+section)
		}
	})
	return homes
}

func wanted(t *shape.Type) string {
	switch t.Kind {
	case shape.Struct:
		return "a mapping with keys from " + strings.Join(t.Keys(), ", ")
	case shape.Map:
		return "a mapping of `name: value` pairs"
	case shape.List:
		return "a list, each item " + wanted(t.Item)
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
