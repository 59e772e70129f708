package bind

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/spelling"
	"github.com/ordeal-harness/ordeal/scenarios/internal/shape"
	"github.com/ordeal-harness/ordeal/scenarios/internal/tree"
)

// Into fills the zero struct that out points to, whose shape is t. Its error is a *tree.Error for the
// first mistake found.
func Into(out any, t *shape.Type, n *tree.Node) error {
	return binder{root: t}.value(reflect.ValueOf(out).Elem(), t, n, "")
}

var severalItems = regexp.MustCompile(`[,;]|\S\s+\S`)

type binder struct {
	root *shape.Type
	// skipDefaults leaves an absent key at its zero value.
	skipDefaults bool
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
		return b.mapping(v, t, n, path)
	case t.Kind == shape.Struct, t.Kind == shape.Map, n.Kind != tree.Scalar:
		return mistake(n.Line, path, "expected %s, found %s", expected(t), found(n))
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
		key, ok := spelling.Find(p.Key, keys)
		if !ok {
			return cmp.Or(b.checkSelector(v, t, n, path), b.unknownKey(p, keys, path))
		}
		given[key] = p
	}
	if err := b.fields(v, t, given, n.Line, path); err != nil || t.Union == nil {
		return err
	}
	return b.variant(v, t, given, n.Line, path)
}

// checkSelector refuses an unknown variant of a union, which is the real mistake if its keys are unknown too.
func (b binder) checkSelector(v reflect.Value, t *shape.Type, n *tree.Node, path string) error {
	if t.Union == nil {
		return nil
	}
	selector := t.Field(t.Union.Selector)
	for _, p := range n.Pairs {
		if _, isSelector := spelling.Find(p.Key, []string{selector.Key}); isSelector && p.Value.Kind == tree.Scalar {
			return b.value(v.FieldByIndex(selector.Index), selector.Type, p.Value, shape.Join(path, selector.Key))
		}
	}
	return nil
}

// fields fills a struct from the pairs of a mapping that begins at line.
func (b binder) fields(v reflect.Value, t *shape.Type, given map[string]tree.Pair, line int, path string) error {
	for _, f := range t.Fields {
		p, ok := given[f.Key]
		if !ok {
			p = tree.Pair{Line: line, Value: &tree.Node{Text: "null"}}
		}
		at := shape.Join(path, f.Key)
		if f.Required && p.Value.Empty() {
			return mistake(p.Line, at, "is required, and cannot be empty; give %s", expected(f.Type))
		}
		if err := b.field(v.FieldByIndex(f.Index), f, p, at); err != nil {
			return err
		}
	}
	return nil
}

// variant fills in the keys that the union's selector allows, once that is bound, and refuses the others.
// Their defaults are left to the variant's owner, which needs them for values that were never in a file too.
func (b binder) variant(v reflect.Value, t *shape.Type, given map[string]tree.Pair, line int, path string) error {
	selector := t.Field(t.Union.Selector)
	variant := t.Union.Variant(v.FieldByIndex(selector.Index).String())
	for _, f := range t.AllFields() {
		p, isGiven := given[f.Key]
		if !isGiven || f.Key == selector.Key || slices.Contains(variant.Keys, f.Key) {
			continue
		}
		at := shape.Join(path, f.Key)
		if err := requireValue(f.Type, p, at); err != nil {
			return err
		}
		absent := p.Value.Kind == tree.Null || p.Value.Kind == tree.Scalar && p.Value.Text == ""
		if !absent {
			return mistake(p.Line, at, "it means nothing to %s, which takes %s; leave it out",
				variant.Name, strings.Join(variant.Keys, ", "))
		}
	}
	own := reflect.New(variant.Go).Elem()
	b.skipDefaults = true
	if err := b.fields(own, variant.Type, given, line, path); err != nil {
		return err
	}
	v.FieldByIndex(t.Union.Index).Set(own)
	return nil
}

// entry binds a key whose value goes into a map of strings.
func (b binder) entry(into reflect.Value, f shape.Field, p tree.Pair, path string) error {
	var text string
	f.Entry = false
	if err := b.field(reflect.ValueOf(&text).Elem(), f, p, path); err != nil || text == "" {
		return err
	}
	if into.IsNil() {
		into.Set(reflect.MakeMap(into.Type()))
	}
	into.SetMapIndex(reflect.ValueOf(f.Key), reflect.ValueOf(text))
	return nil
}

func (b binder) field(v reflect.Value, f shape.Field, p tree.Pair, path string) error {
	if f.Entry {
		return b.entry(v, f, p, path)
	}
	if p.Value.Kind != tree.Null {
		return b.value(v, f.Type, p.Value, path)
	}
	if err := requireValue(f.Type, p, path); err != nil {
		return err
	}
	if f.Default != "" && !b.skipDefaults {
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

func (b binder) mapping(v reflect.Value, t *shape.Type, n *tree.Node, path string) error {
	for i, p := range n.Pairs {
		key, known := spelling.Find(p.Key, t.Words)
		if len(t.Words) == 0 {
			if err := refuseValueInName(n.Pairs[:i], p, path); err != nil {
				return err
			}
			key = p.Key
		} else if !known {
			return b.unknownKey(p, t.Words, path)
		}
		at := shape.Join(path, key)
		if p.Value.Kind == tree.Null {
			if err := requireValue(t.Item, p, at); err != nil {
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
