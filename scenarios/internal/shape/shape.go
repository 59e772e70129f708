package shape

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Kind is the sort of value that a key takes.
type Kind uint8

// The kinds of value.
const (
	// Any is a key whose value is left for the caller to read. Its field is an interface.
	Any Kind = iota
	String
	Bool
	Int
	Float
	Duration
	// Text is a type with an UnmarshalText method.
	Text
	Struct
	List
	Map
)

// Type describes a value. A pointer has the Type of what it points to.
type Type struct {
	Kind Kind
	// Words are the values of a String or Text, or the keys of a Map. Without any, all are valid.
	Words []string
	// Min and Max are as the tags have them, or empty.
	Min, Max string
	Fields   []Field
	// Item is what a List or a Map holds.
	Item *Type
	// Union is nil unless a Struct has further keys that depend on the value of one of its Fields.
	Union *Union
}

// Field is one key of a Struct.
type Field struct {
	Key, Default string
	// Doc is empty until Describe sets it.
	Doc      string
	Required bool
	// Pointer says that the field is nil when the key is absent and has no default.
	Pointer bool
	// Index is for reflect.Value.FieldByIndex.
	Index []int
	// Entry says that Index leads to a map of strings, which holds the value under Key.
	Entry bool
	Type  *Type
}

// Of describes the struct T. words gives the Words that no tag can, by a key's dotted path without
// list indexes. It panics on a field of a type that YAML cannot fill.
func Of[T any](words map[string][]string) *Type {
	return describe(reflect.TypeFor[T](), "", "", words)
}

// Keys returns the names of all that a Struct can hold.
func (t *Type) Keys() []string {
	var keys []string
	for _, f := range t.AllFields() {
		keys = append(keys, f.Key)
	}
	return keys
}

// Field returns the field of a Struct that has this key, or nil.
func (t *Type) Field(key string) *Field {
	for i := range t.Fields {
		if t.Fields[i].Key == key {
			return &t.Fields[i]
		}
	}
	return nil
}

// One returns the Type of a List's items, or else t.
func (t *Type) One() *Type {
	if t.Kind == List {
		return t.Item.One()
	}
	return t
}

// Walk calls visit for every key below t, parents first, with the dotted path of its section.
func (t *Type) Walk(section string, visit func(section string, f Field)) {
	for _, f := range t.One().AllFields() {
		visit(section, f)
		f.Type.Walk(Join(section, f.Key), visit)
	}
}

// Describe sets the Doc of each key below t that has a text under its dotted path.
func (t *Type) Describe(section string, texts map[string]string) {
	for i := range t.One().Fields {
		f := &t.One().Fields[i]
		path := Join(section, f.Key)
		if text, ok := texts[path]; ok {
			f.Doc = text
		}
		f.Type.Describe(path, texts)
	}
}

// Join adds a key to a dotted path.
func Join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

func describe(g reflect.Type, tag reflect.StructTag, path string, words map[string][]string) *Type {
	if g.Kind() == reflect.Pointer {
		return describe(g.Elem(), tag, path, words)
	}
	t := &Type{Kind: kindOf(g, path), Words: words[path], Min: tag.Get("min"), Max: tag.Get("max")}
	if enum := tag.Get("enum"); enum != "" {
		t.Words = strings.Split(enum, ",")
	}
	switch t.Kind {
	case Struct:
		t.Fields = fields(g, path, words)
	case List:
		t.Item = describe(g.Elem(), tag, path, words)
		t.Words = nil
		if k := t.Item.Kind; k == Int || k == Float || k == Duration {
			t.Min, t.Max = "", ""
		} else {
			t.Item.Min, t.Item.Max = "", ""
		}
	case Map:
		t.Item = describe(g.Elem(), tag, Join(path, "*"), words)
		t.Words = words[path]
		t.Min, t.Max = "", ""
	default:
	}
	return t
}

func kindOf(g reflect.Type, path string) Kind {
	zero := reflect.Zero(g)
	switch k := g.Kind(); {
	case g == reflect.TypeFor[time.Duration]():
		return Duration
	case reflect.PointerTo(g).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return Text
	case k == reflect.String:
		return String
	case k == reflect.Bool:
		return Bool
	case zero.CanInt(), zero.CanUint():
		return Int
	case zero.CanFloat():
		return Float
	case k == reflect.Struct:
		return Struct
	case k == reflect.Slice:
		return List
	case k == reflect.Map && g.Key().Kind() == reflect.String:
		return Map
	case k == reflect.Interface:
		return Any
	}
	panic(fmt.Sprintf("scenario key %s has the type %s, which YAML cannot fill", path, g))
}

func fields(g reflect.Type, path string, words map[string][]string) []Field {
	var out []Field
	for i := range g.NumField() {
		f := g.Field(i)
		key, option, _ := strings.Cut(f.Tag.Get("yaml"), ",")
		if option == "inline" && f.Type.Kind() == reflect.Map {
			for _, word := range words[Join(path, "*")] {
				out = append(out, Field{Key: word, Index: f.Index, Entry: true, Type: &Type{Kind: String}})
			}
			continue
		}
		if option == "inline" {
			for _, inner := range fields(f.Type, path, words) {
				inner.Index = slices.Concat(f.Index, inner.Index)
				out = append(out, inner)
			}
			continue
		}
		if key == "" || key == "-" {
			continue
		}
		out = append(out, Field{
			Key: key, Default: f.Tag.Get("default"),
			Required: f.Tag.Get("required") == "true", Pointer: f.Type.Kind() == reflect.Pointer,
			Index: f.Index, Type: describe(f.Type, f.Tag, Join(path, key), words),
		})
	}
	return out
}

// Signed says that a duration may be negative.
func (t *Type) Signed() bool { return strings.HasPrefix(t.Min, "-") }
